import { posix } from 'node:path';
import { diagnosticFromError } from '../core/diagnostic.js';
import { SkillkeepError } from '../core/errors.js';
import { byName } from '../core/order.js';
import { didYouMean } from '../core/suggest.js';
import { slugOf } from '../format/names.js';
import { splitPath } from '../items/listing.js';
import { installName } from '../items/names.js';
import { type Declaration, descriptionOf, PART_KEYS } from '../items/plugin-manifest.js';
import { askedPath } from './candidates.js';
import type { Fetcher } from './fetcher.js';
import { plainPath } from './item-files.js';
import type { SourcePlugin } from './plugin.js';
import { type Plugins, readPlugins } from './plugins.js';
import type { Pointer, Snapshot } from './source.js';
import type { SourceItem } from './source-item.js';

/** The whole plugins that one snapshot offers. It reads only manifests. */
export class PluginIndex {
  readonly #snapshot: Snapshot;
  readonly #fetcher: Fetcher;
  #plugins: Promise<Plugins> | undefined;

  constructor(snapshot: Snapshot, fetcher: Fetcher) {
    this.#snapshot = snapshot;
    this.#fetcher = fetcher;
  }

  read(): Promise<Plugins> {
    this.#plugins ??= readPlugins(this.#snapshot, this.#fetcher);
    return this.#plugins;
  }

  /** Those in the source itself. Other people's are installed only when named. */
  async everything(): Promise<SourceItem[]> {
    const { own, pointers } = await this.read();
    if (own.size === 0)
      throw this.#notFound('plugins', pointers.length > 0 ? 'Name those that it lists from elsewhere. ' : '');
    return [...own.values()].map((plugin) => asSourceItem(this.#snapshot, plugin)).sort(byName);
  }

  /** The one that a name, a folder's name or a path means. */
  async named(typed: string): Promise<SourceItem[]> {
    const item = await this.find(typed);
    if (item) return [item];
    const { own, pointers } = await this.read();
    throw this.#notFound(
      `plugin "${typed}"`,
      didYouMean(typed, [...own.keys(), ...pointers.map(({ name }) => name)]),
    );
  }

  async find(typed: string): Promise<SourceItem | undefined> {
    const { all, pointers } = await this.read();
    const isPath = /[/\\]|^\.$/.test(typed);
    const isNamed = ({ name }: { name: string }): boolean => !isPath && slugOf(name) === slugOf(typed);
    const pointer = pointers.find(isNamed);
    const paths = isPath
      ? [posix.join(askedPath(this.#snapshot), plainPath(typed)), typed].map(plainPath)
      : [];
    const own = all.find((plugin) => isNamed(plugin) && (!pointer || plugin.isListed));
    if (pointer && !own) return this.#follow(pointer);
    const plugin =
      own ?? all.find(({ folder }) => (isPath ? paths.includes(folder) : splitPath(folder)[1] === typed));
    return plugin && asSourceItem(this.#snapshot, plugin);
  }

  /** It is locked to the source that it lives in, with the entry that led there. */
  async #follow(pointer: Pointer): Promise<SourceItem> {
    const snapshot = await this.#fetcher.open(pointer.locator);
    const [plugin] = (await readPlugins(snapshot, this.#fetcher, pointer)).all;
    if (!plugin) throw this.#notFound(`plugin "${pointer.name}" that can be read`, '');
    const item = asSourceItem(snapshot, plugin);
    return {
      ...item,
      listedIn: this.#snapshot,
      declared: { ...item.declared, marketplace: this.#snapshot.origin.source },
    };
  }

  #notFound(what: string, hint: string): SkillkeepError {
    const faults = this.#fetcher.diagnostics.filter(({ code }) =>
      /^(invalid-manifest|unsupported-plugin|unsafe-path)$/.test(code),
    );
    const message = [
      `${this.#snapshot.origin.source} has no ${what}.`,
      ...faults.slice(0, 3).map((fault) => fault.message),
    ].join(' ');
    return new SkillkeepError('not-in-source', message, `${hint}Add --list to see what it has.`);
  }
}

export function asSourceItem(snapshot: Snapshot, plugin: SourcePlugin): SourceItem {
  const { name, folder: path, manifest, manifestPath = '' } = plugin;
  const file = { path: posix.join(path, manifestPath), kind: 'file' } as const;
  const found = { kind: 'plugin', path, label: name, file: file.path, certainty: 'certain' } as const;
  const known = {
    kind: found.kind,
    snapshot,
    candidate: { path, label: name, file, found, isIncidental: false },
    origin: { ...snapshot.origin, path: path || undefined },
    declared: entryToLock(plugin),
  };
  try {
    const definition = { name, description: descriptionOf(plugin), frontmatter: manifest, body: '' };
    return { ...known, name: installName(name), definition, diagnostics: [] };
  } catch (error) {
    return { ...known, name, diagnostics: [diagnosticFromError(error, file.path)] };
  }
}

/** Only what the plugin's files do not say, so that a new category or version in the entry is no update. */
function entryToLock({ entry, manifestPath }: SourcePlugin): Declaration | undefined {
  const keys = [...(manifestPath ? [] : ['description']), ...PART_KEYS, 'onlyListedSkills'].filter(
    (key) => entry[key] !== undefined,
  );
  return keys.length > 0 ? Object.fromEntries(keys.map((key) => [key, entry[key]])) : undefined;
}
