// A locked item is somebody else's work, and any edit to it fails `check`. What matters is whether it loads.

import { existsSync } from 'node:fs';
import { dirname, join, sep } from 'node:path';
import { pluginsFolder } from '../../catalog/plugins.js';
import { CLIENT_IDS } from '../../clients/names.js';
import { isInside } from '../../core/paths.js';
import { foldersUpward, portableRelative, resolveRealPath } from '../../disk/paths.js';
import { type Item, KINDS } from '../../items/kinds.js';
import { typedName } from '../../items/names.js';
import { Layout } from '../../manager/installed/layout.js';
import { entryIn, lockedItems } from '../../project/lockfile.js';
import { readLockfileOf } from '../../project/parse-lockfile.js';
import { findPlaces, type Places } from '../../project/places.js';
import { commandIn, type Scope, scopesInReach } from '../../project/scope.js';
import type { Examined } from './check.js';
import { stopsLoading } from './codes.js';
import type { Finding } from './file-report.js';

interface Owner {
  readonly item: Item;
  readonly scope: Scope;
  /** The real path of the copy. */
  readonly root: string;
}

/** Tells which locked item a file belongs to. It keeps what it has read, so make one for each run. */
export class LockedFiles {
  readonly #byScope = new Map<string, Map<string, Owner>>();

  findOwner(path: string): Owner | undefined {
    const real = resolveRealPath(path);
    // Items are installed in hidden folders, so an author's own `skills/` needs no lockfile read.
    if (![path, real].some((each) => each.includes(`${sep}.`))) return undefined;
    const places = findPlaces({ cwd: real });
    for (const scope of scopesInReach(places)) {
      const owners = this.#readOwners(places, scope);
      for (const above of foldersUpward(real)) if (owners.has(above)) return owners.get(above);
      // What a client is given of a plugin is named for the plugin.
      const given = /^\.[^./].*?\/(?:([a-z0-9-]+?)--|plugins\/([a-z0-9-]+)\/)/.exec(
        portableRelative(scope.root, real),
      );
      const plugin =
        given && owners.get(join(resolveRealPath(pluginsFolder(scope)), given[1] ?? given[2] ?? ''));
      if (plugin) return plugin;
    }
    return undefined;
  }

  /** Whether a locked item is installed at or below a folder. A plugin may have no file that can be validated. */
  isAnyIn(folder: string): boolean {
    const places = findPlaces({ cwd: folder });
    return scopesInReach(places).some((scope) =>
      [...this.#readOwners(places, scope).keys()].some(
        (path) => isInside(places.cwd, path) && existsSync(path),
      ),
    );
  }

  /** Drops the findings in locked files that do not stop them from loading. Gives whether the subject is locked. */
  judge({ subject, name, reports }: Examined): boolean {
    const owner = this.findOwner(subject.path);
    const isWholeItem =
      !!owner &&
      [subject.folder ?? dirname(subject.path), subject.path].some(
        (path) => owner.root === resolveRealPath(path),
      );
    for (const report of reports) {
      const { findings, target } = report;
      const fileOwner = report === reports[0] ? owner : this.findOwner(report.path);
      if (!fileOwner) continue;
      const { scope, item } = fileOwner;
      const hint = `It is locked. Tell its author, or edit it and run ${commandIn(scope, `patch ${typedName(item)}`)}.`;
      // With no client named, a fault that only some clients stop at is no reason to fail.
      const severity = target !== 'all' || (isWholeItem && name === undefined) ? 'error' : 'warning';
      const kept = findings.flatMap((finding): Finding[] => {
        if (target === 'spec') return [{ ...finding, fixable: false }];
        const counts = report === reports[0] && finding.severity === 'error' && stopsLoading(finding.code);
        return counts ? [{ ...finding, severity, hint, fixable: false }] : [];
      });
      findings.splice(0, findings.length, ...kept);
    }
    return owner !== undefined;
  }

  #readOwners(places: Places, scope: Scope): Map<string, Owner> {
    const owners = this.#byScope.get(scope.lockfilePath) ?? readOwners(new Layout(places, scope));
    this.#byScope.set(scope.lockfilePath, owners);
    return owners;
  }
}

/** By the real path of each copy. A linked item is the user's own work. */
function readOwners(layout: Layout): Map<string, Owner> {
  const { scope } = layout;
  const lockfile = readLockfileOf(scope);
  const owners = new Map<string, Owner>();
  const realFolders = new Map<string, string>();
  for (const item of lockedItems(lockfile)) {
    if (entryIn(lockfile, item)?.source_type === 'link') continue;
    const add = (folder: string | undefined, extension: string): void => {
      if (!folder) return;
      if (!realFolders.has(folder)) realFolders.set(folder, resolveRealPath(folder));
      const root = join(realFolders.get(folder) ?? folder, item.name + extension);
      owners.set(root, { item, scope, root });
    };
    const { folders, extension, clientExtension } = KINDS[item.kind];
    for (const folder of [folders.enabled, folders.disabled])
      add(join(scope.root, '.agents', folder), extension);
    for (const client of CLIENT_IDS) {
      const folder = layout.clientFolder(item.kind, client);
      // A client's plain folder, such as `skills/`, is where authors keep their own.
      if (folder && portableRelative(scope.root, folder).startsWith('.'))
        add(folder, clientExtension(client));
    }
  }
  return owners;
}
