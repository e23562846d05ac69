import type { ItemKind } from '../../items/kinds.js';
import type { Widening } from '../../review/widening.js';
import type { Failure } from '../errors.js';
import type { InProject } from '../recursive.js';

/** What a row of a result is about: an item, or a base by its text in `extends`. */
export interface RowSubject {
  readonly kind: ItemKind | 'base';
  readonly name: string;
}

/** What `install` or `update` does to a base, or to an item that it brings. */
export interface BaseRow extends RowSubject, InProject {
  /** `held`: nothing was done, because another row needs review and bases change as a whole. */
  readonly status: 'installed' | 'updated' | 'removed' | 'unchanged' | 'needs-review' | 'held' | 'error';
  /** For an item, the base that brings it. */
  readonly base?: string;
  readonly message?: string;
  readonly widened?: readonly Widening[];
  /** The project had no version of it, so `widened` is all that it asks for. */
  readonly isNew?: boolean;
  readonly diff?: string;
  readonly error?: Failure;
}

export type WaitingBaseRow = BaseRow & Required<Pick<BaseRow, 'widened' | 'diff'>>;
