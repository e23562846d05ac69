import type { Diagnostic } from '../../core/diagnostic.js';
import { entryAt, readMark, readTextIfExists } from '../../disk/files.js';
import { resolveRealPath } from '../../disk/paths.js';
import { fileOf, hashTree, type Tree } from '../../disk/tree.js';
import { editJson } from '../../format/edit-json.js';
import { SINGLE_FILE } from '../../items/kinds.js';
import { qualifiedName } from '../../items/names.js';
import { readEdited } from '../../plugins/settings-file.js';
import { formatInstallState } from '../../project/install-state.js';
import { formatLockfile, LOCKFILE_VERSION, makeSections } from '../../project/lockfile.js';
import { newerLockfile } from '../../project/parse-lockfile.js';
import type { Content, Step } from '../apply/steps.js';
import { expectedOf } from '../installed/copy.js';
import type { InstalledScope } from '../installed/installed-scope.js';
import type { Layout } from '../installed/layout.js';
import type { PlanAction, Premise } from './actions.js';
import { nextWholeSources } from './whole-sources.js';

/** All that a command is about to do. It is plain data: making one writes nothing, and a dry run prints it. */
export interface Plan {
  /** The lockfile comes last, so that its rename is what commits the change. */
  readonly steps: readonly Step[];
  /** Folders to delete after the steps, if they are empty. */
  readonly pruned: readonly string[];
  readonly premises: readonly Premise[];
  /** Trees for the cache, by hash. */
  readonly cached: readonly { readonly hash: string; readonly tree: Tree }[];
  readonly holdsUserWork: boolean;
  readonly diagnostics: readonly Diagnostic[];
}

type ActionOf<Type extends PlanAction['type']> = Extract<PlanAction, { type: Type }>;

export function makePlan(installed: InstalledScope, actions: readonly PlanAction[]): Plan {
  const all = <Type extends PlanAction['type']>(type: Type): ActionOf<Type>[] =>
    actions.filter((action): action is ActionOf<Type> => action.type === type);
  const { layout } = installed;
  const pinning = all('lock-bases').at(-1);
  const writes = [
    ...all('write'),
    ...entryWrites(all('set-entry')),
    ...settingsWrite(layout, all('set')),
    ...lockfileWrite(
      installed,
      all('lock'),
      [...all('lock-source'), ...all('forget-name')],
      pinning,
      all('rewrite-lockfile').length > 0,
    ),
  ];
  const steps = [
    ...ruleFileSteps(all('add-lines')),
    ...putSteps(installed, all('put'), all('lock')),
    ...writes.flatMap((write) => textStep(layout, write)),
  ];
  // Of several steps for one path, the last one counts.
  const byPath = new Map(steps.map((step) => [step.path, step]));
  return {
    steps: [
      ...stateStep(installed, all('record'), pinning),
      ...[...byPath.values()].filter(({ path, content }) => content || entryAt(path)),
    ],
    pruned: all('prune').map(({ path }) => path),
    premises: all('rely').map(({ premise }) => premise),
    cached: all('cache'),
    holdsUserWork: all('displace-user-work').length > 0,
    diagnostics: all('notify').map(({ diagnostic }) => diagnostic),
  };
}

/** An item's locked files, and what clients are given of them, can be restored. Other files, such as a merge's, cannot. */
function putSteps(
  { layout }: InstalledScope,
  puts: readonly ActionOf<'put'>[],
  locks: readonly ActionOf<'lock'>[],
): Step[] {
  const lockAt = new Map(
    locks.flatMap((lock) =>
      [true, false].map((isDisabled) => [layout.itemPath(lock.item, isDisabled), lock]),
    ),
  );
  const hasLockedItems = locks.some(({ entry }) => entry);
  return puts.map(({ path, content, leftovers }) => {
    const lock = lockAt.get(path);
    const hash = content && hashOf(content);
    const isLocked = lock ? lock.entry && expectedOf(lock.entry).hash === hash : hasLockedItems;
    return { path, content, leftovers, isRestorable: hash !== undefined && isLocked };
  });
}

function hashOf(content: Content): string | undefined {
  if ('tree' in content) return hashTree(content.tree);
  return 'bytes' in content ? hashTree([fileOf(SINGLE_FILE, content.bytes)]) : undefined;
}

function textStep(layout: Layout, { path, text, isUsers }: ActionOf<'write'>): Step[] {
  const real = isUsers ? resolveRealPath(path) : layout.resolve(path);
  if (readTextIfExists(real) === text) return [];
  const mode = entryAt(real)?.mode;
  const content =
    text === undefined ? undefined : { bytes: readMark(real) + text, mode: mode && mode & 0o777 };
  return [{ path: real, content }];
}

function ruleFileSteps(actions: readonly ActionOf<'add-lines'>[]): Step[] {
  return [...new Set(actions.map(({ path }) => path))].flatMap((path) => {
    if (entryAt(path)?.isFile() === false) return [];
    const present = readTextIfExists(path)?.trimEnd().split(/\r?\n/) ?? [];
    const own = actions.filter((action) => action.path === path);
    const unwanted = new Set(own.flatMap(({ without = [] }) => without));
    const kept = present.filter((line) => !unwanted.has(line));
    const missing = [...new Set(own.flatMap(({ lines }) => lines))].filter((line) => !kept.includes(line));
    return missing.length > 0 || kept.length < present.length
      ? [{ path, content: { bytes: `${[...kept, ...missing].join('\n')}\n` } }]
      : [];
  });
}

function entryWrites(actions: readonly ActionOf<'set-entry'>[]): ActionOf<'write'>[] {
  const edits = actions.map(({ edit }) => edit);
  return [...new Set(edits.map(({ path }) => path))].map((path) => ({
    type: 'write',
    path,
    text: readEdited(
      path,
      edits.filter((edit) => edit.path === path),
    ),
  }));
}

function settingsWrite({ scope }: Layout, actions: readonly ActionOf<'set'>[]): ActionOf<'write'>[] {
  if (actions.length === 0) return [];
  let text = readTextIfExists(scope.settingsPath);
  for (const { key, value } of actions) text = editJson(text, [...key], value);
  return [{ type: 'write', path: scope.settingsPath, text }];
}

function lockfileWrite(
  { layout, lockfile }: InstalledScope,
  actions: readonly ActionOf<'lock'>[],
  forSources: readonly PlanAction[],
  pinning: ActionOf<'lock-bases'> | undefined,
  isForced: boolean,
): ActionOf<'write'>[] {
  const sections = makeSections((section, kind) => {
    const changes = actions.filter(({ item }) => item.kind === kind);
    return withChanges(
      lockfile[section],
      changes.map(({ item, entry }) => [item.name, entry]),
    );
  });
  const { bases } = pinning ?? lockfile;
  const before = formatLockfile(lockfile);
  if (!isForced && forSources.length === 0 && formatLockfile({ ...lockfile, ...sections, bases }) === before)
    return [];
  const sources = nextWholeSources(lockfile, sections, forSources);
  const text = formatLockfile({ ...sections, sources, bases });
  if (!isForced && text === before) return [];
  if (lockfile.version > LOCKFILE_VERSION) throw newerLockfile(lockfile.version);
  return [{ type: 'write', path: layout.scope.lockfilePath, text }];
}

function stateStep(
  installed: InstalledScope,
  actions: readonly ActionOf<'record'>[],
  pinning: ActionOf<'lock-bases'> | undefined,
): Step[] {
  const { state, layout } = installed;
  const items = withChanges(
    state.items,
    actions.map(({ item, record }) => [qualifiedName(item), record]),
  );
  if (!pinning && (actions.length === 0 || Object.keys({ ...items, ...state.items }).length === 0)) return [];
  const { bases = {} } = pinning ?? state;
  const bytes = formatInstallState({
    clients: installed.chosenClients ? state.clients : installed.clients,
    items,
    bases: Object.keys(bases).length > 0 ? bases : undefined,
  });
  return bytes === formatInstallState(state)
    ? []
    : [{ path: layout.installStatePath, content: { bytes }, isBookkeeping: true }];
}

/** An undefined value removes its key. */
function withChanges<Value>(
  record: Readonly<Record<string, Value>>,
  changes: readonly (readonly [string, Value | undefined])[],
): Record<string, Value> {
  const entries = [...new Map([...Object.entries(record), ...changes])];
  return Object.fromEntries(entries.filter((entry): entry is [string, Value] => entry[1] !== undefined));
}
