import type { InstalledScope } from '../installed/installed-scope.js';
import { notify, type PlanAction } from '../plan/actions.js';
import { compareBases } from './base-changes.js';

/** Tells, once, what a pulled lockfile has loosened since this checkout last installed its bases. */
export function notePulledRules({ state, lockfile, layout }: InstalledScope): PlanAction[] {
  if (!state.bases) return [];
  const notes = compareBases(state.bases, lockfile.bases).flatMap(({ name, before, widened }) => {
    if (!before || widened.length === 0) return [];
    const message = `It has loosened the rules of the base ${name}: ${widened.map(({ item }) => item).join('; ')}.`;
    return { code: 'rules-loosened', severity: 'warning', message, path: layout.scope.lockfilePath } as const;
  });
  return [...notify(...notes), { type: 'lock-bases', bases: lockfile.bases ?? {} }];
}
