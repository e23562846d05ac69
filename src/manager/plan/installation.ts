import type { Tree } from '../../disk/tree.js';
import type { Item, LockEntry } from '../../project/lockfile.js';
import type { Standing } from '../checkout/inspect.js';

/** How one skill or subagent is to be. */
export interface Installation {
  readonly item: Item;
  /** Absent for a hand-written skill, which is only moved. */
  readonly entry: LockEntry | undefined;
  readonly standing: Standing;
  /** The files to install. Without them, the copy that is there is kept as it is. */
  readonly tree?: Tree;
  /** What to do about something of the user's at a path that is needed. */
  readonly whenTaken: 'refuse' | 'leave' | 'replace';
  /** Throw if a client cannot keep a subagent's restrictions. Otherwise that client goes without it. */
  readonly needsEveryClient?: boolean;
  /** Default: as the settings say. */
  readonly isDisabled?: boolean;
}
