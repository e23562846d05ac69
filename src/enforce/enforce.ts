import type { HookClient } from '../clients/profiles.js';
import { withTypedErrors } from '../core/errors.js';
import { withMutex } from '../disk/mutex.js';
import type { ChangeOptions, Outcome } from '../manager/change.js';
import { changeSettings } from '../manager/change.js';
import type { PlanAction } from '../manager/plan/actions.js';
import { notify } from '../manager/plan/actions.js';
import { enforcementPath } from '../project/enforcement.js';
import { findPlaces } from '../project/places.js';
import { type HookChoices, planHooks } from './plan-hooks.js';

export interface EnforceOptions extends Omit<ChangeOptions, 'dir'>, HookChoices {}

export interface EnforceResult extends Outcome {
  readonly clients: readonly HookClient[];
}

/** Installs or removes the hooks through which skills' restrictions hold in the clients. */
export function enforce(options: EnforceOptions = {}): Promise<EnforceResult> {
  const run = (): Promise<EnforceResult> =>
    changeSettings(options, options.off ? 'enforce --off' : 'enforce', (installed) => {
      const { places, scope } = installed.layout;
      const { clients, userEdits, projectEdits, diagnostics } = planHooks(
        places,
        scope,
        options,
        () => installed.clients,
      );
      const actions = [
        ...userEdits.map((edit): PlanAction => ({ type: 'write', ...edit, isUsers: true })),
        ...projectEdits.map((edit): PlanAction => ({ type: 'write', ...edit })),
      ];
      return { result: { clients }, actions: [...actions, ...notify(...diagnostics)] };
    });
  // Every project writes the same files of the user's, so the project's own lock is not enough.
  return withTypedErrors(
    () => (options.dryRun ? run() : withMutex(`${enforcementPath(findPlaces(options))}.lock`, run, options)),
    options.signal,
  );
}
