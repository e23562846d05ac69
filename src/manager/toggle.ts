import { readdirSync } from 'node:fs';
import type { Item } from '../project/lockfile.js';
import { BUNDLED_DIR } from '../project/places.js';
import { type ChangeOptions, change, type Outcome } from './change.js';
import { type Checkout, typedName } from './checkout/checkout.js';
import { standingOf } from './checkout/inspect.js';
import { Installer } from './plan/installer.js';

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
  return change(options, `${isDisabled ? 'disable' : 'enable'} ${names.join(' ')}`, async (draft) => {
    const { checkout } = draft;
    const installer = new Installer(draft);
    const disabled = new Set(checkout.settings.disabled);
    const results: ToggleResult['results'][number][] = [];
    for (const item of itemsNamed(checkout, names)) {
      const standing = await standingOf(checkout, item);
      if (standing.copy) {
        await installer.install({
          item,
          entry: checkout.entry(item),
          standing,
          whenTaken: 'leave',
          isDisabled,
        });
      }
      const status =
        checkout.isDisabled(item) === isDisabled ? 'unchanged' : isDisabled ? 'disabled' : 'enabled';
      results.push({ ...item, status });
      if (isDisabled) disabled.add(typedName(item));
      else disabled.delete(typedName(item));
    }
    if (results.some(({ status }) => status !== 'unchanged')) {
      draft.setSetting(['disabled'], disabled.size > 0 ? [...disabled].sort() : undefined);
    }
    if (isDisabled && !options.global && results.some(({ status }) => status === 'disabled')) {
      const message =
        'This is recorded in skillkeep.json, so once you commit it, it affects your teammates too.';
      draft.diagnostics.push({ code: 'affects-teammates', severity: 'info', message, path: '' });
    }
    return { results };
  });
}

/** A bundled skill has no folder to move, and no client sees it; the setting alone hides it from sessions. */
function itemsNamed(checkout: Checkout, names: readonly string[]): Item[] {
  const installed = new Set(checkout.items().map(({ name }) => name));
  const bundled = readdirSync(BUNDLED_DIR);
  return [...new Set(names)].flatMap((name): Item[] => {
    const hasNoFolder =
      !installed.has(name) && (bundled.includes(name) || checkout.isDisabled({ kind: 'skill', name }));
    return hasNoFolder && !name.includes(':') ? [{ kind: 'skill', name }] : checkout.select([name]);
  });
}
