import { join } from 'node:path';
import { parse as parseToml } from 'smol-toml';
import { expect, test } from 'vitest';
import { parse as parseYaml } from 'yaml';
import { CONVERT_TARGETS, convertSubagent } from '../../src/subagents/convert.js';
import { parseSubagent } from '../../src/subagents/parse-subagent.js';
import { markdownFiles, unpackData } from '../support/corpus.js';

const files = markdownFiles(join(unpackData('corpus'), 'agents')).map((file) => ({
  ...file,
  head: /^\s*(?:<!--.*?-->\s*)?---\n(.*?)\n-{3,}\s/s.exec(file.text.replaceAll('\r', ''))?.[1] ?? '',
  ...parseSubagent(file.text, { path: file.path }),
}));
const loaded = files.filter(({ subagent }) => subagent);

test('every file with a description loads, and none is refused for its restrictions', () => {
  expect(files.length).toBeGreaterThan(700);
  const refused = files.filter(({ head, subagent }) => /^description:/m.test(head) && !subagent);
  expect(refused.map(({ path }) => path)).toEqual([]);
});

test('none has more tools than it lists', () => {
  for (const { path, head, subagent } of loaded) {
    const listed = /^(?:allowed-)?tools:(.*(?:\n[ -].*)*)/m.exec(head)?.[1];
    expect(subagent.tools === undefined, path).toBe(listed === undefined);
    for (const tool of subagent.tools ?? []) expect(listed, path).toContain(tool);
  }
});

test.each(CONVERT_TARGETS)('each becomes a file for %s that a strict parser reads', (target) => {
  for (const { path, subagent } of loaded) {
    const { text, lost } = convertSubagent(subagent, target);
    const fields = target === 'codex' ? parseToml(text) : parseYaml(text.split(/^---$/m)[1]);
    expect(fields.description, path).toBe(subagent.description);
    const isHeld = ['tools', 'permission', 'readonly'].some((key) => key in fields);
    if (subagent.tools && !subagent.tools.includes('*')) expect(isHeld || lost.length > 0, path).toBe(true);
  }
});
