import { posix } from 'node:path';
import type { ClientId } from '../clients/names.js';
import type { Diagnostic } from '../core/diagnostic.js';
import { hasCode, messageOf, SkillkeepError } from '../core/errors.js';
import { groupBy } from '../core/lists.js';
import { isWithin } from '../core/paths.js';
import { shellWord } from '../core/shell-word.js';
import { didYouMean } from '../core/suggest.js';
import { slugOf } from '../format/names.js';
import { reasonToPassOver } from '../items/finder.js';
import type { ItemKind } from '../items/kinds.js';
import { isFolderKind } from '../items/kinds.js';
import type { Origin } from '../project/lock-entry.js';
import { commandIn } from '../project/scope.js';
import { askedPath, type Candidate, findCandidates, findCandidatesIn } from './candidates.js';
import type { Fetcher } from './fetcher.js';
import { fetchAhead, plainPath } from './item-files.js';
import { ItemReader } from './item-reader.js';
import { followLinks } from './links.js';
import { typedAddress } from './locator.js';
import { isTranslation, pickNamesake } from './namesakes.js';
import { describeLeftOut, holds, type SourcePlugin } from './plugin.js';
import { listedManifests, type Plugins, readPlugins } from './plugins.js';
import type { Pointer, Snapshot } from './source.js';
import type { SourceItem } from './source-item.js';

export interface IndexOptions {
  /** The clients that a build must fit. It is called only when a source has builds to choose from. */
  readonly readClients?: () => readonly ClientId[];
  /** The names of the subagents that are asked for too, which are then not reported as left out. */
  readonly subagents?: readonly string[];
  /** Likewise, the plugins that are asked for whole. */
  readonly plugins?: readonly string[];
  /** The source that the user named, for a command in a hint. Default: this one. */
  readonly asked?: Origin;
  /** The entry of another source that led here. */
  readonly pointer?: Pointer;
}

/** Past this many, a marketplace's plugins are not all fetched just to look for a name. */
const MOST_PLUGINS_SEARCHED = 10;

/** The rules for choosing among one snapshot's skills or subagents. They read no more than they must. */
export class SourceIndex {
  readonly reader: ItemReader;
  readonly #snapshot: Snapshot;
  readonly #kind: ItemKind;
  readonly #fetcher: Fetcher;
  readonly #options: IndexOptions;
  #plugins: Promise<Plugins> | undefined;

  constructor(snapshot: Snapshot, kind: ItemKind, fetcher: Fetcher, options: IndexOptions = {}) {
    this.#snapshot = snapshot;
    this.#kind = kind;
    this.#fetcher = fetcher;
    this.reader = new ItemReader(snapshot, kind, fetcher);
    this.#options = options;
  }

  /**
   * Fetches, in one transfer, what it most likely takes to find and install the items that these names mean, where
   * `*` means `everything`. It only saves round trips, and reports nothing.
   */
  async fetchAhead(names: readonly string[]): Promise<void> {
    const likely = names.map((typed) =>
      typed === '*'
        ? this.reader.candidates.filter(({ isIncidental }) => !isIncidental)
        : this.#likely(typed),
    );
    const needsSearch = names.includes('*') || likely.some((candidates) => candidates.length === 0);
    const below = names.flatMap((typed, at) =>
      typed.includes('/') && likely[at]?.length === 0 ? this.#below(plainPath(typed)) : [],
    );
    await Promise.all([
      this.reader.fetchWhole([...likely.flat(), ...below]),
      needsSearch && this.reader.fetchDefinitions(),
    ]);
  }

  /** The source's own plugins that hold an item. */
  async findPlugins(candidate: Candidate): Promise<string[]> {
    const { own } = await this.#readPlugins();
    return [...own.values()].filter((plugin) => holds(plugin, candidate)).map(({ name }) => name);
  }

  /** Only one level is followed, so that marketplaces cannot lead on for ever. */
  async pointers(): Promise<readonly Pointer[]> {
    if (this.#options.pointer) return [];
    const own = this.#snapshot.pointers?.filter(({ type }) => type === this.#kind) ?? [];
    return [...own, ...(await this.#readPlugins()).pointers];
  }

  /** The one that the source's own path leads to, if it leads to one. */
  async addressed(): Promise<SourceItem | undefined> {
    const asked = askedPath(this.#snapshot);
    const [item] = await this.reader.readWhole(this.reader.candidates.filter(({ path }) => path === asked));
    const below = this.reader.candidates.filter(({ path, isIncidental }) => path !== asked && !isIncidental);
    if (item && below.length > 0) {
      const paths = below
        .slice(0, 8)
        .map(({ path }) => path)
        .join(', ');
      this.#fetcher.diagnostics.push({
        code: 'skills-below',
        severity: 'warning',
        message: `Only "${item.name}" is taken. Below it are more skills: ${paths}${below.length > 8 ? ', …' : '.'}`,
        path: '',
        hint: 'Name some with --skill, or take all with --all.',
      });
    }
    return item;
  }

  /** What `--all` means: one item for each name. What is passed over is reported. */
  async everything(): Promise<SourceItem[]> {
    await this.fetchAhead(['*']);
    const plugins = await this.#readPlugins();
    const { pointer } = this.#options;
    const pointedTo = pointer && plugins.own.get(pointer.name);
    if (pointedTo) return this.#fromPlugin(pointedTo);
    const wanted = this.#withoutPassedOver(await this.reader.items(), (candidate) =>
      plugins.counts(candidate) ? undefined : 'its plugin does not count it',
    );
    this.#fetcher.diagnostics.push(...this.#leftOut([...plugins.own.values()], 'info'));
    await this.reader.reportSubmodules();
    const followed = await this.#followedUnasked();
    for (const { name } of (await this.pointers()).filter((other) => !followed.includes(other))) {
      if (plugins.own.has(name)) continue;
      this.#note(
        'passed-over',
        `The plugin "${name}" is in another source, so it is installed only when named.`,
      );
    }
    const elsewhere = await Promise.all(followed.map((other) => this.#fromPointer(other)));
    return this.#onePerName([...wanted, ...elsewhere.flat()]);
  }

  /** For a skill that was taken without being named: what else its plugins hold. */
  async reportLeftOut({ candidate }: SourceItem): Promise<void> {
    if (listedManifests(this.#snapshot).length === 0) return;
    const plugins = [...(await this.#readPlugins()).own.values()].filter((plugin) =>
      holds(plugin, candidate),
    );
    this.#fetcher.diagnostics.push(...this.#leftOut(plugins, 'warning'));
  }

  /** The items that a name, a path, a folder, a plugin's name or `plugin:name` means. */
  async named(typed: string): Promise<SourceItem[]> {
    const found = await this.#find(typed);
    if (found.length > 0) return found;
    const names = [...(await this.reader.items()), ...(await this.pointers())].map(({ name }) => name);
    await this.reader.reportSubmodules();
    const mayBeRef =
      this.#snapshot.origin.commit && /^(v?\d|(main|master|dev|develop|next|latest)$)/.test(typed);
    const hint = `${didYouMean(typed, names)}Add --list to see what it has.${mayBeRef ? ` For a branch or a tag, write #${typed} after the source.` : ''}`;
    throw new SkillkeepError(
      'not-in-source',
      `${this.#snapshot.origin.source} has no ${this.#kind} "${typed}".`,
      hint,
    );
  }

  /** The candidates that a path or a name means, to judge by paths alone. */
  #likely(typed: string): Candidate[] {
    if (typed.includes('/')) {
      const wanted = plainPath(typed.replace(/\/SKILL\.md$/, ''));
      return this.reader.candidates.filter(({ path }) => path === wanted);
    }
    const slug = slugOf(typed);
    return this.reader.candidates.filter(({ label }) => slugOf(label) === slug);
  }

  async #find(typed: string): Promise<SourceItem[]> {
    const slug = slugOf(typed);
    const labelled = await this.reader.readWhole(this.#likely(typed));
    if (typed.includes('/')) return labelled.length > 0 ? labelled : this.#findByPath(typed);
    const isNamed = (item: SourceItem): boolean => item.name === slug && item.definition !== undefined;
    // A folder and a frontmatter that agree settle it, without reading the rest.
    for (const read of [
      async (): Promise<SourceItem[]> =>
        labelled.every(({ candidate }) => isTranslation(candidate.path)) ? [] : labelled,
      (): Promise<SourceItem[]> => this.reader.items(),
    ]) {
      const matches = (await read()).filter(isNamed);
      if (matches.length > 0) return [await this.#pick(matches)];
    }
    if (labelled.length > 0) return [await this.#pick(labelled)];

    const [plugin = '', name] = typed.split(':');
    const pointer = (await this.pointers()).find((listed) => listed.name === plugin);
    const own = pointer ? undefined : (await this.#readPlugins()).own.get(plugin);
    const inPlugin = own
      ? (await this.reader.items()).filter(
          (item) => holds(own, item.candidate) && (!name || item.name === name),
        )
      : [];
    if (own && inPlugin.length > 0) return name ? this.#onePerName(inPlugin) : this.#fromPlugin(own);

    if (pointer) {
      return name ? (await this.#follow(pointer)).named(name) : (await this.#follow(pointer)).everything();
    }
    const inFolder = own ? [] : await this.#findByPath(typed);
    if (inFolder.length > 0) return inFolder;
    if (own && !name) return this.#fromPlugin(own);
    const others = (await this.#followedUnasked()).filter(({ type }) => type === 'plugin');
    if (others.length > MOST_PLUGINS_SEARCHED) return [];
    const found = (
      await Promise.all(others.map(async (other) => (await this.#follow(other)).#find(typed)))
    ).flat();
    return found.length > 0 ? [await this.#pick(found)] : [];
  }

  /** For a path at which no item is listed: a link to one, a folder of several, or else a name with a slash. */
  async #findByPath(typed: string): Promise<SourceItem[]> {
    const plain = plainPath(typed.replace(/\/SKILL\.md$/, ''));
    const asked = askedPath(this.#snapshot);
    // A path starts from the folder that the address names, or from the root as `--list` shows it.
    for (const path of new Set([posix.join(asked, plain), ...(isWithin(asked, plain) ? [plain] : [])])) {
      const real = await followLinks(this.#snapshot, path);
      if (real === undefined || this.#snapshot.isSingleFile) continue;
      const exact = this.reader.candidates.filter((candidate) => candidate.path === real);
      const found = await (exact.length > 0 ? this.reader.readWhole(exact) : this.#fromFolder(real));
      if (found.length > 0) return found;
    }
    const named = (await this.reader.items()).filter(({ definition }) => definition?.name === typed);
    return named.length > 0 ? [await this.#pick(named)] : [];
  }

  #below(folder: string): Candidate[] {
    return this.reader.candidates.filter(({ path }) => isWithin(folder, path));
  }

  /** As `everything`, for one folder. That the folder itself is in a test or a skill is no reason to pass over. */
  async #fromFolder(folder: string): Promise<SourceItem[]> {
    const items = await this.reader.readWhole([
      ...findCandidatesIn(this.#snapshot, this.#kind, folder),
      ...(await this.reader.findLinked(folder)),
    ]);
    return this.#onePerName(this.#withoutPassedOver(items));
  }

  async #fromPlugin(plugin: SourcePlugin): Promise<SourceItem[]> {
    const { own } = await this.#readPlugins();
    const items = await this.reader.items();
    const held = items.filter(({ candidate }) => holds(plugin, candidate));
    const leftOut = this.#leftOut([plugin], 'warning');
    const strays = items.filter(
      ({ candidate }) =>
        !candidate.isIncidental &&
        isWithin(plugin.folder, candidate.path) &&
        ![...own.values()].some((other) => holds(other, candidate)),
    );
    // An entry that would give Claude Code nothing at all can only mean the skills that its folder has.
    if (held.length === 0 && leftOut.length === 0 && strays.length > 0 && isFolderKind(this.#kind)) {
      return this.#onePerName(this.#withoutPassedOver(strays));
    }
    for (const { name, candidate } of strays) {
      this.#note(
        'passed-over',
        `"${name}" at ${candidate.path || '.'} is no part of the plugin "${plugin.name}", so it is installed only when named.`,
      );
    }
    if (held.length === 0) {
      const [{ message = '', hint = 'Add --list to see what the source has.' } = {}] = leftOut;
      throw new SkillkeepError(
        'not-in-source',
        `The plugin "${plugin.name}" has no ${this.#kind}s. ${message}`.trim(),
        hint,
      );
    }
    this.#fetcher.diagnostics.push(...leftOut);
    return this.#onePerName(held);
  }

  /** What these plugins hold that taking their skills leaves behind. */
  #leftOut(plugins: readonly SourcePlugin[], severity: Diagnostic['severity']): Diagnostic[] {
    if (this.#kind !== 'skill' || plugins.length === 0) return [];
    const { subagents: asked = [], plugins: whole = [] } = this.#options;
    const subagents = findCandidates(this.#snapshot, 'subagent').filter(
      ({ label, path }) => !asked.includes(label) && !asked.includes(path),
    );
    return plugins.flatMap((plugin) => {
      if (whole.includes('*') || whole.includes(plugin.name)) return [];
      const told = describeLeftOut(
        plugin,
        asked.includes('*') || asked.includes(plugin.name) ? [] : subagents,
        (words) =>
          commandIn(
            this.#fetcher.scope,
            `add ${shellWord(typedAddress(this.#options.asked ?? this.#snapshot.origin))} ${words}`,
          ),
      );
      return told ? [{ code: 'plugin-parts-left-out', severity, path: '', ...told }] : [];
    });
  }

  #withoutPassedOver(
    items: readonly SourceItem[],
    otherReason?: (candidate: Candidate) => string | undefined,
  ): SourceItem[] {
    return items.filter(({ name, candidate, definition }) => {
      const reason = reasonToPassOver(candidate.found, definition?.frontmatter) ?? otherReason?.(candidate);
      if (reason)
        this.#note(
          'passed-over',
          `"${name}" at ${candidate.path} is installed only when named, as ${reason}.`,
        );
      return !reason;
    });
  }

  /** A source with skills of its own is not taken to mean other people's as well. */
  async #followedUnasked(): Promise<readonly Pointer[]> {
    return this.reader.candidates.length > 0 ? [] : this.pointers();
  }

  async #follow(pointer: Pointer): Promise<SourceIndex> {
    return new SourceIndex(await this.#fetcher.open(pointer.locator), this.#kind, this.#fetcher, {
      asked: this.#snapshot.origin,
      ...this.#options,
      pointer,
    });
  }

  async #fromPointer(pointer: Pointer): Promise<SourceItem[]> {
    try {
      return await (await this.#follow(pointer)).everything();
    } catch (error) {
      // That one of a marketplace's plugins has none of this kind is no failure.
      if (hasCode(error, 'not-in-source')) this.#note('passed-over', messageOf(error));
      else this.#fetcher.report(error, pointer.name);
      return [];
    }
  }

  async #onePerName(items: readonly SourceItem[]): Promise<SourceItem[]> {
    const groups = groupBy(items, ({ name }) => name);
    const hasRivals = [...groups.values()].some((group) => group.length > 1);
    // Ties are settled by content, one name after another.
    if (hasRivals)
      await Promise.all(
        items.map(({ snapshot, kind, candidate }) => fetchAhead(snapshot, kind, [candidate.path])),
      );
    const picked: SourceItem[] = [];
    for (const group of groups.values()) {
      await this.#pick(group).then(
        (item) => picked.push(item),
        (error: unknown) => this.#fetcher.report(error, ''),
      );
    }
    return picked;
  }

  async #pick(items: readonly SourceItem[]): Promise<SourceItem> {
    const { item, note } = await pickNamesake(items, () => this.#options.readClients?.() ?? []);
    if (note) this.#fetcher.diagnostics.push(note);
    return item;
  }

  #readPlugins(): Promise<Plugins> {
    this.#plugins ??= readPlugins(this.#snapshot, this.#fetcher, this.#options.pointer);
    return this.#plugins;
  }

  #note(code: string, message: string): void {
    this.#fetcher.diagnostics.push({ code, severity: 'info', message, path: '' });
  }
}
