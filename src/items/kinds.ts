import type { ClientId } from '../clients/names.js';
import { SKILL_FOLDERS, searchedSkillFolders } from '../clients/skill-folders.js';
import { hasSubagents, SUBAGENT_FOLDERS, subagentFileEnding } from '../clients/subagent-folders.js';

/** What differs by kind is in `KINDS`, or in another `Record<ItemKind, …>`, so the compiler finds each place. */
export const ITEM_KINDS = ['skill', 'subagent', 'plugin'] as const;

export type ItemKind = (typeof ITEM_KINDS)[number];

/** What an address means when nothing says otherwise. */
export const DEFAULT_KIND: ItemKind = 'skill';

/** A skill, a subagent or a plugin, by the name that it is installed under. */
export interface Item {
  readonly kind: ItemKind;
  readonly name: string;
}

interface KindTraits {
  /** Its section of the lockfile. */
  readonly section: string;
  /** The first version of the lockfile with that section. An older skillkeep then refuses to write, and drops nothing. */
  readonly lockfileVersion: number;
  readonly shape: 'folder' | 'file';
  /** What follows its name on disk. */
  readonly extension: string;
  /** Where it is kept, below `.agents`. */
  readonly folders: { readonly enabled: string; readonly disabled: string; readonly patches: string };
  /** Whether settings and messages call it `<kind>:<name>`, to tell it from a skill of that name. */
  readonly isPrefixed: boolean;
  /** Where a client looks for it: below the project's root, and below the user's home. */
  clientFolders(client: ClientId): readonly [project?: string, user?: string];
  /** Further folders of a scope from which some client loads it. */
  searchedFolders(scope: 'project' | 'user'): readonly string[];
  /** What follows its name in that client's folder. */
  clientExtension(client: ClientId): string;
}

export const KINDS = {
  skill: {
    section: 'entries',
    lockfileVersion: 1,
    shape: 'folder',
    extension: '',
    folders: { enabled: 'skills', disabled: 'disabled', patches: 'patches' },
    isPrefixed: false,
    clientFolders: (client) => SKILL_FOLDERS[client],
    searchedFolders: searchedSkillFolders,
    clientExtension: () => '',
  },
  subagent: {
    section: 'subagents',
    lockfileVersion: 1,
    shape: 'file',
    extension: '.md',
    folders: { enabled: 'agents', disabled: 'disabled', patches: 'patches/agents' },
    isPrefixed: true,
    clientFolders: (client) => (hasSubagents(client) ? SUBAGENT_FOLDERS[client] : []),
    searchedFolders: () => [],
    clientExtension: (client) => (hasSubagents(client) ? subagentFileEnding(client) : '.md'),
  },
  plugin: {
    section: 'plugins',
    lockfileVersion: 2,
    shape: 'folder',
    extension: '',
    folders: { enabled: 'plugins', disabled: 'disabled-plugins', patches: 'patches/plugins' },
    isPrefixed: true,
    // No client has a folder for them. Each is given a plugin in its own way, by its writer in `plugins/`.
    clientFolders: () => [],
    searchedFolders: () => [],
    clientExtension: () => '',
  },
} as const satisfies Record<ItemKind, KindTraits>;

/** An item that is one file is hashed and patched as a tree with this one path, whatever its source calls it. */
export const SINGLE_FILE = 'agent.md';

export function isFolderKind(kind: ItemKind): boolean {
  return KINDS[kind].shape === 'folder';
}

/** A value for each kind. */
export function byKind<Value>(make: (kind: ItemKind) => Value): Record<ItemKind, Value> {
  return Object.fromEntries(ITEM_KINDS.map((kind) => [kind, make(kind)])) as Record<ItemKind, Value>;
}
