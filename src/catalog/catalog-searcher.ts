import { readFileSync } from 'node:fs';
import { setImmediate } from 'node:timers/promises';
import { deserialize, serialize } from 'node:v8';
import { BUILD_ID } from '../core/build.js';
import { cachePath } from '../disk/derived-cache.js';
import { writeAtomically } from '../disk/files.js';
import { cutAtFences } from '../format/fences.js';
import { IndexBuilder } from '../search/build-index.js';
import { searchTexts } from '../search/fields.js';
import type { SearchIndex } from '../search/postings.js';
import type { CatalogEntry } from './entries.js';
import { Searcher } from './searcher.js';
import type { Catalog, CatalogSkill } from './types.js';

/** Indexing a large catalog takes seconds, so it yields this often to let a server answer other requests. */
const SKILLS_BETWEEN_PAUSES = 100;

/** Searches a catalog through an index that is kept in `cacheDir`, reading only the files that changed. */
export function catalogSearcher(
  catalog: Pick<Catalog, 'skills' | 'roots'>,
  findEntry: (name: string) => CatalogEntry,
  cacheDir: string | undefined,
): Searcher {
  return new Searcher(catalog, async (skills, inMemory) => {
    const entries = skills.map(({ name }) => findEntry(name));
    const file = cacheDir && indexPath(cacheDir, catalog.roots, skills);
    const earlier = inMemory ?? (file ? readIndexFile(file) : undefined);
    const versions = entries.map(indexVersion);
    if (earlier && !versions.includes(null) && hasVersions(earlier, versions)) return earlier;
    const index = await indexEntries(entries, earlier);
    if (file && !(earlier && hasVersions(earlier, index.versions))) writeIndexFile(file, index);
    return index;
  });
}

/** Empty roots are left out of the name, so that every subfolder of a project finds the same index. */
function indexPath(
  cacheDir: string,
  roots: readonly string[],
  skills: readonly CatalogSkill[],
): string | undefined {
  const used = roots.filter((root) => skills.some(({ path }) => path.startsWith(root)));
  return used.length > 0 ? cachePath(cacheDir, 'search', used.join('\n'), 'bin') : undefined;
}

/** Undefined for a file that is missing, damaged or written by another build. */
function readIndexFile(path: string): SearchIndex | undefined {
  try {
    const { build, index } = deserialize(readFileSync(path));
    return build === BUILD_ID ? index : undefined;
  } catch {
    return undefined;
  }
}

/** V8's own format keeps typed arrays as bytes. As JSON, the index of 10,000 skills takes half a second to open. */
function writeIndexFile(path: string, index: SearchIndex): void {
  try {
    writeAtomically(path, serialize({ build: BUILD_ID, index }), 0o600);
  } catch {
    // A read-only or full home only costs speed.
  }
}

function indexVersion({ skill, stamp }: CatalogEntry): string | null {
  return stamp === undefined ? null : `${stamp}:${skill.name}`;
}

function hasVersions(index: SearchIndex, versions: SearchIndex['versions']): boolean {
  return index.versions.length === versions.length && versions.every((one, at) => one === index.versions[at]);
}

async function indexEntries(entries: readonly CatalogEntry[], earlier?: SearchIndex): Promise<SearchIndex> {
  const builder = new IndexBuilder(earlier);
  let read = 0;
  for (const entry of entries) {
    if (builder.reuse(indexVersion(entry))) continue;
    const body = readBody(entry);
    builder.add(body === undefined ? null : indexVersion(entry), searchTexts(entry.skill, body));
    if (++read % SKILLS_BETWEEN_PAUSES === 0) await setImmediate();
  }
  return builder.finish();
}

/** A file that broke since the catalog listed it is found by its description; loading it gives the reason. */
function readBody(entry: CatalogEntry): string | undefined {
  try {
    const fenced = cutAtFences(entry.readText());
    return typeof fenced === 'string' ? undefined : fenced.body;
  } catch {
    return undefined;
  }
}
