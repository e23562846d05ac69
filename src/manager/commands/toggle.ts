import { SkillkeepError } from '../../core/errors.js';
import { portableRelative } from '../../disk/paths.js';
import type { Item } from '../../items/kinds.js';
import { DEFAULT_KIND } from '../../items/kinds.js';
import { typedName } from '../../items/names.js';
import { bundledSkillNames } from '../../project/package-files.js';
import { refuseToggle } from '../bases/drift.js';
import type { Planned } from '../change.js';
import { type ChangeOptions, change, type Outcome } from '../change.js';
import type { InstalledItem, InstalledScope } from '../installed/installed-scope.js';
import { readStatus } from '../installed/status.js';
import type { PlanAction, PlanContext } from '../plan/actions.js';
import { notify } from '../plan/actions.js';
import { changeDisabled, changeLocallyDisabled } from '../plan/disabled.js';
import { Installer } from '../plan/installer.js';
import { makePlan } from '../plan/plan.js';

export interface ToggleOptions extends ChangeOptions {
  /** For this checkout alone, with nothing for git to see. */
  readonly local?: boolean;
}

export interface ToggleResult extends Outcome {
  readonly results: readonly (Item & { readonly status: 'enabled' | 'disabled' | 'unchanged' })[];
}

/** Moves skills, edits included, to where no client looks. They stay locked. */
export function disable(names: readonly string[], options: ToggleOptions = {}): Promise<ToggleResult> {
  return toggle(names, true, options);
}

/** Without `local`, it turns on what is off in either way. */
export function enable(names: readonly string[], options: ToggleOptions = {}): Promise<ToggleResult> {
  return toggle(names, false, options);
}

function toggle(
  names: readonly string[],
  isDisabled: boolean,
  options: ToggleOptions,
): Promise<ToggleResult> {
  const { local = false } = options;
  const label = [isDisabled ? 'disable' : 'enable', ...(local ? ['--local'] : []), ...names].join(' ');
  return change(options, { label, plan: (context) => planToggle(context, names, isDisabled, local) });
}

function planToggle(
  context: PlanContext,
  names: readonly string[],
  isDisabled: boolean,
  isLocal: boolean,
): Planned<Pick<ToggleResult, 'results'>> {
  const { installed } = context;
  if (isLocal && installed.layout.scope.name === 'user') {
    throw new SkillkeepError('usage', "--local is for a project's checkout.", 'Leave out --local or -g.');
  }
  const installer = new Installer(context);
  const items = [
    ...new Map(
      names.map((name) => itemNamed(installed, name)).map((item) => [typedName(item), item]),
    ).values(),
  ];
  for (const item of items) refuseToggle(installed, item, isDisabled);
  const actions = items.flatMap((item) => {
    const status = readStatus(installed, item);
    const own = status.copy
      ? installer.install({ item, entry: installed.entry(item), status, whenTaken: 'leave', isDisabled })
      : [];
    if (isLocal) refuseUnlessLocal(installed, item, isDisabled, own);
    return own;
  });
  const changed = items.filter((item) => {
    if (!isDisabled) return installed.isDisabled(item) || installed.isListedLocally(item);
    return !(isLocal ? installed.isDisabledLocally(item) : installed.isDisabledForAll(item));
  });
  if (!isDisabled) {
    actions.push(...changeDisabled(installed, { drop: changed }));
    actions.push(
      ...changeLocallyDisabled(installed, {
        drop: changed.flatMap((item) => installed.withFormerNames(item)),
      }),
    );
  } else actions.push(...(isLocal ? changeLocallyDisabled : changeDisabled)(installed, { add: changed }));
  const { scope } = installed.layout;
  if (changed.length > 0 && isDisabled && !isLocal && scope.name === 'project' && !scope.isHostFolder) {
    const message =
      'This is recorded in skillkeep.json, so once you commit it, it affects your teammates too.';
    actions.push(...notify({ code: 'affects-teammates', severity: 'info', message, path: '' }));
  }
  const done = isDisabled ? 'disabled' : 'enabled';
  return {
    result: {
      results: items.map((item) => ({ ...item, status: changed.includes(item) ? done : 'unchanged' })),
    },
    actions,
  };
}

/** Throws if git would see `actions`, or if they would not do what was asked. */
function refuseUnlessLocal(
  installed: InstalledScope,
  item: Item,
  isDisabled: boolean,
  actions: readonly PlanAction[],
): void {
  const { layout } = installed;
  const refuse = (reason: string, hint: string): never => {
    const message = `"${typedName(item)}" cannot be turned ${isDisabled ? 'off' : 'on'} for this checkout alone: ${reason}.`;
    throw new SkillkeepError('not-local', message, hint);
  };
  if (!isDisabled) {
    if (!installed.isDisabledForAll(item)) return;
    refuse(
      'skillkeep.json disables it',
      `To turn it on for everyone, run ${layout.command('enable', item)}.`,
    );
  }
  if (!installed.find(typedName(item))) {
    refuse(
      "it is not one of the project's",
      `To hide it from your own sessions, run "skillkeep disable -g ${item.name}".`,
    );
  }
  const { steps } = makePlan(installed, [...actions, ...changeLocallyDisabled(installed, { add: [item] })]);
  const tracked = [layout.itemPath(item, false), ...steps.map(({ path }) => path)].find((path) =>
    layout.git.isTracked(path),
  );
  if (tracked === undefined) return;
  refuse(
    `git tracks ${portableRelative(layout.scope.root, tracked)}, and would see that change`,
    `Turn it off for everyone with ${layout.command('disable', item)}, or have git ignore that in place of tracking it.`,
  );
}

/** A bundled skill has no folder to move, and no client sees it. The setting alone hides it from sessions. */
function itemNamed(installed: InstalledScope, name: string): Item {
  const withoutFolder = { kind: DEFAULT_KIND, name };
  const isBundled = !installed.layout.scope.isHostFolder && bundledSkillNames().includes(name);
  const isKnown = !name.includes(':') && (isBundled || installed.isDisabled(withoutFolder));
  if (isKnown && !installed.find(name)) return withoutFolder;
  const [item] = installed.select([name]) as [InstalledItem];
  if (!item.strayPath) return item;
  const message = `"${item.name}" is at ${item.strayPath}, where skillkeep cannot turn it off and on.`;
  throw new SkillkeepError(
    'not-installed',
    message,
    `Move it to ${installed.layout.itemPath(item, false)} first.`,
  );
}
