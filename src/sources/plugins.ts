import { posix } from 'node:path';
import * as v from 'valibot';
import type { Diagnostic } from '../core/diagnostic.js';
import { diagnosticFromError } from '../core/diagnostic.js';
import { hasCode, SkillkeepError } from '../core/errors.js';
import { definitionText } from '../disk/tree.js';
import { parseJson } from '../format/json.js';
import { checkShape } from '../format/shape.js';
import { splitPath } from '../items/listing.js';
import type { Declaration, Declared } from '../items/plugin-manifest.js';
import {
  AGENT_PLUGIN_MANIFEST,
  folderOfManifest,
  invalidManifest,
  MANIFEST_HINT,
  MANIFESTS,
  parseManifest,
} from '../items/plugin-manifest.js';
import { askedPath, type Candidate, findCandidates } from './candidates.js';
import { fetchAhead, isFaultOfFiles, listedAt, plainPath, readSmallFile } from './item-files.js';
import { followLinks } from './links.js';
import { locateNpm } from './locator.js';
import type { SourcePlugin } from './plugin.js';
import { readSourcePlugin } from './plugin.js';
import type { ListedFile, Locator, Pointer, Snapshot, SourceContext } from './source.js';
import { parseUrl, publicUrl } from './urls.js';

/** What a source's plugin manifests add to a plain search for skills. */
export interface Plugins {
  /** Plugins in the source itself, by name. */
  readonly own: ReadonlyMap<string, SourcePlugin>;
  /** Those, and the ones that only a path or their name selects: namesakes, and those in tests or hidden folders. */
  readonly all: readonly (SourcePlugin & { readonly isListed: boolean })[];
  /** Plugins that a marketplace lists, but that live elsewhere. */
  readonly pointers: readonly Pointer[];
  /** False for a skill that an Agent Plugins manifest does not count as part of its plugin. */
  counts(candidate: Candidate): boolean;
}

const PLUGIN_KEYS =
  /^(\$schema|name|version|description|author|homepage|repository|license|keywords|extensions)$/;
export const MARKETPLACE = '.claude-plugin/marketplace.json';

const text = v.optional(v.string());
const pin = { ref: text, sha: text, path: text };
const MarketplaceSchema = v.object({
  plugins: v.array(v.unknown()),
  metadata: v.optional(v.object({ pluginRoot: text })),
});
const ListedSchema = v.looseObject({
  name: v.string(),
  description: v.optional(v.string(), ''),
  skills: v.optional(v.union([v.string(), v.array(v.string())])),
  source: v.union([
    v.string(),
    v.variant('source', [
      v.object({ source: v.literal('github'), repo: v.string(), ...pin }),
      v.object({ source: v.picklist(['url', 'git-subdir']), url: v.string(), ...pin }),
      v.object({ source: v.literal('npm'), package: v.string(), version: text, registry: text }),
      v.object({ source: v.literal('archive'), url: v.string(), sha256: text }),
      v.object({ source: v.literal('command') }),
    ]),
  ]),
});
type Elsewhere = Exclude<v.InferOutput<typeof ListedSchema>['source'], string>;

/** A plugin's folder, and what a marketplace says of it. */
interface Entry {
  readonly name?: string;
  readonly folder: string;
  readonly entry: Declaration;
}

/** The files that `readPlugins` reads. */
export function listedManifests(snapshot: Snapshot): ListedFile[] {
  const root = askedPath(snapshot);
  const marketplace = posix.join(root, MARKETPLACE);
  return listedAt(snapshot, root).filter(
    ({ path }) =>
      path === marketplace || (path.endsWith('plugin.json') && folderOfManifest(path) !== undefined),
  );
}

/**
 * A manifest or an entry that cannot be read is reported, and spoils nothing else. `pointer` is the marketplace's
 * entry that led to this source.
 */
export async function readPlugins(
  snapshot: Snapshot,
  { diagnostics }: Pick<SourceContext, 'diagnostics'>,
  pointer?: Pointer,
): Promise<Plugins> {
  const root = askedPath(snapshot);
  const warn = (error: unknown, path: string): [] => {
    // Any other failure, such as an outage, says nothing about the file.
    if (
      !isFaultOfFiles(error) &&
      !hasCode(error, 'invalid-manifest', 'unsupported-plugin', 'invalid-source', 'insecure-source')
    )
      throw error;
    diagnostics.push(diagnosticFromError(error, path, 'warning'));
    return [];
  };
  await fetchAhead(snapshot, 'skill', [], listedManifests(snapshot));
  const { listed, pointers } =
    pointer?.type === 'plugin'
      ? {
          listed: [
            {
              name: pointer.name,
              folder: root,
              entry: { description: pointer.description, ...pointer.declared },
            },
          ],
          pointers: [],
        }
      : await readMarketplace(snapshot, root, warn);
  const candidates = pointer?.type === 'plugin' ? [] : findCandidates(snapshot, 'plugin');
  const unlisted = [...new Set(candidates.map(({ path }) => path))]
    .filter((folder) => !listed.some((each) => each.folder === folder))
    .sort((a, b) => a.length - b.length);
  const isIncidental = (folder: string): boolean =>
    /(?:^|\/)\./.test(folder.slice(root.length)) ||
    candidates.some((each) => each.path === folder && each.isIncidental);
  const read = async ({ name, folder, entry }: Entry): Promise<Plugins['all']> => {
    const { manifestPath, manifest } = await readManifest(snapshot, folder, diagnostics);
    if (name === undefined && !manifestPath) return [];
    if (listedAt(snapshot, folder).length === 0)
      throw invalidManifest(`The plugin "${name}" is listed at ${folder}, where the source has nothing.`);
    // At its marketplace's root, one `skills/` may serve several plugins.
    const declared = {
      manifestPath,
      manifest,
      entry: { ...entry, onlyListedSkills: (folder === root && entry.skills !== undefined) || undefined },
    };
    const own =
      name ?? (typeof manifest.name === 'string' ? manifest.name : splitPath(folder)[1] || snapshot.rootName);
    return [{ ...(await readSourcePlugin(snapshot, own, folder, declared)), isListed: name !== undefined }];
  };
  const entries: Entry[] = [...listed, ...unlisted.map((folder) => ({ folder, entry: {} }))];
  const all = (
    await Promise.all(
      entries.map((entry) => read(entry).catch((error: unknown) => warn(error, entry.folder))),
    )
  ).flat();
  const offered = all.filter(({ folder, isListed }) => isListed || !isIncidental(folder));
  const isAgentPlugin = all.some(
    ({ folder, manifestPath }) => folder === root && manifestPath === AGENT_PLUGIN_MANIFEST,
  );
  return {
    own: new Map(
      offered
        .filter((plugin) => plugin === offered.find(({ name }) => name === plugin.name))
        .map((plugin) => [plugin.name, plugin]),
    ),
    all,
    pointers,
    counts: ({ path, found }) =>
      !isAgentPlugin || found.kind !== 'skill' || splitPath(path)[0] === posix.join(root, 'skills'),
  };
}

async function readMarketplace(
  snapshot: Snapshot,
  root: string,
  warn: (error: unknown, path: string) => [],
): Promise<{ listed: Entry[]; pointers: Pointer[] }> {
  const [listed, pointers]: [Entry[], Pointer[]] = [[], []];
  const path = posix.join(root, MARKETPLACE);
  const place = { path, code: 'invalid-manifest', hint: MANIFEST_HINT } as const;
  try {
    const text = await readTextAt(snapshot, path);
    if (text === undefined) return { listed, pointers };
    const { plugins, metadata } = checkShape(
      MarketplaceSchema,
      parseJson(text, path, place.code, place.hint),
      place,
    );
    for (const [at, plugin] of plugins.entries()) {
      try {
        const { name, source, ...entry } = checkShape(ListedSchema, plugin, {
          ...place,
          path: `plugin ${at + 1} of ${path}`,
        });
        if (typeof source === 'string') {
          const folder = plainPath(
            posix.join(root, source.startsWith('.') ? '' : (metadata?.pluginRoot ?? ''), source),
          );
          listed.push({ name, folder: (await followLinks(snapshot, folder)) ?? folder, entry });
        } else {
          const locator = locateElsewhere(name, source, snapshot);
          pointers.push({ type: 'plugin', name, description: entry.description, locator, declared: entry });
        }
      } catch (error) {
        warn(error, path);
      }
    }
  } catch (error) {
    warn(error, path);
  }
  return { listed, pointers };
}

async function readManifest(
  snapshot: Snapshot,
  folder: string,
  diagnostics: Diagnostic[],
): Promise<Omit<Declared, 'entry'>> {
  for (const manifestPath of MANIFESTS) {
    const path = posix.join(folder, manifestPath);
    const text = await readTextAt(snapshot, path);
    const manifest = text === undefined ? undefined : parseManifest(text, manifestPath, path);
    if (!manifest) continue;
    for (const key of manifestPath === AGENT_PLUGIN_MANIFEST
      ? Object.keys(manifest).filter((found) => !PLUGIN_KEYS.test(found))
      : [])
      diagnostics.push({ code: 'unknown-key', severity: 'info', message: `"${key}" is ignored.`, path });
    return { manifestPath, manifest };
  }
  return { manifest: {} };
}

async function readTextAt(snapshot: Snapshot, path: string): Promise<string | undefined> {
  const real = await followLinks(snapshot, path);
  const file = listedAt(snapshot, real || path).find((each) => each.path === (real || path));
  return file && definitionText(await readSmallFile(snapshot, file));
}

function locateElsewhere(name: string, source: Elsewhere, { origin }: Snapshot): Locator {
  const refuse = (fault: string): never => {
    throw new SkillkeepError(
      'unsupported-plugin',
      `The plugin "${name}" ${fault}, so it is not offered.`,
      'Add it from its own source.',
    );
  };
  if (source.source === 'command') return refuse('is made by running a program');
  if (source.source === 'npm') {
    if (source.registry) return refuse('names a package registry of its own');
    return locateNpm(source.version ? `${source.package}@${source.version}` : source.package);
  }
  const address = source.source === 'github' ? source.repo : source.url;
  const isHere = (place: string): boolean =>
    /^(file:|\.\/|https?:\/\/(localhost|127\.|\[::1\]))/i.test(place);
  if (isHere(address) && origin.source_type !== 'local' && !isHere(origin.source)) {
    return refuse('points into this machine');
  }
  const plain = address.includes('://') ? publicUrl(parseUrl(address)) : address;
  if (source.source === 'archive') {
    return {
      source_type: 'url',
      source: plain,
      expectedDigest: source.sha256 && `sha256:${source.sha256.toLowerCase()}`,
    };
  }
  const isShorthand = /^\w[\w.-]*\/[\w.-]+$/.test(plain);
  return {
    source_type: isShorthand ? 'github' : 'git',
    source: plain,
    ref: source.sha ?? source.ref,
    path: source.path,
  };
}
