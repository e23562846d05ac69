import { SkillkeepError } from '../../core/errors.js';
import type { Item } from '../../items/kinds.js';
import { DEFAULT_KIND } from '../../items/kinds.js';
import { typedName } from '../../items/names.js';
import { bundledSkillNames } from '../../project/package-files.js';
import type { Planned } from '../change.js';
import { type ChangeOptions, change, type Outcome } from '../change.js';
import type { InstalledItem, InstalledScope } from '../installed/installed-scope.js';
import { readStatus } from '../installed/status.js';
import type { PlanContext } from '../plan/actions.js';
import { notify } from '../plan/actions.js';
import { Installer } from '../plan/installer.js';

export interface ToggleResult extends Outcome {
  readonly results: readonly (Item & { readonly status: 'enabled' | 'disabled' | 'unchanged' })[];
}

/** Moves skills, edits included, to where no client looks. They stay locked. */
export function disable(names: readonly string[], options: ChangeOptions = {}): Promise<ToggleResult> {
  return toggle(names, true, options);
}

export function enable(names: readonly string[], options: ChangeOptions = {}): Promise<ToggleResult> {
  return toggle(names, false, options);
}

function toggle(
  names: readonly string[],
  isDisabled: boolean,
  options: ChangeOptions,
): Promise<ToggleResult> {
  const label = `${isDisabled ? 'disable' : 'enable'} ${names.join(' ')}`;
  return change(options, { label, plan: (context) => planToggle(context, names, isDisabled) });
}

function planToggle(
  context: PlanContext,
  names: readonly string[],
  isDisabled: boolean,
): Planned<Pick<ToggleResult, 'results'>> {
  const { installed } = context;
  const installer = new Installer(context);
  const items = [
    ...new Map(
      names.map((name) => itemNamed(installed, name)).map((item) => [typedName(item), item]),
    ).values(),
  ];
  const actions = items.flatMap((item) => {
    const status = readStatus(installed, item);
    return status.copy
      ? installer.install({ item, entry: installed.entry(item), status, whenTaken: 'leave', isDisabled })
      : [];
  });
  const changed = items.filter((item) => installed.isDisabled(item) !== isDisabled);
  if (changed.length > 0) {
    const disabled = [
      ...installed.disabledWithout(changed),
      ...(isDisabled ? changed.map(typedName) : []),
    ].sort();
    actions.push({ type: 'set', key: ['disabled'], value: disabled.length > 0 ? disabled : undefined });
  }
  const { scope } = installed.layout;
  if (changed.length > 0 && isDisabled && scope.name === 'project' && !scope.isHostFolder) {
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
