import pLimit from 'p-limit';
import { type Diagnostic, diagnosticFromError } from '../core/diagnostic.js';
import { hasCode, SkillkeepError } from '../core/errors.js';
import { type EffectiveSettings, readEffectiveSettings } from '../project/effective-settings.js';
import type { Origin } from '../project/lock-entry.js';
import type { Places } from '../project/places.js';
import type { Scope } from '../project/scope.js';
import { checkAllowed } from './allowed.js';
import { Scratch } from './scratch.js';
import type { Locator, NetworkOptions, Snapshot, Source, SourceContext } from './source.js';

const git = (): Promise<{ source: Source }> => import('./git/git.js');
const local = (): Promise<{ source: Source }> => import('./local.js');

const SOURCES = new Map<string, () => Promise<{ source: Source }>>([
  ['git', git],
  ['github', git],
  ['official', git],
  ['local', local],
  ['link', local],
  ['bundled', local],
  ['url', () => import('./download.js')],
  ['well-known', () => import('./well-known.js')],
  ['npm', () => import('./npm.js')],
]);

const MOST_TRANSFERS_AT_ONCE = 8;

/** One run's access to sources: each is fetched once, several at a time, and only if settings allow it. */
export class Fetcher implements SourceContext {
  readonly places: Places;
  readonly scope: Scope;
  readonly scratch: Scratch;
  readonly diagnostics: Diagnostic[] = [];
  readonly fetch?: typeof fetch;
  readonly signal?: AbortSignal;
  readonly onProgress?: (activity: string) => void;
  readonly inTurn: SourceContext['inTurn'] = pLimit(MOST_TRANSFERS_AT_ONCE);
  readonly #done = new Map<string, Promise<unknown>>();
  #settings: EffectiveSettings | undefined;

  constructor(places: Places, scope: Scope, { fetch, signal, onProgress }: NetworkOptions) {
    this.places = places;
    this.scope = scope;
    this.scratch = new Scratch(places.cacheDir);
    this.fetch = fetch;
    this.signal = signal;
    this.onProgress = onProgress;
  }

  /** Forgets what sources and settings have said, since another process may have acted on newer answers. */
  startOver(): void {
    this.#done.clear();
    this.#settings = undefined;
  }

  /** For a change that alters which settings hold. */
  judgeBy(settings: EffectiveSettings): void {
    this.#settings = settings;
  }

  once<Value>(key: string, work: () => Promise<Value>): Promise<Value> {
    if (!this.#done.has(key)) this.#done.set(key, work());
    return this.#done.get(key) as Promise<Value>;
  }

  /** Records a failure that does not stop the rest of the work. An abort does stop it. */
  report(error: unknown, path: string): void {
    this.signal?.throwIfAborted();
    this.diagnostics.push(diagnosticFromError(error, path));
  }

  checkAllowed(origin: Origin): void {
    this.#settings ??= readEffectiveSettings(this.places, { global: this.scope.name === 'user' });
    checkAllowed(origin, this.scope.root, this.#settings);
  }

  async open(locator: Locator): Promise<Snapshot> {
    if (locator.source_type === 'any-url') return this.#openAnyUrl(locator);
    return (await this.#sourceOf(locator)).open(locator, this);
  }

  /** The locator for the newest version: pinned, if the source can tell without a download. */
  async newest({ commit, digest, version, url, ...unpinned }: Locator): Promise<Locator> {
    return (await this.#sourceOf(unpinned)).peek?.(unpinned, this) ?? unpinned;
  }

  /** Tries each kind that the URL could be. If none fits, the likeliest kind's failure is the one to report. */
  async #openAnyUrl(locator: Locator): Promise<Snapshot> {
    const isSite = new URL(locator.source).pathname === '/';
    const failures: unknown[] = [];
    for (const source_type of ['well-known', 'git', ...(isSite ? [] : ['url'])]) {
      try {
        return await this.open({ ...locator, source_type });
      } catch (error) {
        const isOtherKind = hasCode(error, 'no-index', 'unauthorized', 'source-unreachable', 'git-missing');
        if (!isOtherKind && source_type !== 'url') throw error;
        this.signal?.throwIfAborted();
        failures.push(error);
      }
    }
    throw failures[isSite ? 0 : 1];
  }

  async #sourceOf(locator: Locator): Promise<Source> {
    const load = SOURCES.get(locator.source_type);
    if (!load) {
      const message = `"${locator.source_type}" is not a kind of source that this skillkeep knows.`;
      throw new SkillkeepError('invalid-source', message, 'Update skillkeep.');
    }
    this.checkAllowed(locator);
    this.signal?.throwIfAborted();
    return (await load()).source;
  }
}
