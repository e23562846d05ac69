import { createHash } from 'node:crypto';
import fs from 'node:fs';
import { basename, join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { add, check, install, listSource, update } from '../../src/manager.js';
import { INDEX_SCHEMA } from '../../src/sources/well-known.js';
import { makeProject } from '../support/cli.js';
import { executable, link, skillText, tempDir, writeFiles } from '../support/files.js';
import { commit, git, makeRepo } from '../support/git.js';
import { below } from '../support/plugin.js';
import { digest, serve, serveFiles, serveGit, tarGz, zip } from '../support/servers.js';
import { inProject, statuses } from '../support/team.js';

const version = (n) => ({
  'SKILL.md': skillText('a', { body: `Version ${n}.` }),
  '.hidden': 'h',
  'bin/run': executable('true\n'),
  alias: link('bin/run'),
});
const withoutLinks = ({ alias, ...files }) => files;
const onlySkillFile = (files) => ({ 'SKILL.md': files['SKILL.md'] });

function replaceFolder(dir, files) {
  fs.rmSync(dir, { recursive: true, force: true });
  return writeFiles(dir, files);
}

async function gitSource(address, more = {}) {
  const repo = makeRepo({ README: '', ...more });
  const publish = (files) => commit(repo.dir, replaceFolder(join(repo.dir, 'skills/a'), files) && {});
  return {
    publish,
    close: () => fs.rmSync(repo.dir, { recursive: true }),
    keepsOldVersions: true,
    ...(await address(repo)),
  };
}

async function webSource(path, routesFor, more = {}) {
  const routes = {};
  const { url, close } = await serveFiles(routes);
  return {
    source: url + path,
    publish: (files, n) => Object.assign(routes, routesFor(files, n, url, routes)),
    close,
    ...more,
  };
}

const throughGithub = (source) => (repo) => ({
  source,
  homeFiles: { '.gitconfig': `[url "${repo.url}"]\ninsteadOf = https://github.com/acme/kit.git\n` },
});
const marketplace = (source) => ({
  '.claude-plugin/marketplace.json': JSON.stringify({ name: 'm', plugins: [{ name: 'kit', source }] }),
});
const index = (type, url, bytes) => ({
  [`/files/${url}`]: bytes,
  '/.well-known/agent-skills/index.json': JSON.stringify({
    $schema: INDEX_SCHEMA,
    skills: [{ name: 'a', description: 'A.', type, url: `../../files/${url}`, digest: digest(bytes) }],
  }),
});
const npmPackage = (files, n) => ({
  'package.json': JSON.stringify({
    name: 'kit',
    version: `${n}.0.0`,
    scripts: { prepack: 'exit 1', prepare: 'exit 1', postinstall: 'exit 1' },
  }),
  ...below('skills/a', files),
});

/** Each makes a source: `publish` puts a version there, `ships` says what of it the kind can carry. */
const KINDS = {
  folder() {
    const dir = tempDir();
    return {
      source: dir,
      publish: (files) => replaceFolder(dir, below('deep/a', files)),
      close: () => fs.rmSync(dir, { recursive: true }),
    };
  },
  'local archive'() {
    const source = join(tempDir(), 'a.skill');
    return {
      source,
      publish: (files) => fs.writeFileSync(source, zip(files)),
      close: () => fs.rmSync(source),
    };
  },
  'git over file': () => gitSource(({ url }) => ({ source: url })),
  'git over HTTP, by a bare URL': () =>
    gitSource(async (repo) => ({ source: `${(await serveGit(repo)).url}/${basename(repo.dir)}` })),
  'git through an ssh command': () =>
    gitSource(({ dir }) => ({
      source: `git@example.com:${dir}`,
      homeFiles: {
        '.gitconfig': '[core]\nsshCommand = ~/ssh\n[ssh]\nvariant = simple\n',
        ssh: executable('#!/bin/sh\nexec sh -c "$2"\n'),
      },
    })),
  'git from a static file server': () =>
    gitSource(async ({ dir }) => {
      const { url } = await serve((request, response) => {
        const path = join(dir, new URL(request.url, 'http://localhost').pathname);
        if (path.endsWith('info/refs') && fs.existsSync(dir)) git(dir, 'update-server-info');
        fs.readFile(path, (error, bytes) => response.writeHead(error ? 404 : 200).end(bytes));
      });
      return { source: `${url}/.git` };
    }),
  'GitLab tree URL': () =>
    gitSource(async (repo) => ({
      source: (await serveGit(repo)).repoUrl.replace('.git', '/-/tree/trunk/skills/a'),
    })),
  'GitHub shorthand': () => gitSource(throughGithub('acme/kit/skills/a')),
  'GitHub blob URL': () =>
    gitSource(throughGithub('https://github.com/acme/kit/blob/trunk/skills/a/SKILL.md')),
  'skills.sh page': () => gitSource(throughGithub('https://skills.sh/acme/kit/a')),
  'marketplace with a plugin of its own': () =>
    gitSource(({ url }) => ({ source: `${url}@kit` }), marketplace('./')),
  'marketplace that points elsewhere': () =>
    gitSource(({ url }) => ({
      source: makeRepo(marketplace({ source: 'git-subdir', url, path: 'skills' })).url,
    })),
  'Agent Plugins manifest': () =>
    gitSource(({ url }) => ({ source: `${url}@kit` }), {
      'plugin.json': JSON.stringify({
        $schema: 'https://agent-plugins.org/schemas/1.0.0/plugin.schema.json',
        name: 'kit',
      }),
    }),
  'SKILL.md URL': () =>
    webSource('/a/SKILL.md', (files) => ({ '/a/SKILL.md': files['SKILL.md'] }), { ships: onlySkillFile }),
  'zip URL': () =>
    webSource('/a.zip', (files, n) => ({
      '/a.zip': zip({ ...below(`kit-${n}/skills/a`, files), '__MACOSX/._a': '' }),
    })),
  'download without a file name': () => webSource('/get?id=1', (files) => ({ '/get': zip(files) })),
  'tar.gz URL': () => webSource('/a.tar.gz', (files) => ({ '/a.tar.gz': tarGz(files) })),
  'well-known archive': () =>
    webSource('', (files, n) => index('archive', `a-${n}.tar.gz`, tarGz(files)), { keepsOldVersions: true }),
  'well-known file': () =>
    webSource('/', (files) => index('skill-md', 'a.md', files['SKILL.md']), { ships: onlySkillFile }),
  'well-known index of the older kind': () =>
    webSource(
      '',
      (files) => ({
        '/.well-known/skills/index.json': JSON.stringify({
          skills: [{ name: 'a', description: 'A.', files: ['SKILL.md'] }],
        }),
        '/.well-known/skills/a/SKILL.md': files['SKILL.md'],
      }),
      { ships: onlySkillFile },
    ),
  async 'npm registry'() {
    const versions = {};
    const routesFor = (files, n, url) => {
      const tarball = tarGz(below('package', npmPackage(withoutLinks(files), n)));
      const dist = {
        tarball: `${url}/kit-${n}.tgz`,
        shasum: createHash('sha1').update(tarball).digest('hex'),
      };
      versions[`${n}.0.0`] = { name: 'kit', version: `${n}.0.0`, dist };
      return {
        [`/kit-${n}.tgz`]: tarball,
        '/kit': JSON.stringify({ name: 'kit', 'dist-tags': { latest: `${n}.0.0` }, versions }),
      };
    };
    const { source: registry, ...rest } = await webSource('', routesFor);
    return {
      ...rest,
      source: 'npm:kit',
      ships: withoutLinks,
      keepsOldVersions: true,
      homeFiles: { '.npmrc': `registry=${registry}\n` },
    };
  },
};

describe.each(Object.keys(KINDS))('%s', (kind) => {
  test('installs, pins, restores, updates, and never calls an outage up to date', async () => {
    const {
      source,
      publish,
      close,
      ships = (files) => files,
      keepsOldVersions,
      homeFiles = {},
    } = await KINDS[kind]();
    const newProject = (files) => makeProject(files, { home: writeFiles(tempDir(), homeFiles) });
    const project = newProject();
    const options = inProject(project);
    publish(version(1), 1);
    expect((await listSource(source, options)).available).toHaveLength(1);
    await add(source, options);
    expect(project.files('.agents/skills/a')).toEqual(ships(version(1)));
    expect(await update(options)).toMatchObject({ results: [{ status: 'unchanged' }], changes: [] });

    publish(version(2), 2);
    const teammate = newProject({ 'skillkeep.lock': project.read('skillkeep.lock') });
    const [restored] = (await install(inProject(teammate))).results;
    if (keepsOldVersions) expect(teammate.files('.agents/skills/a')).toEqual(ships(version(1)));
    else {
      expect([restored.error.code, teammate.exists('.agents/skills/a')]).toEqual([
        expect.stringMatching(/-mismatch$/),
        false,
      ]);
    }

    expect(statuses(await update(options))).toEqual({ a: 'updated' });
    close();
    project.write({ '.agents/skills/a': null });
    await install(options);
    expect(project.files('.agents/skills/a')).toEqual(ships(version(2)));
    expect([statuses(await update(options)), statuses(await check(options))]).toEqual([
      { a: 'error' },
      { a: 'ok' },
    ]);
  });
});

test("npm: uses the project's installed package, without a registry", async () => {
  const project = makeProject(
    below('node_modules/kit', {
      ...npmPackage(version(1), 1),
      'node_modules/dep/skills/b/SKILL.md': skillText('b'),
    }),
  );
  writeFiles(project.home, { '.npmrc': 'registry=http://127.0.0.1:1\n' });
  await add('npm:kit', inProject(project));
  replaceFolder(project.path('node_modules/kit'), npmPackage(version(2), 2));
  await update(inProject(project));
  expect([project.lock().entries.a.version, project.files('.agents/skills/a')]).toEqual([
    '2.0.0',
    version(2),
  ]);
});

test('a web URL with a slash in its branch is divided by the refs', async () => {
  const { source, publish, homeFiles, dir } = await gitSource((repo) => ({
    ...throughGithub('https://github.com/acme/kit/tree/feature/x/skills/a')(repo),
    dir: repo.dir,
  }));
  fs.writeFileSync(join(dir, '.git/HEAD'), 'ref: refs/heads/feature/x\n');
  publish(version(1));
  const { results } = await add(
    source,
    inProject(makeProject({}, { home: writeFiles(tempDir(), homeFiles) })),
  );
  expect(results[0].lock).toMatchObject({
    source_type: 'github',
    source: 'acme/kit',
    ref: 'feature/x',
    path: 'skills/a',
  });
});

test('a marketplace runs no program, checks digests, and one bad entry spoils no other', async () => {
  const archive = zip(version(1));
  const { url } = await serveFiles({ '/a.zip': archive });
  const plugins = [
    { name: 'run', source: { source: 'command', command: 'false' } },
    { name: 'odd', source: 7 },
    { name: 'forged', source: { source: 'archive', url: `${url}/a.zip`, sha256: '0'.repeat(64) } },
    { name: 'good', source: { source: 'archive', url: `${url}/a.zip`, sha256: digest(archive).slice(7) } },
  ];
  const source = writeFiles(tempDir(), { '.claude-plugin/marketplace.json': JSON.stringify({ plugins }) });
  const result = await add(source, inProject(makeProject(), { all: true }));
  expect([statuses(result), result.diagnostics.map(({ code }) => code)]).toEqual([
    { a: 'installed' },
    ['unsupported-plugin', 'invalid-manifest', 'digest-mismatch', 'plugin-parts-left-out'],
  ]);
});

test('a repository of SHA-256 objects works, and one with nothing in it says so', async () => {
  const dir = tempDir();
  git(dir, 'init', '-q', '--template=', '--object-format=sha256');
  const { repoUrl } = await serveGit({ dir });
  await expect(add(repoUrl, inProject(makeProject()))).rejects.toMatchObject({ code: 'unknown-ref' });
  const head = commit(dir, version(1));
  const project = makeProject();
  await add(`${repoUrl}#${head}`, inProject(project));
  expect([project.lock().entries.a.commit, project.files('.agents/skills/a')]).toEqual([head, version(1)]);
});

test('a commit that only a pull request holds is refused', async () => {
  const repo = makeRepo(version(1));
  const proposed = commit(repo.dir, { 'SKILL.md': skillText('a') });
  git(repo.dir, 'update-ref', 'refs/pull/1/head', proposed);
  git(repo.dir, 'reset', '-q', '--hard', repo.head);
  const { repoUrl } = await serveGit(repo);
  await expect(add(`${repoUrl}#${proposed}`, inProject(makeProject()))).rejects.toMatchObject({
    code: 'unknown-commit',
  });
});

test('a submodule and a Git LFS pointer are named, since neither is fetched', async () => {
  const pointer = `version https://git-lfs.github.com/spec/v1\noid sha256:${'0'.repeat(64)}\nsize 12345\n`;
  const repo = makeRepo({ ...version(1), 'model.bin': pointer });
  git(repo.dir, 'update-index', '--add', '--cacheinfo', `160000,${repo.head},vendor`);
  git(repo.dir, 'commit', '-q', '-m', 'submodule');
  const { diagnostics } = await add(repo.url, inProject(makeProject()));
  expect(diagnostics.map(({ code }) => code)).toEqual(['file-left-out', 'lfs-pointer']);
});
