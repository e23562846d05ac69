import fs from 'node:fs';
import { join } from 'node:path';
import { Client, StreamableHTTPClientTransport } from '@modelcontextprotocol/client';
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio';
import { describe, expect, test } from 'vitest';
import { PAGES, ROOT, read, readBlocks, typeScriptExample } from '../support/docs.js';
import { tempDir, writeFiles } from '../support/files.js';
import { fullHostWith, installed, NODES, run, start, waitForUrl } from './hosts.js';

const { tarball, bin, bareHost, stdioHost } = installed;
const tool = (name) => join(ROOT, 'node_modules/.bin', name);
const TSC = [tool('tsc'), ...'--strict --module nodenext --target es2023 --types node'.split(' ')];
const evaluate = (code, ...flags) => ['node', ...flags, '--input-type=module', '-e', code];

const HOST = `
import assert from 'node:assert/strict';
import { createPolicy, createSession, loadCatalog, renderCatalog } from 'skillkeep';
import { add, check } from 'skillkeep/manager';

await add('bundled/code-review');
assert.deepEqual((await check()).results.map(({ status }) => status), ['ok']);
const catalog = await loadCatalog();
assert.deepEqual(catalog.diagnostics, []);
assert.match(renderCatalog(catalog.skills), /<name>debugging<\\/name>/);
assert.equal((await catalog.search('flaky test'))[0]?.name, 'debugging');
const session = createSession({ catalog, policy: createPolicy({ allow: ['Bash(git:*)'] }) });
await session.load('debugging');
assert.equal((await session.decide({ tool: 'Bash', input: { command: 'git status; rm x' } })).verdict, 'ask');
`;

describe.each(NODES)('on %s', (node) => {
  test('the CLI installs a skill and lists it', async () => {
    const dir = tempDir();
    await run(dir, ['skillkeep', 'add', 'bundled/debugging', '--agent', 'claude-code'], { node });
    await run(dir, ['test', '-x', '.claude/skills/debugging/scripts/repeat.sh']);
    await run(dir, ['skillkeep', 'validate', '.agents/skills'], { node });
    expect((await run(dir, ['skillkeep', 'prompt'], { node })).stdout).toContain('<name>debugging</name>');
  });

  test('the CLI serves MCP over stdio and HTTP with nothing else installed', async () => {
    const cwd = tempDir();
    const url = await waitForUrl(start(cwd, ['skillkeep', 'serve', '--port', '0'], { node }));
    for (const transport of [
      new StdioClientTransport({ command: node, args: [join(bin, 'skillkeep'), 'serve'], cwd }),
      new StreamableHTTPClientTransport(new URL(url)),
    ]) {
      const client = new Client({ name: 'test', version: '1' });
      await client.connect(transport);
      const result = await client.callTool({ name: 'skill', arguments: { name: 'debugging' } });
      await client.close();
      expect(result.content[0].text).toContain('repeat.sh');
    }
  });

  test('the library and its declarations work without any peer', async () => {
    await run(writeFiles(bareHost, { 'host.mts': HOST }), [...TSC, 'host.mts']);
    await run(tempDir(), ['node', join(bareHost, 'host.mjs')], { node });
    await run(bareHost, ['node', '-e', "require('skillkeep'); require('skillkeep/manager')"], { node });
  });
});

describe.each(NODES)('the sandbox on %s', (node) => {
  test('the CLI runs a script with nothing else installed', async () => {
    const script = ['${CLAUDE_SKILL_DIR}/scripts/repeat.sh', '2', 'true'];
    await run(tempDir(), ['skillkeep', 'run', 'debugging', '--allow-host', 'localhost:1', '--', ...script], {
      node,
    });
  });

  test('skillkeep/tools names the peer that it lacks, and with it keeps commands from its own code', async () => {
    const bash = evaluate(`
      import { createSession, loadCatalog } from 'skillkeep';
      import { createWorkspace } from 'skillkeep/tools';
      const session = createSession({ catalog: await loadCatalog(), workspace: createWorkspace() });
      const [{ text }] = await session.runStep([{ tool: 'Bash', input: { command: 'touch node_modules/x' } }]);
      console.log(text);`);
    expect((await run(bareHost, bash, { node })).stdout).toContain(
      'npm install @anthropic-ai/sandbox-runtime',
    );
    expect((await run(installed.fullHost, bash, { node })).stdout).toContain('Read-only file system');
  });
});

test('publint finds nothing', () => run(ROOT, [tool('publint'), 'run', '--strict', tarball]));

test("a host gets the library's packages, and neither the CLI's nor the MCP SDK", async () => {
  const { stdout } = await run(bareHost, ['npm', 'ls', '--all', '--parseable']);
  expect(stdout).toMatch(/js-yaml$/m);
  expect(stdout).not.toMatch(/commander|clack|modelcontextprotocol|sandbox-runtime/);
  const licences = join(bareHost, 'node_modules/skillkeep/dist/cli/THIRD-PARTY-LICENSES.txt');
  expect(fs.readFileSync(licences, 'utf8')).toContain('===== @modelcontextprotocol/server ');
});

test('skillkeep/mcp names the peer that it lacks', async () => {
  const serve = evaluate(`
    import { loadCatalog } from 'skillkeep';
    import { serveHttp } from 'skillkeep/mcp';
    await (await serveHttp({ catalog: await loadCatalog() })).close();`);
  expect((await start(bareHost, serve)).stderr).toContain(
    "Cannot find package '@modelcontextprotocol/server'",
  );
  expect((await start(stdioHost, serve)).stderr).toContain('npm install @modelcontextprotocol/node');
  await run(installed.fullHost, serve);
});

test('a stack trace shows the TypeScript source', async () => {
  const fail = "import { loadCatalog } from 'skillkeep'; await (await loadCatalog()).load('none');";
  const { stderr } = await start(bareHost, evaluate(fail, '--enable-source-maps'));
  expect(stderr).toMatch(/skillkeep\/src\/catalog\/[\w-]+\.ts:\d+/);
});

test("the docs' TypeScript examples compile against the packed declarations", async () => {
  const blocks = PAGES.flatMap(readBlocks).filter(({ language }) => language === 'ts');
  const files = blocks.flatMap(({ text }, index) =>
    Object.entries(typeScriptExample(text)).map(([name, content]) => [`docs/${index}/${name}`, content]),
  );
  const dir = fullHostWith(Object.fromEntries(files));
  // The frameworks' own declarations need packages that a host does not have.
  await run(dir, [...TSC, '--noEmit', '--skipLibCheck', ...files.map(([path]) => path)]);
});

test("the session's tools appear in the frameworks' types", async () => {
  const dir = fullHostWith({ 'result-types.mts': read('test/package/result-types.mts') });
  await run(dir, [...TSC, '--noEmit', '--skipLibCheck', 'result-types.mts']);
});
