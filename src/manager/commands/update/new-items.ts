import { type Diagnostic, diagnosticFromError } from '../../../core/diagnostic.js';
import { shellWord } from '../../../core/shell-word.js';
import type { Item } from '../../../items/kinds.js';
import { qualifiedName } from '../../../items/names.js';
import type { WholeSource } from '../../../project/whole-source.js';
import type { Fetcher } from '../../../sources/fetcher.js';
import { typedAddress } from '../../../sources/locator.js';
import { fetchOfferedNames } from '../../../sources/offered.js';
import type { Planned } from '../../change.js';
import type { Failure } from '../../errors.js';
import { entriesFrom, sourceNameOf } from '../../installed/by-source.js';
import type { InstalledScope } from '../../installed/installed-scope.js';
import { notify, type PlanAction } from '../../plan/actions.js';
import { describePin } from './pins.js';

/** An item that a source has gained since all of it was added. */
export interface NewItem extends Item {
  /** As `add` takes it. */
  readonly source: string;
}

/** An item whose update was looked at, and the name that its source now has for it, if that is another. */
type Seen = Item & { readonly renamedTo?: string; readonly error?: Failure };

/** Looks in the whole sources that `seen` come from. With `skipNew`, what is found is left out from now on. */
export async function planNewItems(
  installed: InstalledScope,
  seen: readonly Seen[],
  skipNew: boolean,
  fetcher: Fetcher,
): Promise<Planned<NewItem[]>> {
  const byName = new Map(seen.map((each) => [qualifiedName(each), each]));
  const planOne = async (whole: WholeSource): Promise<Planned<NewItem[]>> => {
    const { kind, source_type, source, path } = whole;
    const entries = entriesFrom(installed.lockfile, kind, whole);
    const rows = entries.map(({ name }) => byName.get(qualifiedName({ kind, name })));
    const followed = entries.find((entry, at) => rows[at] && !describePin(entry));
    if (!followed) return NOTHING;
    const { ref, ref_type } = followed;
    const newest = await fetcher.newest({ source_type, source, path, ref, ref_type });
    if (newest.commit && newest.commit === whole.commit) return NOTHING;
    const known = new Set([
      ...(whole.left_out ?? []),
      ...entries.map(sourceNameOf),
      ...rows.map((row) => row?.renamedTo),
    ]);
    const paths = entries.map((entry) => entry.path);
    const offered = await fetchOfferedNames(await fetcher.open(newest), kind, paths);
    const names = offered.filter((name) => !known.has(name));
    if (names.length === 0) return NOTHING;
    const address = typedAddress({ source_type, source, path, ref });
    const result = names.map((name) => ({ kind, name, source: address }));
    const left_out = [...(whole.left_out ?? []), ...names];
    const record: PlanAction[] = skipNew ? [{ type: 'lock-source', whole: { ...whole, left_out } }] : [];
    return { result, actions: [...record, ...notify(noteNew(installed, whole, address, names, skipNew))] };
  };
  const planned = await Promise.all(
    (installed.lockfile.sources ?? []).map((whole) =>
      planOne(whole).catch((error: unknown): Planned<NewItem[]> => {
        fetcher.signal?.throwIfAborted();
        const { message, ...rest } = diagnosticFromError(error, '', 'warning');
        // An item's own error says as much.
        if (seen.some((row) => row.error?.message === message)) return NOTHING;
        const lead = `${whole.source} was not searched for new ${whole.kind}s.`;
        return { result: [], actions: notify({ ...rest, message: `${lead} ${message}` }) };
      }),
    ),
  );
  return {
    result: planned.flatMap(({ result }) => result),
    actions: planned.flatMap(({ actions }) => actions),
  };
}

const NOTHING: Planned<NewItem[]> = { result: [], actions: [] };

function noteNew(
  { layout }: InstalledScope,
  { kind, source }: WholeSource,
  address: string,
  names: readonly string[],
  isSkipped: boolean,
): Diagnostic {
  const what = names.length === 1 ? `a new ${kind}` : `${names.length} new ${kind}s`;
  const add = layout.command(`add ${shellWord(address)} --${kind} ${names.map(shellWord).join(' ')}`);
  return {
    code: 'new-in-source',
    severity: 'info',
    message: `${source} has ${what}${isSkipped ? ', left out from now on' : ''}: ${names.join(', ')}.`,
    path: '',
    hint: isSkipped
      ? undefined
      : `Add what you want with ${add}; ${layout.command('update --skip-new')} leaves out the rest.`,
  };
}
