import fs from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, test } from 'vitest';
import { settingsJsonSchema } from '../scripts/settings-schema.js';
import { COMMANDS } from '../src/cli/command-table.js';
import { parseSettings } from '../src/project/settings.js';
import { CLI, makeProject, runProgram } from './support/cli.js';
import { PAGES, ROOT, read, readBlocks, typeScriptExample } from './support/docs.js';
import { executable, link, skillText, tempDir, writeFiles } from './support/files.js';
import { git, makeRepo } from './support/git.js';
import { canRun } from './support/programs.js';

/** A project with `code-review` installed, in which `acme/skills` is a repository on this machine. */
async function readersProject() {
  const acme = makeRepo({
    'skills/pdf/SKILL.md': skillText('pdf', { more: 'allowed-tools: Bash(pdftotext:*)' }),
    'skills/pdf/scripts/extract.sh': executable('#!/bin/sh\n'),
    'skills/deploy/SKILL.md': skillText('deploy'),
    'agents/scout.md': '---\nname: scout\ndescription: Looks around.\ntools: Read, Grep\n---\nLook.\n',
    'release/.claude-plugin/plugin.json': '{"name": "release"}',
    'release/commands/tag.md': 'Tag it.',
  });
  git(acme.dir, 'tag', 'v1.2.0');
  const bin = writeFiles(tempDir(), {
    skillkeep: executable(`#!/bin/sh\nexec "${process.execPath}" "${CLI}" "$@"\n`),
  });
  const home = writeFiles(tempDir(), {
    '.gitconfig': `[url "${acme.url}"]\ninsteadOf = https://github.com/acme/skills.git\n`,
  });
  const packages = fs
    .readdirSync(join(ROOT, 'node_modules'))
    .map((name) => [`node_modules/${name}`, link(join(ROOT, 'node_modules', name))]);
  const files = { ...Object.fromEntries(packages), 'node_modules/skillkeep': link(ROOT) };
  const project = makeProject(files, { home, env: { PATH: `${bin}:${process.env.PATH}` } });
  await project.ok('add', 'bundled/code-review');
  return project;
}

const hasSandbox = () =>
  canRun('socat', '-V') &&
  canRun(
    'bwrap',
    ...'--unshare-all --unshare-user --disable-userns --ro-bind / / --proc /proc true'.split(' '),
  );

/** The commands that run a code block, and the files that they need. */
function stepsFor({ language, text }) {
  if (language === 'js') return [{ text, command: [process.execPath, '--input-type=module', '-e', text] }];
  if (language === 'ts') {
    const command = [process.execPath, '--import=tsx', 'example.mts'];
    return [{ text, command, files: typeScriptExample(text) }];
  }
  const lines = language === 'sh' ? (text.match(/^(skillkeep|echo) .*/gm) ?? []) : [];
  const runnable = lines.filter((line) => !line.startsWith('skillkeep run') || hasSandbox());
  return runnable.map((line) => ({ text: line, command: ['sh', '-c', line] }));
}

test.each(PAGES)('the examples of %s run', async (page) => {
  const steps = readBlocks(page).flatMap(stepsFor);
  const project = steps.length > 0 ? await readersProject() : undefined;
  for (const { text, command, files = {} } of steps) {
    project.write(files);
    const [program, ...args] = command;
    const { code, stderr } = await runProgram(program, args, { cwd: project.dir, env: project.env });
    expect(code, `${text}\n${stderr}`).toBe(0);
  }
});

test.each(PAGES)('the links of %s lead somewhere', (page) => {
  const anchors = (text) =>
    [...text.matchAll(/^#+ (.*)/gm)].map(([, title]) =>
      title
        .toLowerCase()
        .replace(/[^\w -]/g, '')
        .replaceAll(' ', '-'),
    );
  for (const [, path, anchor] of read(page)
    .replace(/^```.*?^```$/gms, '')
    .matchAll(/\]\((?!https?:)([^)#]*)#?([^)]*)\)/g)) {
    const target = path ? join(dirname(page), path) : page;
    expect(fs.existsSync(join(ROOT, target)), target).toBe(true);
    if (anchor) expect(anchors(read(target)), target).toContain(anchor);
  }
});

test('the README leads to every page', () => {
  expect(
    PAGES.filter((page) => page.startsWith('docs/') && !read('README.md').includes(`(${page})`)),
  ).toEqual([]);
});

test('the reference has every command and flag', async () => {
  const project = makeProject();
  const reference = read('docs/cli.md');
  for (const { name } of COMMANDS) {
    const row = reference.split('\n').filter((line) => line.startsWith(`| \`${name}`));
    const flags = (await project.ok(name, '--help')).stdout.match(/(?<=^ {2}(-\w, )?)--[\w-]+/gm);
    const shared = reference.slice(0, reference.indexOf('## Keep'));
    expect(row, name).not.toEqual([]);
    expect(
      flags.filter((flag) => !`${shared}${row}`.includes(flag) && name !== 'install'),
      name,
    ).toEqual([]);
  }
});

test('the published schema is current, and the settings in the docs keep to it', () => {
  expect(JSON.parse(read('schema/skillkeep.schema.json'))).toEqual(settingsJsonSchema);
  const [example] = readBlocks('docs/files.md').filter(({ text }) => text.includes('"clients"'));
  expect(Object.keys(parseSettings(example.text, 'docs/files.md')).sort()).toEqual(
    Object.keys(settingsJsonSchema.properties).sort(),
  );
});

test('the library exports only what the docs show', async () => {
  const docs = PAGES.map(read).join('\n');
  for (const entry of Object.keys(JSON.parse(read('package.json')).exports).filter(
    (path) => !path.endsWith('.json'),
  )) {
    const names = Object.keys(await import(`../src/${entry === '.' ? 'index' : entry.slice(2)}.ts`));
    expect(
      names.filter((name) => !new RegExp(`[\`{ ]${name}[\`(, ]`).test(docs)),
      entry,
    ).toEqual([]);
  }
});
