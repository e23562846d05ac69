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
  const all = installed.items();
  const items = [
    ...new Map(
      names.map((name) => itemNamed(installed, name, all)).map((item) => [typedName(item), item]),
    ).values(),
  ];
  for (const item of items) refuseToggle(installed, item, isDisabled);
  const moves = items.map((item) => {
    const status = readStatus(installed, item);
    const actions = status.copy
      ? installer.install({ item, entry: installed.entry(item), status, whenTaken: 'leave', isDisabled })
      : [];
    if (isLocal) refuseUnlessLocal(installed, item, isDisabled, all);
    return { item, actions };
  });
  if (isLocal && isDisabled) refuseIfTracked(installed, moves);
  const actions = moves.flatMap((move) => move.actions);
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

function notLocal(item: Item, isDisabled: boolean, reason: string, hint: string): SkillkeepError {
  const message = `"${typedName(item)}" cannot be turned ${isDisabled ? 'off' : 'on'} for this checkout alone: ${reason}.`;
  return new SkillkeepError('not-local', message, hint);
}

/** Throws if this checkout's own list would not do what was asked. */
function refuseUnlessLocal(
  installed: InstalledScope,
  item: Item,
  isDisabled: boolean,
  all: InstalledItem[],
): void {
  if (!isDisabled && installed.isDisabledForAll(item)) {
    const hint = `To turn it on for everyone, run ${installed.layout.command('enable', item)}.`;
    throw notLocal(item, isDisabled, 'skillkeep.json disables it', hint);
  }
  if (isDisabled && !installed.find(typedName(item), all)) {
    const hint = `To hide it from your own sessions, run "skillkeep disable -g ${item.name}".`;
    throw notLocal(item, isDisabled, "it is not one of the project's", hint);
  }
}

/** Throws if git would see one of the moves. */
function refuseIfTracked(
  installed: InstalledScope,
  moves: readonly { item: Item; actions: PlanAction[] }[],
): void {
  const { layout } = installed;
  const findTracked = (some: typeof moves): string | undefined => {
    const add = some.map(({ item }) => item);
    const actions = [...some.flatMap((move) => move.actions), ...changeLocallyDisabled(installed, { add })];
    const changed = makePlan(installed, actions).steps.map(({ path }) => path);
    return [...add.map((item) => layout.itemPath(item, false)), ...changed].find((path) =>
      layout.git.isTracked(path),
    );
  };
  // A plan costs as much for one item as for all, so each is planned alone only to name the one at fault.
  if (findTracked(moves) === undefined) return;
  for (const move of moves) {
    const tracked = findTracked([move]);
    if (tracked === undefined) continue;
    throw notLocal(
      move.item,
      true,
      `git tracks ${portableRelative(layout.scope.root, tracked)}, and would see that change`,
      `Turn it off for everyone with ${layout.command('disable', move.item)}, or have git ignore that in place of tracking it.`,
    );
  }
}

/** A bundled skill has no folder to move, and no client sees it. The setting alone hides it from sessions. */
function itemNamed(installed: InstalledScope, name: string, all: InstalledItem[]): Item {
  const withoutFolder = { kind: DEFAULT_KIND, name };
  const isBundled = !installed.layout.scope.isHostFolder && bundledSkillNames().includes(name);
  const isKnown = !name.includes(':') && (isBundled || installed.isDisabled(withoutFolder));
  if (isKnown && !installed.find(name, all)) return withoutFolder;
  const [item] = installed.select([name], all) as [InstalledItem];
  if (!item.strayPath) return item;
  const message = `"${item.name}" is at ${item.strayPath}, where skillkeep cannot turn it off and on.`;
  throw new SkillkeepError(
    'not-installed',
    message,
    `Move it to ${installed.layout.itemPath(item, false)} first.`,
  );
}
