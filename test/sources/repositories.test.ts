import { describe, expect, test } from 'vitest';
import { add } from '../../src/manager/commands/add/add.js';
import { install } from '../../src/manager/commands/install.js';
import { update } from '../../src/manager/commands/update/update.js';
import { Layout } from '../../src/manager/installed/layout.js';
import { checkAllowed } from '../../src/sources/allowed.js';
import { Fetcher } from '../../src/sources/fetcher.js';
import { runGit } from '../../src/sources/git/run.js';
import { readGitEnvironment } from '../../src/sources/git/user-settings.js';
import { locate, locateRecorded } from '../../src/sources/locator.js';
import { makeProject } from '../support/cli.js';
import { link, skillText, tempDir, writeFiles } from '../support/files.js';
import { commit, git, makeRepo } from '../support/git.js';
import { inProject, statuses } from '../support/team.js';

const skills = (...paths) =>
  Object.fromEntries(
    paths.map((path) => [`${path}/SKILL.md`, skillText(path.split('/').at(-1), { body: `From ${path}.` })]),
  );
const told = ({ diagnostics }) => diagnostics.map(({ message, hint }) => `${message} ${hint}`).join('\n');
const paths = ({ results }) => results.map(({ lock }) => lock.path).sort();
const shared = makeProject();
const tryAdd = (files, options) =>
  add(writeFiles(tempDir(), files), inProject(shared, { dryRun: true, ...options }));

describe('an address', () => {
  const { places, scope } = Layout.of({ cwd: tempDir(), home: tempDir(), env: {} });
  const at = (source, more) => ({ source_type: 'git', source, ...more });
  const github = (more) => ({ source_type: 'github', source: 'o/r', ...more });

  test.each([
    ['o/r@v1.0.0', github({ ref: 'v1.0.0' })],
    ['o/r#demo@v1.3.0', github({ ref: 'demo@v1.3.0' })],
    ['o/r#demo@^1.3@pdf', github({ ref: 'demo@^1.3', skill: 'pdf' })],
    ['https://github.com/o/r#readme', github()],
    ['https://github.com/o/r?tab=readme-ov-file#installation', github()],
    ['o/r#readme', github({ ref: 'readme' })],
    ['gitlab:g/r@pdf', at('https://gitlab.com/g/r.git', { skill: 'pdf' })],
    ['work:o/r.git', at('work:o/r.git')],
    ['git+ssh://git@host.test:o/r.git#semver:^1', at('git@host.test:o/r.git', { ref: '^1' })],
    ['https://bitbucket.org/o/r/src/main/a/', at('https://bitbucket.org/o/r.git', { refAndPath: 'main/a' })],
    [
      'https://host.test/projects/P/repos/r/browse/a?at=refs/tags/v1',
      at('https://host.test/scm/p/r.git', { ref: 'v1', ref_type: 'tag', path: 'a' }),
    ],
    [
      'https://codeberg.org/o/r/src/branch/main/a',
      at('https://codeberg.org/o/r.git', { refAndPath: 'main/a', ref_type: 'branch' }),
    ],
    [
      'https://dev.azure.com/o/p/_git/r?path=/a&version=GBdev&_a=contents',
      at('https://dev.azure.com/o/p/_git/r', { ref: 'dev', ref_type: 'branch', path: 'a' }),
    ],
  ])('%s', (text, expected) => {
    expect(locate(text, places, scope)).toEqual(expected);
  });

  test('follows GH_HOST only when it is typed as owner/repo', () => {
    const atWork = { ...places, env: { GH_HOST: 'ghe.test' } };
    expect(locate('o/r', atWork, scope)).toEqual(at('https://ghe.test/o/r.git'));
    expect(locate('github:o/r', atWork, scope)).toEqual(github());
    expect(locateRecorded('o/r', atWork, scope)).toEqual(github());
    expect(locate('official/a', atWork, scope)).toEqual(locate('official/a', places, scope));
  });

  test.each([
    ['*.example.com', 'evil.test:a.example.com/r.git', false],
    ['*.example.com', 'evil:a.example.com/r.git', false],
    ['acme/*', 'acme:o/r.git', false],
    ['work:o', 'work:o/r.git', true],
  ])('over SSH is judged by its host: %s, %s', (pattern, source, isAllowed) => {
    const files = [{ scope, settings: { allowedSources: [pattern] }, bases: [] }];
    const attempt = () => checkAllowed(locate(source, places, scope), scope.root, { files });
    if (isAllowed) expect(attempt).not.toThrow();
    else expect(attempt).toThrow('not allowed');
  });

  test("is reached with the user's settings for this project, and never the project's own", async () => {
    const project = makeProject();
    writeFiles(project.home, {
      '.gitconfig': `[includeIf "gitdir:${project.dir}/"]\npath=work\n[includeIf "gitdir:/elsewhere/"]\npath=other\n`,
      work: '[url "https://work.test/"]\ninsteadOf=https://a.test/\n',
      other: '[url "https://other.test/"]\ninsteadOf=https://a.test/r\n',
    });
    git(project.dir, 'config', 'url.https://project.test/.insteadOf', 'https://a.test/r');
    const layout = Layout.of(inProject(project));
    const fetcher = new Fetcher(layout.places, layout.scope, {});
    const call = { cwd: project.home, env: await readGitEnvironment(fetcher) };
    fetcher.scratch.close();
    expect((await runGit(['ls-remote', '--get-url', 'https://a.test/r'], call)).stdout).toBe(
      'https://work.test/r\n',
    );
  });
});

describe('a ref', () => {
  test('is the tag if a branch has its name too, unless the branch is locked or named in full', async () => {
    const [repo, early] = [makeRepo(skills('a')), makeProject()];
    git(repo.dir, 'checkout', '-qb', 'v1');
    await add(`${repo.url}#v1`, inProject(early));
    git(repo.dir, 'tag', 'v1');
    const tip = commit(repo.dir, { 'a/notes.txt': 'newer' });
    const pin = async (ref) => (await add(`${repo.url}#${ref}`, inProject(makeProject()))).results[0].lock;
    expect(await pin('v1')).toMatchObject({ ref: 'v1', ref_type: 'tag', commit: repo.head });
    expect(await pin('refs/heads/v1')).toMatchObject({ ref: 'v1', ref_type: 'branch', commit: tip });
    expect(statuses(await update(inProject(early)))).toEqual({ a: 'updated' });
  });

  test("that is a range follows one package's tags", async () => {
    const [repo, project] = [makeRepo(skills('a', 'b')), makeProject()];
    for (const tag of ['a-v1.0.0', 'b-v1.9.0']) git(repo.dir, 'tag', tag);
    await expect(add(`${repo.url}#^1`, inProject(project))).rejects.toThrow('a, b');
    await add(`${repo.url}#^1@a`, inProject(project));
    commit(repo.dir, { 'a/notes.txt': 'newer' });
    git(repo.dir, 'tag', 'a-v1.1.0');
    await update(inProject(project));
    expect(project.lock().entries.a).toMatchObject({ ref: 'a@^1', version: 'a-v1.1.0' });
  });
});

describe('choosing', () => {
  test.each(['go', 'go/skills', './go/'])('the folder %s gives the skills below it', async (typed) => {
    const files = skills('go/skills/a', 'go/skills/b', 'go/skills/tests/t', 'web/c');
    expect(paths(await tryAdd(files, { skills: [typed] }))).toEqual(['go/skills/a', 'go/skills/b']);
  });

  test.each([
    [['claude-code'], '.claude'],
    [['claude-code', 'gemini-cli'], '.agents'],
  ])('%j get the build in %s', async (clients, folder) => {
    const added = await tryAdd(skills('.agents/skills/a', '.claude/skills/a', '.gemini/skills/a'), {
      clients,
    });
    expect(paths(added)).toEqual([`${folder}/skills/a`]);
    expect(told(added)).toContain('a build for each client');
  });

  test('a translation blocks nothing, and other namesakes come with the way to have both', async () => {
    const added = await tryAdd(skills('ja/a', 'skills/a', 'one/b', 'two/b'), { all: true });
    expect(paths(added)).toEqual(['skills/a']);
    expect(told(added)).toContain('--skill two/b --as two-b');
  });

  test('a skill at the root hides none below it', async () => {
    const files = { 'SKILL.md': skillText('top'), ...skills('skills/a') };
    expect(told(await tryAdd(files))).toContain('more skills: skills/a');
    expect((await tryAdd(files, { all: true })).results).toHaveLength(2);
  });

  test('skill.md gets a warning', async () => {
    expect(told(await tryAdd({ 'a/skill.md': skillText('a') }))).toContain('clients on Linux');
  });
});

describe('a plugin', () => {
  const marketplace = (entry) => ({
    '.claude-plugin/marketplace.json': JSON.stringify({ plugins: [{ name: 'p', source: './p', ...entry }] }),
  });
  const all = skills('p/skills/a', 'p/skills/deep/n', 'p/extra/b', 'p/extra/c');

  test.each([
    [{}, {}, ['a']],
    [{ skills: ['./extra/b'] }, {}, ['a', 'b']],
    [{}, { skills: './extra' }, ['a', 'b', 'c']],
    [{ source: './', skills: ['./p/extra/b'] }, {}, ['b']],
  ])('with the entry %j and the manifest %j has %j', async (entry, manifest, names) => {
    const files = { ...all, ...marketplace(entry), 'p/.claude-plugin/plugin.json': JSON.stringify(manifest) };
    expect((await tryAdd(files, { skills: ['p'] })).results.map(({ name }) => name)).toEqual(names);
  });

  test('in another source has the skills that its entry lists', async () => {
    const repo = makeRepo(skills('one', 'two'));
    const files = marketplace({ source: { source: 'url', url: repo.url }, skills: ['./one'] });
    expect(paths(await tryAdd(files, { skills: ['p'] }))).toEqual(['one']);
  });

  test('says what else it holds', async () => {
    const parts = {
      'p/agents/x.md': skillText('x'),
      'p/commands/c.md': '',
      'p/hooks/hooks.json': '{}',
      ...marketplace(),
    };
    const left = /1 subagent, 1 command, hooks\. For all of it, run "skillkeep add \S+ --plugin p"\./;
    expect(told(await tryAdd({ ...parts, ...all }, { all: true }))).toMatch(left);
    expect(told(await tryAdd({ ...parts, ...all }, { skills: ['p'] }))).toMatch(left);
    await expect(tryAdd(parts, { skills: ['p'] })).rejects.toThrow('has no skills. Left out');
  });
});

describe('a link', () => {
  test('to elsewhere in the commit is installed, restored and updated as what it names', async () => {
    const repo = makeRepo({
      ...skills('a'),
      'a/notes.txt': link('../shared/notes.txt'),
      'a/all': link('../shared'),
      'shared/notes.txt': 'first',
    });
    const project = makeProject();
    await add(repo.url, inProject(project));
    commit(repo.dir, { 'shared/notes.txt': 'second' });
    expect(statuses(await update(inProject(project, { accept: ['a'] })))).toEqual({ a: 'updated' });
    const clone = makeProject({ 'skillkeep.lock': project.read('skillkeep.lock') });
    await install(inProject(clone));
    expect(clone.files('.agents/skills/a')).toMatchObject({
      'notes.txt': 'second',
      'all/notes.txt': 'second',
    });
  });

  test.each([
    { 'a/x': link('../../outside') },
    { 'a/x': link('/etc') },
    { 'a/x': link('..') },
    { 'a/x': link('../.env'), '.env': 'KEY=1' },
    { 'a/x': link('../b'), 'b/y': link('../c'), 'c/z': link('../b') },
  ])('is refused in %j', async (links) => {
    await expect(tryAdd({ ...skills('a'), ...links })).rejects.toMatchObject({ code: 'unsafe-path' });
  });

  test("to a skill's folder counts among the skills of the folder that holds it", async () => {
    const files = { ...skills('set/a', 'real/b', 'real/c'), 'set/b': link('../real/b') };
    expect(paths(await tryAdd(files, { skills: ['set'] }))).toEqual(['real/b', 'set/a']);
    expect(paths(await tryAdd(files, { skills: ['set/b'] }))).toEqual(['real/b']);
  });

  test('that multiplies is stopped by the limit', async () => {
    const levels = Array.from({ length: 60 }, (_, at) => [
      `l${at >> 2}/${at % 4}`,
      link(`../l${(at >> 2) + 1}`),
    ]);
    const files = { ...skills('a'), 'a/x': link('../l0'), ...Object.fromEntries(levels), 'l15/end': '' };
    await expect(tryAdd(files)).rejects.toMatchObject({ code: 'limit-exceeded' });
  });
});

test('a submodule is named, with the command that adds it', async () => {
  const repo = makeRepo({
    '.gitmodules': '[submodule "x"]\n\tpath = skills/x\n\turl = https://me:pw@host.test/x.git\n',
  });
  git(repo.dir, 'update-index', '--add', '--cacheinfo', `160000,${repo.head},skills/x`);
  git(repo.dir, 'commit', '-qm', 'hub');
  await expect(add(repo.url, inProject(shared, { all: true }))).rejects.toThrow(
    `skillkeep add https://host.test/x.git#${repo.head}`,
  );
});

describe('an update', () => {
  test('takes no namesake in a folder for the skill that has gone', async () => {
    const project = makeProject(skills('kit/skills/x', 'kit/docs/other/x'));
    await add('./kit', inProject(project));
    git(project.dir, 'clean', '-qfd', 'kit/skills');
    expect((await update(inProject(project))).results[0].error.code).toBe('removed-upstream');
  });

  test.each(['ja', 'other'])('takes no namesake in docs/%s that moved as the skill went', async (folder) => {
    const [repo, project] = [makeRepo(skills('skills/x', `docs/${folder}/x`)), makeProject()];
    await add(repo.url, inProject(project));
    git(repo.dir, 'mv', 'docs', 'i18n');
    git(repo.dir, 'rm', '-qr', 'skills');
    commit(repo.dir);
    expect((await update(inProject(project))).results[0].error.code).toBe('removed-upstream');
  });

  test('finds a skill that was locked with hyphens for its combining marks', async () => {
    const project = makeProject({ 'kit/SKILL.md': skillText('हिन्दी') });
    await add('./kit', inProject(project));
    const { entries, ...rest } = project.lock();
    const old = makeProject({
      'kit/SKILL.md': skillText('हिन्दी'),
      'skillkeep.lock': JSON.stringify({
        ...rest,
        entries: { 'ह-न-द': { ...entries.हिन्दी, name: 'ह-न-द' } },
      }),
    });
    await install(inProject(old));
    old.write({ 'kit/notes.txt': 'newer' });
    expect(statuses(await update(inProject(old)))).toEqual({ 'ह-न-द': 'updated' });
  });
});
