import type { LockEntry, Origin } from '../../../project/lock-entry.js';
import type { Footprint } from '../../../review/footprint.js';
import type { Widening } from '../../../review/widening.js';
import type { RowSubject } from '../../bases/base-row.js';
import type { DiffStat } from '../../consent/diff-stat.js';
import type { Failure } from '../../errors.js';

/** What became of one item or base of the lockfile. */
export interface LockChange extends RowSubject {
  /** `repointed`: it has another source. `patched`: only its patch differs. */
  readonly status: 'added' | 'removed' | 'repointed' | 'updated' | 'patched' | 'error';
  /** Also true for an item that could not be reviewed. */
  readonly needsConsent: boolean;
  /** What its files newly ask for. */
  readonly widened: readonly Widening[];
  /** What else needs consent, from its entry. */
  readonly reasons: readonly string[];
  readonly oldLock?: LockEntry;
  readonly newLock?: LockEntry;
  /** For a base, which has no entry. */
  readonly oldPin?: Origin;
  readonly newPin?: Origin;
  readonly oldFootprint?: Footprint;
  readonly newFootprint?: Footprint;
  readonly stat?: DiffStat;
  readonly compareUrl?: string;
  readonly diff: string;
  readonly error?: Failure;
}
