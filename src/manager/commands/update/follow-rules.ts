// Settings restrict an item by its name, so a rename must not slip out from under them.
import { isDeepStrictEqual } from 'node:util';
import { SkillkeepError } from '../../../core/errors.js';
import { slugOf } from '../../../format/names.js';
import { parseRule } from '../../../format/rules.js';
import type { Item } from '../../../items/kinds.js';
import { isNamedInSettings } from '../../../items/names.js';
import { parseLimits, type Settings } from '../../../project/settings.js';
import type { InstalledScope } from '../../installed/installed-scope.js';
import { notify, type PlanAction } from '../../plan/actions.js';

const TOOLS_THAT_NAME = { skill: ['Skill'], subagent: ['Agent', 'Task'], plugin: ['Skill', 'Agent', 'Task'] };

/**
 * Copies the scope's own entries of `restrict` to the new name. The old ones stay, since another scope or a teammate
 * may still have a skill of that name. Throws for a rule that is not ours to rewrite.
 */
export function carryRules(installed: InstalledScope, item: Item, successor: Item): PlanAction[] {
  const { layout, settings } = installed;
  const { files, restrict } = layout.settings;
  const refuse = (path: string, key: string, from: string, to: string): never => {
    throw new SkillkeepError(
      'restriction-lost',
      `"${key}" in ${path} names ${from}, and would not hold for ${to}.`,
      `Add the same for ${to} there, and run the command again.`,
    );
  };
  for (const file of files) {
    for (const list of ['ask', 'deny'] as const) {
      const names = namesInRules(file.settings.policy, list, item);
      for (const name of names) {
        const next = renamed(name, item, successor);
        if (next && !names.includes(next)) refuse(file.scope.settingsPath, `policy.${list}`, name, next);
      }
    }
  }
  return restrict.flatMap(({ name, limits, scope: { settingsPath: path } }): PlanAction[] => {
    const next = item.kind === 'subagent' ? undefined : renamed(name, item, successor);
    if (!next || restrict.some((each) => each.name === next && each.scope.settingsPath === path)) return [];
    const own = path === layout.scope.settingsPath ? settings.restrict?.[name] : undefined;
    if (!own || !isDeepStrictEqual(parseLimits(own), limits)) refuse(path, 'restrict', name, next);
    const message = `"restrict" now lists "${next}", as it does "${name}".`;
    const hint = `Remove "${name}" once nobody has a skill of that name.`;
    return [
      { type: 'set', key: ['restrict', next], value: own },
      ...notify({ code: 'restrict-copied', severity: 'info', message, path, hint }),
    ];
  });
}

/** What a name in the settings becomes. Undefined unless it means the item or, as `<plugin>:<name>`, a part of it. */
function renamed(name: string, item: Item, successor: Item): string | undefined {
  if (item.kind !== 'plugin')
    return isNamedInSettings(name, 'skill', { installed: item.name }) ? successor.name : undefined;
  const [plugin = '', ...part] = name.replace(/^skill:(?=.*:)/, '').split(':');
  return part.length > 0 && slugOf(plugin) === item.name ? [successor.name, ...part].join(':') : undefined;
}

/** The names in rules such as `Skill(a)` and `Agent(a, b)`. */
function namesInRules(policy: Settings['policy'], list: 'ask' | 'deny', { kind }: Item): string[] {
  return (policy?.[list] ?? [])
    .map(parseRule)
    .filter(({ tool }) => TOOLS_THAT_NAME[kind].includes(tool))
    .flatMap(({ specifier }) => specifier?.split(',').map((name) => name.trim()) ?? []);
}
