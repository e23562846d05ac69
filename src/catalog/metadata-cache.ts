import type { Diagnostic } from '../core/diagnostic.js';
import { derivedCache } from '../disk/derived-cache.js';
import type { SkillMetadata } from '../format/skill.js';
import type { SkillFile } from './find-files.js';
import type { MetadataResult } from './read-metadata.js';

/** A reading by its file's path from the root, with the stamp that the file had. */
type Row = [path: string, stamp: string, metadata: SkillMetadata | null, diagnostics?: readonly Diagnostic[]];

/** A file of its own would cost about as much as reading this few skills does. */
const FEWEST_WORTH_CACHING = 4;
const NO_DIAGNOSTICS: readonly Diagnostic[] = [];

/** Reads the metadata of a root's skills, parsing only the files that changed since the last process. */
export async function readAll(
  rootPath: string,
  files: readonly SkillFile[],
  cacheDir: string | undefined,
): Promise<MetadataResult[]> {
  const isCached = cacheDir !== undefined && files.length >= FEWEST_WORTH_CACHING;
  const cache = isCached ? derivedCache<Row[]>(cacheDir, 'catalog', rootPath) : undefined;
  const known = new Map(cache?.read()?.map((row) => [row[0], row]));
  const rows: Row[] = [];
  const readings: MetadataResult[] = [];
  let parser: typeof import('./read-metadata.js') | undefined;
  for (const file of files) {
    const path = file.path.slice(rootPath.length);
    const row = known.get(path);
    if (row && row[1] === file.stamp) {
      rows.push(row);
      readings.push(fromRow(row));
      continue;
    }
    // The YAML parser takes longer to load than all else that a hook does.
    parser ??= await import('./read-metadata.js');
    const reading = parser.readMetadata(file);
    readings.push(reading);
    if (file.stamp !== undefined && isLasting(reading)) rows.push(toRow(path, file.stamp, reading));
  }
  if (rows.length !== known.size || (parser && rows.some((row) => known.get(row[0]) !== row)))
    cache?.write(rows);
  return readings;
}

/** A failure to open the file may pass without the file changing. */
function isLasting({ diagnostics }: MetadataResult): boolean {
  return !diagnostics.some(({ code }) => code === 'no-access' || code === 'system-error');
}

/** The description is long, so where `frontmatter` has it, it is stored only there. */
function toRow(path: string, stamp: string, { metadata, diagnostics }: MetadataResult): Row {
  const isRepeated = metadata && metadata.frontmatter.description === metadata.description;
  const stored = isRepeated ? { ...metadata, description: '' } : (metadata ?? null);
  return diagnostics.length > 0 ? [path, stamp, stored, diagnostics] : [path, stamp, stored];
}

function fromRow(row: Row): MetadataResult {
  const metadata = row[2] ?? undefined;
  if (metadata?.description === '')
    Object.assign(metadata, { description: metadata.frontmatter.description });
  return { metadata, diagnostics: row[3] ?? NO_DIAGNOSTICS };
}
