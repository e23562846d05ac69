import { fileOf, type Tree } from '../../disk/tree.js';
import { canonicalJson } from '../../format/json.js';
import { allBases, baseNamed, type LockedBase, type LockedBases } from '../../project/locked-bases.js';
import { SETTINGS_NAME } from '../../project/places.js';
import type { Widening } from '../../review/widening.js';
import { diffTrees } from '../patches/format.js';
import { loosenedRules, newPublishers } from './loosened-rules.js';

/** What became of one entry of `extends`, apart from its items. */
export interface BaseChange {
  readonly name: string;
  readonly before?: LockedBase;
  readonly after?: LockedBase;
  /** The rules that are loosened. */
  readonly widened: readonly Widening[];
  /** Of its rules, and those of its own bases. */
  readonly diff: string;
}

/** A row for each base that differs, for `install`, `update` and `diff --base` alike. */
export function compareBases(old: LockedBases = {}, next: LockedBases = {}): BaseChange[] {
  return Object.keys({ ...old, ...next }).flatMap((name) => {
    const [before, after] = [baseNamed(old, name), baseNamed(next, name)];
    if (canonicalJson(before) === canonicalJson(after)) return [];
    const widened = [
      ...(before ? loosenedRules({ [name]: before }, next, old) : []),
      ...(after ? newPublishers(after, old) : []),
    ];
    return { name, before, after, widened, diff: diffTrees(rulesAsFiles(before), rulesAsFiles(after)) };
  });
}

function rulesAsFiles(base: LockedBase | undefined): Tree {
  if (!base) return [];
  const inner = allBases(base.bases).map(({ name, rules }) => [name, rules]);
  const shown = { ...base.rules, extends: inner.length > 0 ? Object.fromEntries(inner) : undefined };
  return [fileOf(SETTINGS_NAME, `${JSON.stringify(shown, null, 2)}\n`)];
}
