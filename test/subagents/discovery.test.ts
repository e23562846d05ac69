import { join } from 'node:path';
import { expect, test } from 'vitest';
import { loadSubagents } from '../../src/catalog/subagents.js';
import { makeProject } from '../support/cli.js';
import { link, tempDir, writeFiles } from '../support/files.js';
import { subagentText } from '../support/subagents.js';

async function discover(files, homeFiles = {}, options = {}) {
  const { dir, home, env } = makeProject(files);
  writeFiles(home, homeFiles);
  const { subagents, diagnostics } = await loadSubagents({ cwd: dir, env, ...options });
  return {
    subagents,
    found: subagents.map(({ name, scope }) => `${name} ${scope}`),
    codes: diagnostics.map(({ code }) => code),
  };
}

test("finds the project's and the user's, in subfolders too; the project's win", async () => {
  const { found, codes } = await discover(
    { '.agents/agents/a.md': subagentText('a'), '.claude/agents/team/deep/b.md': subagentText('b') },
    { '.claude/agents/a.md': subagentText('a'), '.agents/agents/c.md': subagentText('c') },
  );
  expect(found).toEqual(['a project', 'b project', 'c user']);
  expect(codes).toEqual(['shadowed']);
});

test('the file written for Claude Code is no rival, but another of that name is', async () => {
  const original = { '.agents/agents/a.md': subagentText('A', 'tools: [Read]') };
  const same = await discover({
    ...original,
    '.claude/agents/a.md': subagentText('a', 'tools: Read', 'You are A.'),
  });
  expect(same).toMatchObject({ found: ['A project'], codes: ['invalid-name'] });
  expect((await discover({ ...original, '.claude/agents/a.md': subagentText('a') })).codes).toContain(
    'shadowed',
  );
});

test('a foreign or broken file stops nothing', async () => {
  const { found, codes } = await discover({
    '.claude/agents/a.md': subagentText('a'),
    '.claude/agents/b.md': subagentText('b', 'color: ochre\ntools: [notes/open]'),
    '.claude/agents/c.md': 'No frontmatter.',
    '.claude/agents/README.md': '# Our agents',
  });
  expect(found).toEqual(['a project', 'b project']);
  expect(codes).toEqual(['unknown-tool', 'unsupported-field', 'missing-frontmatter']);
});

test("links are followed once, and a project's stay inside it", async () => {
  const outside = join(writeFiles(tempDir(), { 'o.md': subagentText('o') }), 'o.md');
  const { found, codes } = await discover(
    {
      '.agents/agents/a.md': subagentText('a'),
      '.agents/agents/again': link('.'),
      '.agents/agents/gone.md': link('nowhere'),
      '.agents/agents/o.md': link(outside),
      '.claude/agents': link('../.agents/agents'),
    },
    { '.claude/agents/o.md': link(outside) },
  );
  expect(found).toEqual(['a project', 'o user']);
  expect(codes).toEqual(['broken-link', 'link-leaves-root']);
});

test('takes its own roots and models', async () => {
  const files = {
    'team/a.md': subagentText('a', 'model: inherit'),
    '.claude/agents/b.md': subagentText('b'),
  };
  const { subagents } = await discover(files, {}, { roots: ['team'], inheritModel: 'm' });
  expect(subagents).toMatchObject([{ name: 'a', model: 'm' }]);
});
