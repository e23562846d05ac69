// Settings restrict an item by its name, so a rename must not slip out from under them.

import { isDeepStrictEqual } from 'node:util';
import { SkillkeepError } from '../../core/errors.js';
import { parseRule } from '../../format/rules.js';
import type { Item } from '../../items/kinds.js';
import { isNamedInSettings, typedName } from '../../items/names.js';
import type { EffectiveSettings, RestrictEntry } from '../../project/effective-settings.js';
import { namesInRule, renamed } from '../../project/renames.js';
import { parseLimits } from '../../project/settings.js';
import type { InstalledScope } from '../installed/installed-scope.js';
import { notify, type PlanAction } from './actions.js';

/** A rule that names an item, and has no like for its new name. */
export interface LostRule {
  readonly key: 'policy.ask' | 'policy.deny' | 'restrict';
  readonly from: string;
  readonly to: string;
  /** The settings file that has it, or that extends `base`. */
  readonly path: string;
  readonly base?: string;
  readonly limits?: RestrictEntry['limits'];
}

/** A base's rule is not the project's to edit, so the very same one in the project stands in for it. */
export function findLostRules(
  { files, restrict }: EffectiveSettings,
  item: Item,
  successor: Item,
): LostRule[] {
  const ofPolicy = files.flatMap(({ scope: { settingsPath: path }, settings, bases }) => {
    const owners = [{ rules: settings, name: undefined }, ...bases];
    return (['ask', 'deny'] as const).flatMap((list) => {
      const named = owners.flatMap(({ rules, name: base }) =>
        (rules.policy?.[list] ?? [])
          .flatMap((rule) => namesInRule(parseRule(rule), item))
          .map((from) => ({ from, base })),
      );
      return named.flatMap(({ from, base }): LostRule[] => {
        const to = renamed(from, { from: item, to: successor });
        if (!to || named.some((each) => each.from === to)) return [];
        return [{ key: `policy.${list}`, from, to, path, base }];
      });
    });
  });
  const ofRestrict = restrict.flatMap(({ name: from, limits, base, scope }): LostRule[] => {
    const to = item.kind === 'subagent' ? undefined : renamed(from, { from: item, to: successor });
    const path = scope.settingsPath;
    const standsIn = (each: RestrictEntry): boolean =>
      each.name === to &&
      each.scope.settingsPath === path &&
      (each.base === base || isDeepStrictEqual(each.limits, limits));
    return !to || restrict.some(standsIn) ? [] : [{ key: 'restrict', from, to, path, base, limits }];
  });
  return [...ofPolicy, ...ofRestrict];
}

export function describeLostRule({ key, from, to, path, base }: LostRule): string {
  return `"${key}" ${base ? `of the base ${base}` : `in ${path}`} names ${from}, and would not hold for ${to}`;
}

function refuse(lost: LostRule): never {
  const { key, to, path, base, limits } = lost;
  const where = base ? `to "${key}" in ${path}` : 'there';
  const shown = base && limits ? ` The base's entry is under "bases" in the lockfile.` : '';
  const hint = `Add the same for ${to} ${where}, and run the command again.${shown}`;
  throw new SkillkeepError('restriction-lost', `${describeLostRule(lost)}.`, hint);
}

/** For `add --as`. Users may step around a rule of their own, but a project not around its base's. */
export function requireBaseRules(settings: EffectiveSettings, item: Item, successor: Item): void {
  const disabler = settings.files
    .flatMap(({ bases }) => bases)
    .find(({ rules }) =>
      rules.disabled?.some((entry) => isNamedInSettings(entry, item.kind, { installed: item.name })),
    );
  if (disabler) {
    const message = `The base ${disabler.name} disables ${typedName(item)}, under any name.`;
    throw new SkillkeepError('inherited', message, 'Enable it there, and run "skillkeep update" here.');
  }
  const lost = findLostRules(settings, item, successor).find(({ base }) => base);
  if (lost) refuse(lost);
}

/**
 * Copies the scope's own entries of `restrict` to the new name. The old ones stay, since another scope or a teammate
 * may still have a skill of that name. Throws for a rule that is not ours to rewrite.
 */
export function carryRules({ layout, settings }: InstalledScope, item: Item, successor: Item): PlanAction[] {
  return findLostRules(layout.settings, item, successor).flatMap((lost): PlanAction[] => {
    const { from, to, path, base, limits } = lost;
    const own = !base && path === layout.scope.settingsPath ? settings.restrict?.[from] : undefined;
    if (!own || !isDeepStrictEqual(parseLimits(own), limits)) refuse(lost);
    const message = `"restrict" now lists "${to}", as it does "${from}".`;
    const hint = `Remove "${from}" once nobody has a skill of that name.`;
    return [
      { type: 'set', key: ['restrict', to], value: own },
      ...notify({ code: 'restrict-copied', severity: 'info', message, path, hint }),
    ];
  });
}
