import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { zipSync } from 'fflate';
import { describe, expect, test } from 'vitest';
import { skillText, writeFiles } from '../support/files.js';
import { BUNDLED, deploy, fullHostWith, NODES, PROJECT, readRecipe, run } from './hosts.js';

const SERVER = `
import { createSession, loadCatalog } from 'skillkeep';
import * as manager from 'skillkeep/manager';

const outcome = (work) => work.then(() => 'ok', (error) => error.code);
async function main() {
  const catalog = await loadCatalog(JSON.parse(process.argv[2] ?? '{}'));
  const session = createSession({ catalog });
  for (const { name } of catalog.skills) await session.load(name);
  console.log(JSON.stringify({
    skills: session.loaded,
    warnings: catalog.diagnostics.map(({ code }) => code),
    list: await outcome(manager.list()),
    add: await outcome(manager.add(process.argv[3] ?? 'bundled/debugging', { dryRun: true })),
    enforce: await outcome(manager.enforce({ clients: ['claude-code'], dryRun: true })),
  }));
}
main();
`;

const FORMATS = [
  { format: 'CommonJS', flags: [], file: 'server.cjs' },
  { format: 'ES module', flags: ['--format=esm'], file: 'server.mjs' },
];

describe.each(FORMATS)('as $format', ({ flags, file }) => {
  const banner = file.endsWith('.mjs') ? readRecipe('--banner') : '';

  async function bundle(source, moreFlags = '') {
    const dir = fullHostWith({ ...PROJECT, 'server.js': source });
    const command = `npx esbuild server.js --bundle --platform=node --outfile=out/${file}`;
    const { stderr } = await run(dir, ['sh', '-c', [command, ...flags, moreFlags].join(' ')]);
    expect(stderr).not.toContain('WARNING');
    return deploy(join(dir, 'out'));
  }
  const report = async (dir, options = {}, ...args) =>
    JSON.parse((await run(dir, ['node', file, JSON.stringify(options), ...args])).stdout);

  test.each(['', '/manager', '/ai-sdk', '/openai-agents', '/langchain', '/mcp'])(
    'skillkeep%s loads',
    async (entry) => {
      // OpenAI's SDK cannot be bundled as an ES module without the banner, with or without skillkeep.
      const moreFlags = entry === '/openai-agents' ? banner : '';
      const dir = await bundle(
        `import * as all from 'skillkeep${entry}'; console.log(Object.values(all));`,
        moreFlags,
      );
      for (const node of NODES) expect((await run(dir, [node, file])).stdout).toContain('Function');
    },
  );

  test('a build without its skills says so, and takes no stray folder for the bundled skills', async () => {
    const dir = await bundle(SERVER);
    const stray = { 'skills/stray/SKILL.md': skillText('stray'), 'package.json': '{ "name": "app" }' };
    for (const folder of ['.', '..', 'node_modules/skillkeep']) writeFiles(join(dir, folder), stray);
    writeFiles(dir, { 'node_modules/skillkeep/package.json': '{ "name": "skillkeep", "version": "0.0.1" }' });
    expect(await report(dir)).toEqual({
      skills: [],
      warnings: ['missing-bundled-skills', 'no-skills'],
      list: 'ok',
      add: 'missing-bundled-skills',
      enforce: 'missing-cli',
    });
    expect(await report(dir, { roots: [], skills: [skillText('memo')] })).toMatchObject({
      skills: ['memo'],
      warnings: [],
    });
    writeFiles(dir, PROJECT);
    expect(await report(dir, { bundled: false })).toMatchObject({ skills: ['mine'], warnings: [] });
  });

  test("the docs' recipe ships every skill", async () => {
    const host = fullHostWith({ ...PROJECT, 'server.js': SERVER });
    const recipe = readRecipe('npx esbuild').replace('server.cjs', [file, ...flags].join(' '));
    await run(host, ['sh', '-ec', recipe]);
    const dir = deploy(join(host, 'out'));
    expect(existsSync(join(dir, 'skillkeep.json'))).toBe(true);
    expect(await report(dir)).toMatchObject({ skills: [...BUNDLED, 'mine'].sort(), warnings: [], add: 'ok' });
    writeFiles(dir, { '.agents': null });
    expect(await report(dir)).toMatchObject({ skills: BUNDLED, warnings: ['no-skills'] });
  });

  test('the manager installs from a zip archive', async () => {
    const dir = await bundle(SERVER, banner);
    writeFiles(dir, { 'a.zip': Buffer.from(zipSync({ 'a/SKILL.md': Buffer.from(skillText('a')) })) });
    expect(await report(dir, {}, './a.zip')).toMatchObject({ add: 'ok' });
  });
});
