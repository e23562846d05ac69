import type { Permissions } from '../format/permission-lists.js';
import { parseRule } from '../format/rules.js';
import type { Limits } from './footprint.js';
import type { Widening } from './widening.js';

/** What `next` allows beyond `old`, each with the frontmatter key that says so. */
export function loosenedLimits(old: Limits, next: Limits): (Widening & { readonly key: string })[] {
  const under = (
    key: string,
    kind: Widening['kind'],
    items: readonly string[],
  ): (Widening & { key: string })[] => items.map((item) => ({ kind, item, key }));
  const granted = uncovered(old.allowedTools ?? [], next.allowedTools ?? []);
  return [
    ...under('allowed-tools', 'tools', granted),
    ...under('tools', 'tools', old.tools ? missingFrom(granted, uncovered(old.tools, next.tools ?? [])) : []),
    ...under('tools', 'restrictions', old.tools && !next.tools ? ['tools is dropped'] : []),
    ...under(
      'allowed-tools',
      'restrictions',
      old.allowedTools && !next.allowedTools ? ['allowed-tools is dropped'] : [],
    ),
    ...under(
      'disallowed-tools',
      'restrictions',
      uncovered(next.disallowedTools, old.disallowedTools).map((rule) => `${rule} is no longer disallowed`),
    ),
    ...under(
      'disallowed-tools',
      'restrictions',
      newExceptions(old.disallowedTools, next.disallowedTools).map((rule) => `${rule} is an exception`),
    ),
    ...under('permissions', 'restrictions', loosened(old.permissions, next.permissions)),
  ];
}

/** An exception such as `Read(!.env)` reaches the rules before it, so it is also new if it has moved past one. */
function newExceptions(old: readonly string[], next: readonly string[]): string[] {
  return next.filter((rule, at) => {
    if (!/(?:^|[,\n])\s*!/.test(parseRule(rule).specifier ?? '')) return false;
    return (
      !old.includes(rule) || next.slice(0, at).some((earlier) => old.indexOf(earlier) > old.indexOf(rule))
    );
  });
}

function missingFrom(known: readonly string[], items: readonly string[]): string[] {
  const set = new Set(known);
  return items.filter((item) => !set.has(item));
}

/** `Bash` covers `Bash(git:*)`, which covers `Bash(git log:*)`. What is not plainly covered counts as new. */
function uncovered(known: readonly string[], rules: readonly string[]): string[] {
  const wide = known.map(parseRule);
  return missingFrom(known, rules).filter((text) => {
    const { tool, specifier = '' } = parseRule(text);
    return !wide.some((rule) => {
      if (rule.tool !== tool) return rule.text === '*';
      if (rule.specifier === undefined || rule.specifier === '*') return true;
      const [, start] = /^([^*]+)[: ]\*$/.exec(rule.specifier) ?? [];
      if (tool !== 'Bash' || start === undefined || specifier.includes(',')) return false;
      return `${specifier.replace(/:\*$/, '')} `.startsWith(`${start} `);
    });
  });
}

function loosened(before: Permissions, after: Permissions): string[] {
  return Object.entries(before).flatMap(([tool, lists]) =>
    (Object.keys(lists) as (keyof typeof lists)[]).flatMap((key) => {
      const [old = [], next = []] = [lists[key], after[tool]?.[key]];
      if (key.startsWith('denied')) {
        return missingFrom(next, old).map((entry) => `${tool}.${key} loses ${entry}`);
      }
      if (old.length === 0) return [];
      if (next.length === 0) return [`${tool}.${key} is dropped`];
      return missingFrom(old, next).map((entry) => `${tool}.${key} gains ${entry}`);
    }),
  );
}
