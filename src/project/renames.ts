// Settings name an item, and a pull can rename it. The lockfile keeps its former names, so that their rules still hold.
import * as v from 'valibot';
import { hasCode } from '../core/errors.js';
import { readTextIfExists } from '../disk/files.js';
import { parseJson } from '../format/json.js';
import { isSlug, slugOf } from '../format/names.js';
import { parseRule, type Rule } from '../format/rules.js';
import { ITEM_KINDS, type Item, KINDS } from '../items/kinds.js';
import { isNamedInSettings } from '../items/names.js';
import { sidesFromMarkers } from './merge-lockfile.js';
import { hasConflictMarkers } from './parse-lockfile.js';
import type { Scope } from './scope.js';

export interface Rename {
  readonly from: Item;
  readonly to: Item;
}

const TOOLS_THAT_NAME = { skill: ['Skill'], subagent: ['Agent', 'Task'], plugin: ['Skill', 'Agent', 'Task'] };

const name = v.pipe(v.string(), v.check(isSlug));
const SectionSchema = v.record(name, v.object({ former_names: v.optional(v.array(name), []) }));

/** A hook reads this for every call, so it checks nothing else of the lockfile. The manager reports a malformed one. */
export function readRenames({ lockfilePath: path }: Scope): Rename[] {
  try {
    const text = readTextIfExists(path);
    if (!text?.includes('"former_names"')) return [];
    const sides = hasConflictMarkers(text) ? sidesFromMarkers(text) : undefined;
    return (sides ? [sides.ours, sides.theirs] : [text]).flatMap((side) => {
      const sections = parseJson(side, path, 'invalid-lockfile', '') as Record<string, unknown>;
      return ITEM_KINDS.flatMap((kind) =>
        Object.entries(v.parse(SectionSchema, sections[KINDS[kind].section] ?? {})).flatMap(([to, entry]) =>
          entry.former_names.map((from) => ({ from: { kind, name: from }, to: { kind, name: to } })),
        ),
      );
    });
  } catch {
    return [];
  }
}

/** What a name in the settings becomes. Undefined unless it means the item or, as `<plugin>:<name>`, a part of it. */
export function renamed(name: string, { from, to }: Rename): string | undefined {
  if (from.kind !== 'plugin')
    return isNamedInSettings(name, 'skill', { installed: from.name }) ? to.name : undefined;
  const [plugin = '', ...part] = name.replace(/^skill:(?=.*:)/, '').split(':');
  return part.length > 0 && slugOf(plugin) === from.name ? [to.name, ...part].join(':') : undefined;
}

/** The names in a rule such as `Skill(a)` or `Agent(a, b)`, if they can be those of this kind of item. */
export function namesInRule({ tool, specifier }: Rule, { kind }: Pick<Item, 'kind'>): string[] {
  return TOOLS_THAT_NAME[kind].includes(tool) ? (specifier?.split(',').map((each) => each.trim()) ?? []) : [];
}

/** `ask` or `deny` rules, and the same for each new name. `findRenames` is called only if a rule names an item. */
export function withRenamedRules(rules: readonly string[], findRenames: () => readonly Rename[]): string[] {
  const added = rules
    .flatMap(parseIfValid)
    .filter((rule) => namesInRule(rule, { kind: 'plugin' }).length > 0)
    .flatMap((rule) =>
      findRenames().flatMap((rename) =>
        namesInRule(rule, rename.from)
          .flatMap((from) => renamed(from, rename) ?? [])
          .map((to) => `${rule.tool}(${to})`),
      ),
    );
  return [...rules, ...new Set(added.filter((rule) => !rules.includes(rule)))];
}

/** The policy itself reports a rule that cannot be read. */
function parseIfValid(text: string): Rule[] {
  try {
    return [parseRule(text)];
  } catch (error) {
    if (hasCode(error, 'invalid-rule')) return [];
    throw error;
  }
}
