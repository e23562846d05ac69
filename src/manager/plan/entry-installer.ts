// Plans a plugin's entries in the settings files that clients share with the user.
import { basename, dirname } from 'node:path';
import { groupBy } from '../../core/lists.js';
import type { Item } from '../../items/kinds.js';
import type { EntryOutput } from '../../plugins/delivery.js';
import { countEmptyHolders } from '../../plugins/settings-file.js';
import { AlreadyInstalledError, forceHint } from '../errors.js';
import type { InstalledScope } from '../installed/installed-scope.js';
import { fingerprintOfEntry, placeOfEntry } from '../installed/plugin-outputs.js';
import { type Installation, noteReplaced, notify, type PlanAction } from './actions.js';

export interface EntryRequest extends Pick<Installation, 'whenTaken'> {
  readonly item: Item;
  readonly wanted: readonly EntryOutput[];
  readonly present: readonly EntryOutput[];
  /** What the installed version would have been given. Those, and the recorded ones, are ours and unedited. */
  readonly pristine: readonly EntryOutput[];
}

/** `placed` has what to record: each entry's fingerprint, and how many maps around it were the user's. */
export function planEntries(
  installed: InstalledScope,
  { item, wanted, present, pristine, whenTaken }: EntryRequest,
): { actions: PlanAction[]; placed: Record<string, string> } {
  const { layout } = installed;
  const recorded = installed.record(item)?.placed ?? {};
  const ours = new Set([...Object.values(recorded), ...pristine.map(fingerprintOfEntry)]);
  const placed: Record<string, string> = {};
  const actions: PlanAction[] = [];
  const mayChange = (there: EntryOutput): boolean => {
    if (ours.has(fingerprintOfEntry(there))) return true;
    const what = `The entry of ${item.name} at "${there.key.join('.')}" is yours or edited`;
    if (whenTaken === 'refuse')
      throw new AlreadyInstalledError(
        item.name,
        there.path,
        `${what}, in ${there.path}.`,
        `${forceHint(layout)}.`,
      );
    if (whenTaken === 'replace') actions.push(...noteReplaced(layout, there.path));
    else
      actions.push(
        ...notify({
          code: 'left-alone',
          severity: 'warning',
          message: `${what}, so it stays.`,
          path: there.path,
        }),
      );
    return whenTaken === 'replace';
  };
  // A file's name and a key tell entries apart within one scope, and hold when the project moves.
  const slotOf = ({ path, key }: EntryOutput): string =>
    `${basename(dirname(path))}/${basename(path)}#${key.join('.')}`;
  const keepsSlot = (entry: EntryOutput): string => `${slotOf(entry)} keeps`;

  const [presentAt, wantedAt] = [groupBy(present, placeOfEntry), groupBy(wanted, placeOfEntry)];
  for (const entry of wanted) {
    const there = presentAt.get(placeOfEntry(entry))?.[0];
    const isCurrent = there && fingerprintOfEntry(there) === fingerprintOfEntry(entry);
    const keeps = there ? recorded[keepsSlot(entry)] : countEmptyHolders(entry);
    if (keeps) placed[keepsSlot(entry)] = String(keeps);
    if (there && !isCurrent && !mayChange(there)) continue;
    placed[slotOf(entry)] = fingerprintOfEntry(entry);
    if (!isCurrent) actions.push({ type: 'set-entry', edit: entry });
  }
  for (const there of present.filter((each) => !wantedAt.has(placeOfEntry(each)))) {
    const keeps = Number(recorded[keepsSlot(there)] ?? 0);
    if (mayChange(there)) actions.push({ type: 'set-entry', edit: { ...there, value: undefined, keeps } });
  }
  return { actions, placed };
}
