import { once } from 'node:events';
import { existsSync } from 'node:fs';
import { createServer } from 'node:net';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { writeFiles } from '../support/files.js';
import { BUNDLED, deploy, fullHostWith, PROJECT, readRecipe, run, start, waitForUrl } from './hosts.js';

const NEXT = 'node_modules/.bin/next';
const EVERY_SKILL = { skills: [...BUNDLED, 'mine'].sort(), warnings: [] };

const ROUTE = `
import { createSession, loadCatalog } from 'skillkeep';
import * as aiSdk from 'skillkeep/ai-sdk';
import * as langChain from 'skillkeep/langchain';
import * as manager from 'skillkeep/manager';
import * as mcp from 'skillkeep/mcp';
import * as openAi from 'skillkeep/openai-agents';

export async function GET() {
  const catalog = await loadCatalog();
  const session = createSession({ catalog });
  for (const { name } of catalog.skills) await session.load(name);
  await manager.list();
  return Response.json({
    skills: session.loaded,
    warnings: catalog.diagnostics.map(({ code }) => code),
    exports: [aiSdk, langChain, manager, mcp, openAi].flatMap(Object.keys),
  });
}
`;

async function build(files = {}) {
  const dir = fullHostWith({ ...PROJECT, 'app/skills/route.js': ROUTE, ...files });
  const { stdout, stderr } = await run(dir, [NEXT, 'build']);
  expect(stdout + stderr).not.toMatch(/warning/i);
  return dir;
}

/** The standalone server reads a port of 0 as 3000. */
async function findFreePort() {
  const probe = createServer().listen(0, '127.0.0.1');
  await once(probe, 'listening');
  const { port } = probe.address();
  await once(probe.close(), 'close');
  return String(port);
}

async function callRoute(dir, command) {
  const env = { HOSTNAME: '127.0.0.1', PORT: await findFreePort() };
  const server = start(dir, command, { env });
  const body = await (await fetch(`${await waitForUrl(server)}/skills`)).text();
  server.child.kill();
  const { stderr } = await server;
  expect(body, stderr).toContain('withSkills');
  return JSON.parse(body);
}

test('a default build finds every skill', async () => {
  expect(await callRoute(await build(), [NEXT, 'start', '-H', '127.0.0.1'])).toMatchObject(EVERY_SKILL);
});

describe.each([[[]], [['skillkeep']]])('a standalone build with serverExternalPackages: %j', (external) => {
  async function buildStandalone(config) {
    const dir = await build({
      'base.mjs': config,
      'next.config.mjs': `import base from './base.mjs';
        export default { ...base, serverExternalPackages: ${JSON.stringify(external)} };`,
    });
    return writeFiles(deploy(join(dir, '.next/standalone')), { 'skillkeep.json': '{}' });
  }

  test('says that it has lost its skills', async () => {
    const dir = await buildStandalone("export default { output: 'standalone' };");
    expect(await callRoute(dir, ['node', 'server.js'])).toMatchObject({
      skills: [],
      warnings: ['missing-bundled-skills', 'no-skills'],
    });
  });

  test("has every skill with the docs' recipe", async () => {
    const dir = await buildStandalone(readRecipe('outputFileTracingIncludes'));
    expect(existsSync(join(dir, 'skillkeep.json'))).toBe(true);
    expect(await callRoute(dir, ['node', 'server.js'])).toMatchObject(EVERY_SKILL);
  });
});
