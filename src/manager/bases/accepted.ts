import { hasCode } from '../../core/errors.js';
import { parseTypedName } from '../../items/names.js';
import type { LockedBases } from '../../project/locked-bases.js';
import { findAccepted } from '../consent/accept.js';
import { lockedAcceptables } from '../installed/by-source.js';
import type { InstalledScope } from '../installed/installed-scope.js';

export function baseNames(...lists: readonly (LockedBases | undefined)[]): string[] {
  return [...new Set(lists.flatMap((bases) => Object.keys(bases ?? {})))];
}

/** The qualified names of the locked items that a word of `--accept` means, if any. */
export function findItemsNamed(typed: string, installed: InstalledScope): string[] {
  const items = lockedAcceptables(installed);
  const { kind, name } = parseTypedName(typed);
  const named = items.find((item) => item.name === name && (kind ?? item.kind) === item.kind);
  try {
    return [...findAccepted([typed], items, installed.layout, () => named)];
  } catch (error) {
    if (hasCode(error, 'not-installed')) return [];
    throw error;
  }
}
