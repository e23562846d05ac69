import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { SkillsClient } from '@modelcontextprotocol/client/ext/skills';
import { expect, test } from 'vitest';
import { loadCatalog } from '../../src/index.js';
import { serveHttp } from '../../src/mcp.js';
import { connect, overHttp } from '../mcp/connect.js';
import { unpackData } from '../support/corpus.js';

test('the official client accepts and verifies every public skill', async () => {
  const folder = join(unpackData('corpus'), 'skills');
  const catalog = await loadCatalog({ roots: readdirSync(folder).map((name) => join(folder, name)) });
  const offered = catalog.skills.filter(({ modelInvocable }) => modelInvocable);
  const diagnostics = [];
  const service = await serveHttp({ catalog, onDiagnostic: (one) => diagnostics.push(one) });
  const extension = new SkillsClient(await connect(overHttp(service.url)));
  const { skills } = await extension.list();
  for (const skill of skills) await extension.read(skill, 'SKILL.md');
  await service.close();
  expect(diagnostics).toEqual([]);
  expect(offered.length).toBeGreaterThan(1000);
  expect(skills).toHaveLength(offered.length);
});
