import { dirname, join } from 'node:path';
import { hasCode, messageOf, SkillkeepError } from '../../../core/errors.js';
import { entryAt } from '../../../disk/files.js';
import { resolveRealPath } from '../../../disk/paths.js';
import { checkTree } from '../../../disk/safe-tree.js';
import type { Tree } from '../../../disk/tree.js';
import { requireDefinition } from '../../../items/definition.js';
import type { Item } from '../../../items/kinds.js';
import { installName } from '../../../items/names.js';
import type { LockEntry } from '../../../project/lock-entry.js';
import { originOf } from '../../../project/lock-entry.js';
import type { Fetcher } from '../../../sources/fetcher.js';
import { fingerprintAt, fingerprintOfFile } from '../../apply/steps.js';
import type { Planned } from '../../change.js';
import { type ChangeOptions, change, type Outcome } from '../../change.js';
import type { Failure } from '../../errors.js';
import { AlreadyInstalledError, failureOf } from '../../errors.js';
import { fetching } from '../../fetching.js';
import { readCopy } from '../../installed/copy.js';
import { notesOnLeftOut } from '../../installed/edits.js';
import type { InstalledScope } from '../../installed/installed-scope.js';
import { readIfExactly, readStatus } from '../../installed/status.js';
import { keepExactBytes, notify } from '../../plan/actions.js';
import { Installer } from '../../plan/installer.js';
import { prepare } from '../../plan/prepare.js';
import { findOriginal, type Match } from './match.js';
import type { Foreign } from './records.js';
import { findForeign } from './records.js';

export interface Imported extends Item {
  /** `unpinned`: locked by its hash alone, since no version of its source matches. */
  readonly status: 'imported' | 'unpinned' | 'unchanged' | 'error';
  readonly from: Foreign['tool'];
  readonly lock?: LockEntry;
  readonly message?: string;
  readonly error?: Failure;
}

export interface ImportResult extends Outcome {
  readonly results: readonly Imported[];
}

/** Locks what other tools installed. No skill's bytes change, and none of their files is deleted. */
export function importSkills(options: Omit<ChangeOptions, 'dir'> = {}): Promise<ImportResult> {
  return fetching(options, (fetcher) =>
    change(options, {
      label: 'import',
      async plan(context) {
        const installer = new Installer(context);
        const planning = findForeign(context.installed.layout).map((foreign) =>
          planImport(foreign, context.installed, installer, fetcher).catch(
            (error: unknown): Planned<Imported> => {
              const row = { kind: 'skill', name: foreign.name, from: foreign.tool } as const;
              return {
                result: { ...row, status: 'error', error: failureOf(error, options.signal) },
                actions: [],
              };
            },
          ),
        );
        const rows = await Promise.all(planning);
        return {
          result: { results: rows.map(({ result }) => result) },
          actions: [...rows.flatMap(({ actions }) => actions), ...notify(...fetcher.diagnostics)],
        };
      },
    }),
  );
}

async function planImport(
  foreign: Foreign,
  installed: InstalledScope,
  installer: Installer,
  fetcher: Fetcher,
): Promise<Planned<Imported>> {
  const { layout } = installed;
  const item = { kind: 'skill', name: installName(foreign.name) } as const;
  const row = { ...item, from: foreign.tool };
  const locked = installed.entry(item);
  if (locked)
    return { result: { ...row, status: 'unchanged', lock: locked, message: 'Locked already.' }, actions: [] };
  const dir = foreign.dir && resolveRealPath(foreign.dir);
  const found = (dir && readCopy(layout, dir)?.tree) || [];
  const { origin, upstream, reason } = await match(foreign, found, fetcher);
  const whole = dir ? [...found, ...shippedAmongPrivate(dir, found, upstream ?? [])] : upstream;
  // As with `patch`, a file that the source does not have goes into the patch only if git tracks it.
  const shared = new Set([
    ...(upstream ?? []).map(({ path }) => path),
    ...(dir ? layout.git.trackedBelow(dir) : []),
  ]);
  const leftOut = upstream ? found.filter(({ path }) => !shared.has(path)) : [];
  const result = whole?.filter((file) => !leftOut.includes(file));
  if (!result)
    throw new SkillkeepError(
      'not-installed',
      `${item.name} is not on disk, and ${reason}`,
      'Add it from its source instead.',
    );
  checkTree(result, item.name);
  requireDefinition(item.kind, result, item.name);

  const home = installed.pathOf(item);
  const status =
    readIfExactly(
      installed,
      item,
      result,
      leftOut.map(({ path }) => path),
    ) ?? readStatus(installed, item);
  if (entryAt(home) && status.state !== 'locked') {
    throw new AlreadyInstalledError(
      item.name,
      home,
      `${home} is another skill of that name.`,
      'Rename one of the two.',
    );
  }
  const files = upstream ? { upstream, edited: result } : { upstream: result, isUnpinned: true };
  const { entry, actions } = prepare(installed, { item, origin, choices: {}, ...files });
  const differs = entry.patch_digest && 'It differs from its source; that is recorded as a patch.';
  return {
    result: {
      ...row,
      status: upstream ? 'imported' : 'unpinned',
      lock: entry,
      message: upstream ? differs : `Locked by its hash alone: ${reason}`,
    },
    actions: [
      ...installer.install({
        item,
        entry,
        status,
        tree: status.copy ? undefined : result,
        whenTaken: 'leave',
      }),
      ...notify(
        ...notesOnLeftOut(
          layout,
          item,
          leftOut.map(({ path }) => ({ path, reason: 'kept' })),
        ),
      ),
      ...keepExactBytes(layout, dirname(home)),
      ...actions,
    ],
  };
}

/** Files that look like the user's own, but that the source ships with these very bytes. */
function shippedAmongPrivate(dir: string, found: Tree, upstream: Tree): Tree {
  const paths = new Set(found.map(({ path }) => path));
  return upstream.filter(
    (file) => !paths.has(file.path) && fingerprintAt(join(dir, file.path)) === fingerprintOfFile(file),
  );
}

async function match(foreign: Foreign, copy: Tree, fetcher: Fetcher): Promise<Match & { reason: string }> {
  const locator = foreign.locate();
  try {
    return {
      ...(await findOriginal(foreign, locator, copy, fetcher)),
      reason: 'no version of its source matches.',
    };
  } catch (error) {
    // A network error is temporary, and must not leave the skill unpinned.
    if (!hasCode(error, 'not-in-source', 'unknown-ref')) throw error;
    return { origin: originOf(locator), reason: messageOf(error) };
  }
}
