// What a reference means in the item's source, going by the source's paths alone, so that nothing is fetched.

import { posix } from 'node:path';
import { groupBy } from '../../core/lists.js';
import { type ItemKind, isFolderKind } from '../../items/kinds.js';
import { foldersAround, splitPath } from '../../items/listing.js';
import { type Candidate, findCandidates } from '../../sources/candidates.js';
import { listedAt } from '../../sources/item-files.js';
import type { ListedFile, Snapshot } from '../../sources/source.js';
import type { SourceItem } from '../../sources/source-item.js';
import type { NameReference, PathReference, Reference } from './references.js';

/** `plugin` is a plugin that another depends on, or the root variable of a skill's own, and `file` a file or folder that belongs to no item. */
export const NEED_KINDS = ['skill', 'subagent', 'command', 'plugin', 'file'] as const;

export interface Target {
  readonly kind: (typeof NEED_KINDS)[number];
  /** Within the source. Empty for its root, and for what the source does not hold. */
  readonly path: string;
}

interface Skills {
  readonly paths: ReadonlySet<string>;
  readonly byLabel: ReadonlyMap<string, readonly Candidate[]>;
}

const FOLDERS = { subagent: 'agents', command: 'commands' } as const;
const skillsOfSource = new WeakMap<readonly ListedFile[], Skills>();

/** All of a snapshot, whichever part of it was asked for. */
export function wholeSnapshot(snapshot: Snapshot): Snapshot {
  return snapshot.origin.path ? { ...snapshot, origin: { ...snapshot.origin, path: undefined } } : snapshot;
}

/** What lies around one item in its source. */
export class Surroundings {
  readonly #snapshot: Snapshot;
  readonly #kind: ItemKind;
  readonly #name: string;
  readonly #path: string;
  /** The folders around the item, nearest first. */
  readonly #folders: string[];

  constructor({ snapshot, kind, name, candidate }: SourceItem) {
    this.#snapshot = snapshot;
    this.#kind = kind;
    this.#name = name;
    this.#path = candidate.path;
    this.#folders = foldersAround(candidate.path);
  }

  /** Undefined if it means nothing in the source, or a part of the item itself. */
  find(reference: Reference): Target | undefined {
    return 'path' in reference ? this.#findPath(reference) : this.#findName(reference);
  }

  #findPath({ form, path, isLink, inner }: PathReference): Target | undefined {
    if (form === 'plugin') return this.#findPluginRoot(path);
    if (form === 'installed') {
      const [name = '', ...rest] = path.split('/');
      if (name === this.#name) return undefined;
      if (name !== this.#snapshot.rootName) return this.#findSkill(name);
      if (!this.#path || !rest[0]) return undefined;
      if (this.#has(rest.join('/'))) return { kind: 'file', path: rest.join('/') };
      const namesake = this.#findSkill(name);
      return namesake?.path ? namesake : undefined;
    }
    if (form === 'rooted') {
      if (this.#has(posix.join(this.#path, path))) return undefined;
      const folder = this.#folders.find((each) => this.#has(posix.join(each, path)));
      return folder === undefined ? undefined : this.#ownerOf(posix.join(folder, path));
    }
    if (inner !== undefined && this.#has(posix.join(this.#path, inner))) return undefined;
    // A source that is only the item cannot show what lies around it.
    if (this.#path === '') return isLink && inner === undefined ? { kind: 'file', path: '' } : undefined;
    const place = posix.join(isFolderKind(this.#kind) ? this.#path : splitPath(this.#path)[0], path);
    return this.#has(place) ? this.#ownerOf(place) : undefined;
  }

  /** A guide to writing plugins shows the variable with paths that its own plugin lacks, or that every plugin has. */
  #findPluginRoot(path: string): Target | undefined {
    if (
      !/^\/(?!(?:skills|agents|commands|hooks)\/?$)./.test(path) ||
      this.#has(posix.join(this.#path, '.claude-plugin'))
    )
      return undefined;
    if (this.#path === '') return { kind: 'plugin', path: '' };
    const root = this.#folders.find((folder) => this.#has(posix.join(folder, `.${path}`)));
    return root === undefined ? undefined : { kind: 'plugin', path: root };
  }

  #ownerOf(place: string): Target | undefined {
    const path = place.replace(/\/$/, '');
    const around = [path, ...foldersAround(path)];
    if (around.includes(this.#path) || this.#folders.includes(path)) return undefined;
    const skill = around.find((folder) => folder !== '' && this.#skills.paths.has(folder));
    return skill === undefined ? { kind: 'file', path } : { kind: 'skill', path: skill };
  }

  #findName({ form, name, plugin, kind, text, among }: NameReference): Target | undefined {
    // A list such as `[torch, vllm]` names packages, although the source has a skill about one of them.
    if (among?.some((each) => !this.#skills.byLabel.has(each) && !this.#findFile('subagent', each)))
      return undefined;
    if (name === this.#name && (kind ?? this.#kind) === this.#kind) return undefined;
    if (kind === 'subagent') return this.#findFile(kind, name, plugin);
    const found =
      this.#findSkill(name, plugin) ??
      (form === 'declared' ? undefined : this.#findFile('command', name, plugin)) ??
      (kind || text.startsWith('/') ? undefined : this.#findFile('subagent', name, plugin));
    return found ?? (form === 'declared' && kind ? { kind, path: '' } : undefined);
  }

  /** Among skills of one name: the named plugin's, and then the nearest. */
  #findSkill(name: string, plugin?: string): Target | undefined {
    const all = this.#skills.byLabel.get(name) ?? [];
    const inPlugin = all.filter(({ path }) => plugin && `/${path}`.includes(`/${plugin}/`));
    for (const folder of this.#folders) {
      const near = (inPlugin.length > 0 ? inPlugin : all).find(
        ({ path }) => !folder || path.startsWith(`${folder}/`),
      );
      if (near) return near.path === this.#path ? undefined : { kind: 'skill', path: near.path };
    }
    return undefined;
  }

  #findFile(kind: keyof typeof FOLDERS, name: string, plugin?: string): Target | undefined {
    const roots = [
      ...(plugin ? this.#folders.map((folder) => posix.join(folder, plugin)) : []),
      ...this.#folders,
    ];
    const path = roots
      .flatMap((root) => ['.md', '.agent.md'].map((ending) => posix.join(root, FOLDERS[kind], name + ending)))
      .find((each) => this.#has(each));
    return path === undefined || path === this.#path ? undefined : { kind, path };
  }

  #has(path: string): boolean {
    return listedAt(this.#snapshot, path.replace(/\/$/, '')).length > 0;
  }

  get #skills(): Skills {
    let skills = skillsOfSource.get(this.#snapshot.files);
    if (!skills) {
      const candidates = findCandidates(wholeSnapshot(this.#snapshot), 'skill');
      const byLabel = groupBy(candidates, ({ label }) => label);
      skills = { paths: new Set(candidates.map(({ path }) => path)), byLabel };
      skillsOfSource.set(this.#snapshot.files, skills);
    }
    return skills;
  }
}
