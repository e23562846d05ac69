import { createPolicy } from '../../src/project/policy.js';
import { link, tempDir, writeFiles } from '../support/files.js';

/** A scratch project and a folder outside it. Call it once in each test file. */
export function makeFolders() {
  const outside = writeFiles(tempDir(), { 'notes.txt': '', '.ssh/id': '' });
  const cwd = writeFiles(tempDir(), {
    '.env': '',
    'README.md': '',
    'docs/guide.md': '',
    'docs/alias': link('../.env'),
    'src/a.ts': '',
    'src/out': link(outside),
    'secrets/key': '',
    loop: link('loop'),
    '.claude/settings.json': '',
    'kit/SKILL.md': '',
    'kit/notes.md': '',
    'kit/leak': link('../.env'),
    'kit/scripts/fire.py': '',
  });

  return { cwd, outside, policyOf: (options) => createPolicy({ cwd, home: outside, ...options }) };
}

export const bash = (command) => ({ tool: 'Bash', input: { command } });
export const on = (tool, file_path) => ({ tool, input: { file_path } });

/** One case a line; `⏎` stands for a line end inside one. */
export const lines = (strings) =>
  strings.raw[0]
    .split('\n')
    .map((line) => line.trim().replaceAll('⏎', '\n').replaceAll('´', '`').replaceAll('§', '$'))
    .filter(Boolean);
