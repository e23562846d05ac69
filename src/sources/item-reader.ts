import { byName } from '../core/order.js';
import { type ItemKind, isFolderKind } from '../items/kinds.js';
import { askedPath, type Candidate, findCandidates, findLinkedSkills } from './candidates.js';
import type { Fetcher } from './fetcher.js';
import { fetchAhead } from './item-files.js';
import { listedManifests } from './plugins.js';
import type { Snapshot } from './source.js';
import { readSourceItem, type SourceItem } from './source-item.js';
import { listedGitmodules, reportSubmodules } from './submodules.js';

/** Reads one snapshot's items of one kind: each once, and in as few transfers as it can. */
export class ItemReader {
  readonly candidates: readonly Candidate[];
  readonly #snapshot: Snapshot;
  readonly #kind: ItemKind;
  readonly #fetcher: Fetcher;
  readonly #items = new Map<Candidate, Promise<SourceItem>>();
  #linked: Promise<Candidate[]> | undefined;

  constructor(snapshot: Snapshot, kind: ItemKind, fetcher: Fetcher) {
    this.candidates = findCandidates(snapshot, kind);
    this.#snapshot = snapshot;
    this.#kind = kind;
    this.#fetcher = fetcher;
  }

  /** Everything in the snapshot itself, loadable or not. */
  async items(): Promise<SourceItem[]> {
    this.#linked ??= this.findLinked(askedPath(this.#snapshot));
    const [linked] = await Promise.all([this.#linked, this.fetchDefinitions()]);
    const items = await this.#read([...this.candidates, ...linked]);
    // Any Markdown file might be an item of one file, so one without frontmatter is no fault.
    return items
      .filter(({ diagnostics }) => isFolderKind(this.#kind) || diagnostics[0]?.code !== 'missing-frontmatter')
      .sort(byName);
  }

  /** Says which submodules were not searched, and how to add them. */
  async reportSubmodules(): Promise<void> {
    if (!isFolderKind(this.#kind)) return;
    const { source, commit, path } = this.#snapshot.origin;
    await this.#fetcher.once(`submodules ${source} ${commit} ${path}`, async () => {
      this.#fetcher.diagnostics.push(...(await reportSubmodules(this.#snapshot)));
    });
  }

  async findLinked(folder: string): Promise<Candidate[]> {
    return this.#kind === 'skill' ? findLinkedSkills(this.#snapshot, folder) : [];
  }

  fetchWhole(candidates: readonly Candidate[]): Promise<void> {
    return fetchAhead(
      this.#snapshot,
      this.#kind,
      [...new Set(candidates)].map(({ path }) => path),
    );
  }

  /** With the manifests, since whoever lists the items asks for the plugins next. */
  fetchDefinitions(): Promise<void> {
    const files = [
      ...this.candidates.map(({ file }) => file),
      ...listedManifests(this.#snapshot),
      ...listedGitmodules(this.#snapshot),
    ];
    const linked = this.candidates.filter(({ file }) => file.kind === 'link').map(({ path }) => path);
    return fetchAhead(this.#snapshot, this.#kind, linked, files);
  }

  /** For items that are likely to be installed: their other files come in the same transfer as their definitions. */
  async readWhole(candidates: readonly Candidate[]): Promise<SourceItem[]> {
    await this.fetchWhole(candidates);
    return this.#read(candidates);
  }

  #read(candidates: readonly Candidate[]): Promise<SourceItem[]> {
    return Promise.all(
      candidates.map((candidate) => {
        const item = this.#items.get(candidate) ?? readSourceItem(this.#snapshot, this.#kind, candidate);
        this.#items.set(candidate, item);
        return item;
      }),
    );
  }
}
