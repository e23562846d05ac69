import { join } from 'node:path';
import type { Diagnostic } from '../../core/diagnostic.js';
import type { Tree } from '../../disk/tree.js';
import type { Item } from '../../items/kinds.js';
import type { EntryEdit } from '../../plugins/settings-file.js';
import type { InstallRecord } from '../../project/install-state.js';
import type { LockEntry } from '../../project/lock-entry.js';
import type { LockedBases } from '../../project/locked-bases.js';
import type { Settings } from '../../project/settings.js';
import type { WholeSource } from '../../project/whole-source.js';
import type { Content, Counted, Leftovers } from '../apply/steps.js';
import type { InstalledScope } from '../installed/installed-scope.js';
import type { Layout } from '../installed/layout.js';
import type { LinkKind } from '../installed/links.js';
import type { InstallStatus } from '../installed/status.js';

/** A plan holds only while this path has this fingerprint. */
export interface Premise extends Counted {
  readonly path: string;
  readonly fingerprint: string;
}

/** One thing that a command wants done. Actions are plain data, and `makePlan` turns them into steps. */
export type PlanAction =
  /** What is to be at a path that the layout gave or, without content, that nothing is. */
  | {
      readonly type: 'put';
      readonly path: string;
      readonly content?: Content;
      readonly leftovers?: Leftovers;
    }
  /** A folder to delete if the change leaves it empty. `undo` makes it again for what it brings back. */
  | { readonly type: 'prune'; readonly path: string }
  /** A text file, or its removal. A link to it is followed, and its permissions are kept. */
  | {
      readonly type: 'write';
      readonly path: string;
      readonly text: string | undefined;
      /** It is in the user's own folders, whichever scope the change is in. */
      readonly isUsers?: boolean;
    }
  /** Lines that one of git's rule files must have, and lines that it must not. */
  | {
      readonly type: 'add-lines';
      readonly path: string;
      readonly lines: readonly string[];
      readonly without?: readonly string[];
    }
  /** A value in the scope's skillkeep.json. Undefined removes it. */
  | { readonly type: 'set'; readonly key: readonly [keyof Settings, ...string[]]; readonly value: unknown }
  /** A plugin's entry in a client's settings. */
  | { readonly type: 'set-entry'; readonly edit: EntryEdit }
  | { readonly type: 'lock'; readonly item: Item; readonly entry: LockEntry | undefined }
  | { readonly type: 'lock-bases'; readonly bases: LockedBases }
  | { readonly type: 'lock-source'; readonly whole: WholeSource }
  /** A source has renamed the item that it called so, which is therefore not left out. */
  | { readonly type: 'forget-name'; readonly item: Item }
  | { readonly type: 'record'; readonly item: Item; readonly record: InstallRecord | undefined }
  /** Write the lockfile even if no entry changes. */
  | { readonly type: 'rewrite-lockfile' }
  | { readonly type: 'cache'; readonly hash: string; readonly tree: Tree }
  | { readonly type: 'rely'; readonly premise: Premise }
  /** The change displaces something that exists nowhere else, so the history keeps it for good. */
  | { readonly type: 'displace-user-work' }
  | { readonly type: 'notify'; readonly diagnostic: Diagnostic };

export const DISPLACES_USER_WORK: PlanAction = { type: 'displace-user-work' };

export function notify(...diagnostics: readonly Diagnostic[]): PlanAction[] {
  return diagnostics.map((diagnostic) => ({ type: 'notify', diagnostic }));
}

/** Stops git from converting the line ends of what is in a folder, which would change its hash. */
export function keepExactBytes({ scope }: Layout, folder: string): PlanAction[] {
  const lines = ['# skillkeep locks these exact bytes.', '* -text -filter -ident -working-tree-encoding'];
  return scope.name === 'user' ? [] : [{ type: 'add-lines', path: join(folder, '.gitattributes'), lines }];
}

/** What to do about something of the user's at a path that is needed. */
type WhenTaken = 'refuse' | 'leave' | 'replace';

/** How one item is to be. */
export interface Installation {
  readonly item: Item;
  /** Absent for a hand-written item. */
  readonly entry: LockEntry | undefined;
  /** How the copy on disk stands now. */
  readonly status: InstallStatus;
  /** The files to install. Without them, the copy that is there is kept as it is. */
  readonly tree?: Tree;
  readonly whenTaken: WhenTaken;
  /** Throw if a client cannot keep a subagent's restrictions. Otherwise that client goes without it. */
  readonly needsEveryClient?: boolean;
  /** The copy stays, but its edits are being recorded, which settles which of its files are private. */
  readonly isPatched?: boolean;
  /** Default: as the settings say. */
  readonly isDisabled?: boolean;
}

/** What a command plans from. */
export interface PlanContext {
  readonly installed: InstalledScope;
  /** The best kind that has not failed to be made here. With none, clients get copies. */
  readonly linkKind: LinkKind;
}

/** For something of the user's that `force` replaces along the way. */
export function noteReplaced(layout: Layout, path: string): PlanAction[] {
  const [message, hint] = [
    'This change replaces it, although it is yours or edited.',
    `${layout.command('undo')} brings it back.`,
  ];
  return [DISPLACES_USER_WORK, ...notify({ code: 'replaced', severity: 'warning', message, path, hint })];
}
