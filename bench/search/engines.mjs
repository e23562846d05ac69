// Usage: node engines.mjs <engine> <folder that it is imported from> <folder of skills>, with a JSON array of
// queries on stdin. Prints the five best names and the time for each query, and what the first one cost.
import { readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';

const [engine, from, root] = process.argv.slice(2);
const peer = createRequire(join(from, 'peer.js'));

const ENGINES = {
  async skillkeep() {
    const { loadCatalog } = await import(pathToFileURL(join(from, 'index.js')));
    const catalog = await loadCatalog({ roots: [root] });
    return async (query) => (await catalog.search(query, { limit: 5 })).map(({ name }) => name);
  },
  async mastra() {
    const { LocalFilesystem, Workspace } = peer('@mastra/core/workspace');
    const filesystem = new LocalFilesystem({ basePath: root });
    const workspace = new Workspace({ filesystem, skills: [root], bm25: true });
    await workspace.init();
    return async (query) => (await workspace.skills.search(query, { topK: 5 })).map((hit) => hit.skillName);
  },
};

const search = await ENGINES[engine]();
const queries = JSON.parse(readFileSync(0, 'utf8'));
const timed = async (query) => {
  const started = performance.now();
  return { names: await search(query), ms: performance.now() - started };
};
const first = await timed(queries[0]);
const answers = [];
for (const query of queries) answers.push(await timed(query));
console.log(JSON.stringify({ firstMs: first.ms, answers, peakBytes: process.resourceUsage().maxRSS * 1024 }));
