import { groupBy } from '../../core/lists.js';
import { canonicalJson } from '../../format/json.js';
import { parseRule } from '../../format/rules.js';
import { findBringer } from '../../project/inherited-settings.js';
import { allBases, type BaseRules, type LockedBase, type LockedBases } from '../../project/locked-bases.js';
import { parseLimits } from '../../project/settings.js';
import type { Widening } from '../../review/widening.js';

/**
 * What `before` ruled out and `after` may let pass. Rules are compared by their text, so a rewritten one counts as
 * dropped. One that has only moved to another base does not. `earlier` are all the bases that held with `before`.
 */
export function loosenedRules(before: LockedBases, after: LockedBases, earlier: LockedBases): Widening[] {
  const [old, next] = [allBases(before), allBases(after)];
  const nextRules = next.map(({ rules }) => rules);
  const stillDisabled = nextRules.flatMap(({ disabled = [] }) => disabled);
  const loosened = old.flatMap((base) => [
    ...loosenedPolicy(base.rules, nextRules),
    ...loosenedRestrict(base.rules, nextRules),
    ...loosenedSources(base.rules, nextRules),
    ...loosenedSignatures(base, next),
    // An entry that goes together with its item turns nothing on.
    ...(base.rules.disabled ?? [])
      .filter((entry) => !stillDisabled.includes(entry))
      .filter((entry) => findBringer(entry, next) || !findBringer(entry, allBases(earlier)))
      .map((entry) => `${entry} is no longer disabled`),
  ]);
  return [...new Set(loosened)].map((item) => ({ kind: 'restrictions', item }));
}

/** A base's publishers also meet the project's own `requireSignatures`. */
export function newPublishers(base: LockedBase, earlier: LockedBases): Widening[] {
  const known = allBases(earlier).flatMap(keysOf);
  return [base, ...allBases(base.bases)]
    .flatMap(({ rules }) => Object.entries(rules.publishers ?? {}))
    .filter(([, key]) => !known.includes(key))
    .map(([name]) => ({ kind: 'restrictions', item: `publishers has a new key for ${name}` }));
}

interface CarvedRule {
  readonly text: string;
  /** The `!` rules that follow it in its list, and may be about the same calls. */
  readonly exceptions: readonly string[];
}

function carvedRules(list: readonly string[] = []): CarvedRule[] {
  const isException = (text: string): boolean => /^!\S/.test(parseRule(text).specifier?.trim() ?? '');
  const hasPath = (text: string): boolean => /^(?!Bash|PowerShell|WebFetch).*\(/.test(text);
  const rules: CarvedRule[] = [];
  let following: readonly string[] = [];
  for (const text of list.toReversed()) {
    if (isException(text)) following = [text, ...following];
    else rules.push({ text, exceptions: hasPath(text) ? following : [] });
  }
  return rules.reverse();
}

function loosenedPolicy({ policy }: BaseRules, next: readonly BaseRules[]): string[] {
  const rulesOf = (side: 'ask' | 'deny'): CarvedRule[] =>
    next.flatMap((each) => carvedRules(each.policy?.[side]));
  const byText = (rules: CarvedRule[]): Map<string, CarvedRule[]> => groupBy(rules, ({ text }) => text);
  const holding = { deny: byText(rulesOf('deny')), ask: byText([...rulesOf('ask'), ...rulesOf('deny')]) };
  return (['deny', 'ask'] as const).flatMap((side) =>
    carvedRules(policy?.[side]).flatMap(({ text, exceptions }) => {
      const gains = (holding[side].get(text) ?? []).map((rule) => without(rule.exceptions, exceptions));
      if (gains.some((gained) => gained.length === 0)) return [];
      if (gains[0]) return `${side} ${text} gets the exception ${gains[0].join(', ')}`;
      return `${side} ${text} ${holding.ask.has(text) ? 'becomes an ask' : 'is dropped'}`;
    }),
  );
}

function loosenedRestrict({ restrict = {} }: BaseRules, next: readonly BaseRules[]): string[] {
  const entries = groupBy(
    next.flatMap((each) => Object.entries(each.restrict ?? {})),
    ([name]) => name,
  );
  return Object.entries(restrict).flatMap(([name, written]) => {
    const { tools, disallowedTools = [], permissions } = parseLimits(written);
    const now = (entries.get(name) ?? []).map(([, limits]) => parseLimits(limits));
    const holds = {
      tools: !tools || now.some((each) => each.tools && without(each.tools, tools).length === 0),
      'disallowed-tools':
        now.some((each) => keepsRules(disallowedTools, each.disallowedTools)) || disallowedTools.length === 0,
      permissions:
        !permissions || now.some((each) => canonicalJson(each.permissions) === canonicalJson(permissions)),
    };
    return Object.entries(holds).flatMap(([key, isHeld]) =>
      isHeld ? [] : `restrict.${name}.${key} may allow more`,
    );
  });
}

function keepsRules(old: readonly string[], next: readonly string[] | undefined): boolean {
  return loosenedPolicy({ policy: { deny: old } }, [{ policy: { deny: next } }]).length === 0;
}

function loosenedSources({ allowedSources: old }: BaseRules, next: readonly BaseRules[]): string[] {
  if (!old) return [];
  const [least] = next
    .flatMap(({ allowedSources }) => (allowedSources ? [without(allowedSources, old)] : []))
    .sort((a, b) => a.length - b.length);
  return least?.map((pattern) => `allowedSources gains ${pattern}`) ?? ['allowedSources is dropped'];
}

function loosenedSignatures(old: LockedBase, next: readonly LockedBase[]): string[] {
  if (!old.rules.requireSignatures) return [];
  const requiring = next.filter(({ rules }) => rules.requireSignatures);
  if (requiring.some((base) => without(keysOf(base), keysOf(old)).length === 0)) return [];
  return [`requireSignatures ${requiring.length > 0 ? 'is met by further keys' : 'is dropped'}`];
}

function keysOf(base: LockedBase): string[] {
  return [base, ...allBases(base.bases)].flatMap(({ rules }) => Object.values(rules.publishers ?? {}));
}

function without(list: readonly string[], unwanted: readonly string[]): string[] {
  return list.filter((each) => !unwanted.includes(each));
}
