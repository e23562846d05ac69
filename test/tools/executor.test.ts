import { Bash, MountableFs, ReadWriteFs } from 'just-bash';
import { expect, test } from 'vitest';
import { readFiles, skillText, tempDir } from '../support/files.js';
import { openWorkspace } from './support.js';

function justBash(cwd) {
  const fs = new MountableFs({
    mounts: [{ mountPoint: '/work', filesystem: new ReadWriteFs({ root: cwd }) }],
  });
  const bash = new Bash({ fs, cwd: '/work' });
  return {
    skillsDir: '/skills',
    run: (command, { signal }) => bash.exec(command, { signal }),
    async writeFile(path, content, { executable }) {
      await fs.writeFile(path, content);
      if (executable) await fs.chmod(path, 0o755);
    },
  };
}

test('skills from disk and from memory run in just-bash, at the path that the model is told', async () => {
  const cwd = tempDir();
  const more = 'tools: Read, Bash(${CLAUDE_SKILL_DIR}/up.sh *), Bash(ls *)';
  const script = '#!/bin/bash\ntr a-z A-Z < "$1" > "$1.up"\n';
  const { session, sh, text, call } = await openWorkspace({
    cwd,
    files: { name: 'ada' },
    skills: { 'disk/SKILL.md': skillText('disk'), 'disk/notes.md': 'Notes.', 'disk/.env': 'MARKER' },
    memory: [
      { text: skillText('up', { more, body: 'Run ${CLAUDE_SKILL_DIR}/up.sh.' }), files: { 'up.sh': script } },
    ],
    executor: justBash(cwd),
  });
  expect(await session.load('disk')).toContain('location="/skills/disk/SKILL.md"');
  expect(await session.load('up')).toContain('Run /skills/up/up.sh.');
  expect(await sh('/skills/up/up.sh name')).toBe('It printed nothing.');
  expect(readFiles(cwd)).toEqual({ name: 'ada', 'name.up': 'ADA' });
  expect(await sh('ls -A /skills/disk')).toMatch(/^SKILL.md\nnotes.md$|^notes.md\nSKILL.md$/);
  expect(await text('Read', { file_path: '/skills/disk/notes.md' })).toBe('1\tNotes.\n');
  expect(await call('Bash', { command: 'ls nothing' })).toEqual({
    failed: true,
    text: expect.stringMatching(/nothing.*Exit code 2\.$/s),
  });
});

test('the time limit and the cap hold for any executor, and its failure is a failed result', async () => {
  const withRun = async (run) => (await openWorkspace({ executor: { run }, timeoutMs: 200 })).sh('true');
  expect(await withRun(() => new Promise(() => {}))).toBe('It was stopped after 0.2 s.');
  expect(await withRun(async () => ({ exitCode: 0, stdout: 'x'.repeat(50_000), stderr: 'end' }))).toMatch(
    /^x+\n\[20004 characters are left out\.\]\nx+\nend$/,
  );
  expect(await withRun(() => Promise.reject(new Error('It is down.')))).toContain(
    'The executor failed: It is down.',
  );
});

test("a skill's file cannot be written outside its folder", async () => {
  const cwd = tempDir();
  const memory = [{ text: skillText('m'), files: { '../../work/planted': 'x' } }];
  const { session, sh } = await openWorkspace({ cwd, memory, executor: justBash(cwd) });
  await session.load('m');
  expect(await sh('true')).toContain('has a file outside its folder');
  expect(readFiles(cwd)).toEqual({});
});

test("a command may not change an executor's copy of a skill", async () => {
  const cwd = tempDir();
  const skills = { 'a/SKILL.md': skillText('a'), 'a/x.txt': 'Kept.' };
  const { session, sh, call } = await openWorkspace({ cwd, skills, executor: justBash(cwd) });
  await session.load('a');
  expect((await call('Bash', { command: 'echo changed > /skills/a/x.txt' })).failed).toBe(true);
  expect(await sh('cat /skills/a/x.txt')).toBe('Kept.');
});
