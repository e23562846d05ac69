// Whether a scope meets an item's needs, and the next step where it does not.

import { existsSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import type { Diagnostic } from '../../core/diagnostic.js';
import { isInside } from '../../core/paths.js';
import { shellWord } from '../../core/shell-word.js';
import { resolveRealPath } from '../../disk/paths.js';
import { isSlug } from '../../format/names.js';
import { type Item, isFolderKind, KINDS } from '../../items/kinds.js';
import { qualifiedName, typedName } from '../../items/names.js';
import type { Origin } from '../../project/lock-entry.js';
import { lockedItems } from '../../project/lockfile.js';
import { type FoundNeed, findLockedNeeds, isDependency, isRelative } from '../../review/needs/needs.js';
import { typedAddress } from '../../sources/locator.js';
import { expectedOf, readCopy } from './copy.js';
import { holdsItem, type InstalledScope } from './installed-scope.js';

export interface Need extends FoundNeed {
  /**
   * `outdated` is an installed skill that lacks the file. `unavailable` is what skillkeep cannot install, or cannot
   * put where the path leads.
   */
  readonly state: 'met' | 'not-installed' | 'disabled' | 'outdated' | 'unavailable';
  /** The next step, unless it is met. */
  readonly hint?: string;
}

/** An item that has needs, and where it comes from. */
export interface Dependent extends Item {
  readonly origin: Origin;
}

export const STATE_LABELS: Readonly<Record<Need['state'], string>> = {
  met: 'met',
  'not-installed': 'not installed',
  disabled: 'disabled',
  outdated: 'installed without that file',
  unavailable: 'not installed with it',
};

/** Judges needs against a scope as it will be once `added` is installed. */
export class NeedJudge {
  readonly #installed: InstalledScope;
  readonly #added: Map<string, Dependent>;

  constructor(installed: InstalledScope, added: readonly Dependent[] = []) {
    this.#installed = installed;
    this.#added = new Map(added.map((item) => [qualifiedName(item), item]));
  }

  add(item: Dependent): void {
    this.#added.set(qualifiedName(item), item);
  }

  judge(dependent: Dependent, needs: readonly FoundNeed[]): Need[] {
    const judged = needs.map((need) => ({ ...need, ...this.#readState(dependent, need) }));
    // Several paths into one skill are one need to the user.
    const key = ({ kind, name, state }: Need): string => JSON.stringify([kind, name, state]);
    const seen = new Set<string>();
    return judged.filter((need) => !seen.has(key(need)) && seen.add(key(need)));
  }

  /** The item that would meet a need. A name also means a skill whose folder in the source has that name. */
  provider({ origin }: Dependent, need: FoundNeed): Item | undefined {
    const { kind, name, path } = need;
    // The name may come from a cloned lockfile, and is about to become part of a path.
    if (kind === 'command' || kind === 'file' || !isSlug(name)) return undefined;
    if (isRelative(need) || !path || this.#isPresent({ kind, name })) return { kind, name };
    const isIt = (other: Origin | undefined): boolean =>
      other?.source === origin.source && other.path === path;
    return (
      [...this.#added.values()].find((item) => isIt(item.origin) && !this.#isRenamed(item)) ??
      lockedItems(this.#installed.lockfile).find(
        (item) => isIt(this.#installed.entry(item)) && !this.#isRenamed(item),
      ) ?? { kind, name }
    );
  }

  /** The item to fetch from the same source, if that would meet the need. What is locked is for `install` to restore. */
  findAddable(dependent: Dependent, need: Need): Item | undefined {
    const item =
      need.state === 'not-installed' && (need.path || isDependency(need))
        ? this.provider(dependent, need)
        : undefined;
    return item && !this.#installed.entry(item) ? item : undefined;
  }

  #isRenamed(item: Item): boolean {
    return this.#installed.entry(item)?.renamed_from !== undefined;
  }

  #isPresent(item: Item): boolean {
    if (this.#added.has(qualifiedName(item))) return true;
    const path = this.#installed.pathOf(item);
    return existsSync(path) && holdsItem(item.kind, path);
  }

  #readState(dependent: Dependent, need: FoundNeed): Pick<Need, 'state' | 'hint'> {
    const { layout } = this.#installed;
    const item = this.provider(dependent, need);
    const siblings = isFolderKind(dependent.kind) ? '..' : `../${KINDS.skill.folders.enabled}`;
    const isSibling = `${need.reference}/`.startsWith(`${siblings}/${need.name}/`);
    if (isRelative(need) && (dependent.origin.source_type === 'link' || !item || !isSibling)) {
      if (this.#resolves(dependent, need)) return { state: 'met' };
      return { state: 'unavailable', hint: this.#howToHaveWhole(dependent, need) };
    }
    if (!item) {
      // A path such as `.claude/skills/kit/bin/run` works once the user has put the source there.
      const roots =
        need.kind === 'file' && need.reference.startsWith('.') ? [layout.scope.root, layout.places.home] : [];
      const isThere = roots.some((root) => existsSync(join(root, need.reference)));
      return isThere
        ? { state: 'met' }
        : { state: 'unavailable', hint: this.#howToHaveWhole(dependent, need) };
    }
    if (!this.#isPresent(item))
      return { state: 'not-installed', hint: this.#howToAdd(dependent, item, need) };
    if (this.#installed.isDisabled(item))
      return { state: 'disabled', hint: `Run ${layout.command('enable', item)}.` };
    const isWhole =
      !isRelative(need) || this.#added.has(qualifiedName(item)) || this.#resolves(dependent, need);
    return isWhole ? { state: 'met' } : { state: 'outdated', hint: `Run ${layout.command('update', item)}.` };
  }

  #resolves(dependent: Dependent, { reference }: FoundNeed): boolean {
    const { layout } = this.#installed;
    const { source_type, source, path = '' } = dependent.origin;
    if (source_type === 'link')
      return existsSync(join(resolveRealPath(resolve(layout.scope.root, source, path)), reference));
    const place = layout.itemPath(dependent, false);
    const target = join(isFolderKind(dependent.kind) ? place : dirname(place), reference);
    // Any higher, and the path finds a file of the project's own that merely has that name.
    return isInside(dirname(dirname(place)), target) && existsSync(target);
  }

  /** The plugin's root and its commands come only with the whole plugin, and other shared files mostly do. */
  #howToHaveWhole({ kind, origin }: Dependent, need: FoundNeed): string {
    if (kind === 'plugin')
      return 'Claude Code does not install that with the plugin either. Tell its author.';
    const add = (...words: string[]): string =>
      this.#installed.layout.command(
        'add',
        undefined,
        ...[typedAddress({ ...origin, path: undefined }), ...words].map(shellWord),
      );
    if (need.kind !== 'plugin' && need.kind !== 'command')
      return `If it is part of a plugin, install that whole with --plugin; ${add('--list')} shows the plugins.`;
    const root = need.kind === 'plugin' ? need.path : need.path.replace(/\/?commands\/[^/]+$/, '');
    return `Install the whole plugin instead: ${add('--plugin', root ? `./${root}` : '.')}.`;
  }

  #howToAdd({ origin, name: dependentName }: Dependent, item: Item, need: FoundNeed): string {
    const { layout } = this.#installed;
    if (this.#installed.entry(item)) return `Run ${layout.command('install')}.`;
    if (isDependency(need))
      return `Run ${layout.command('add', undefined, shellWord(String(this.#installed.entry({ kind: 'plugin', name: dependentName })?.declared?.marketplace ?? typedAddress({ ...origin, path: undefined }))), '--plugin', item.name)}, or add it from the source that has it.`;
    if (!need.path) return 'Its source does not hold it, so add it from its own.';
    const { source_type } = origin;
    if (source_type === 'official' || source_type === 'bundled') {
      return `Run ${layout.command('add', undefined, `${source_type}/${item.name}`)}.`;
    }
    const words = [
      typedAddress({ ...origin, path: undefined }),
      `--${item.kind}`,
      need.path,
      ...(isRelative(need) ? ['--as', item.name] : []),
    ];
    return `Run ${layout.command('add', undefined, ...words.map(shellWord))}.`;
  }
}

/** Such as `the skill "grilling"`. */
export function describeNeed(need: FoundNeed): string {
  const { kind, name } = need;
  if (kind === 'plugin' && !isDependency(need)) return `its plugin's root, for ${name}`;
  return kind === 'file' ? name : `the ${kind} "${name}"`;
}

/** A warning for each next step. It names the first need that calls for that step, and counts the rest. */
export function unmetWarnings(needs: readonly (Need & { readonly neededBy: Item })[]): Diagnostic[] {
  return [...new Set(needs.map(({ hint }) => hint))].flatMap((hint): Diagnostic[] => {
    const [first, ...rest] = needs.filter((need) => need.hint === hint);
    if (!first || first.state === 'met') return [];
    const what = `${describeNeed(first)} (${first.file}:${first.line})`;
    const more =
      rest.length > 0 ? ` ${rest.length} more ${rest.length === 1 ? 'need is' : 'needs are'} like it.` : '';
    const message = `${typedName(first.neededBy)} needs ${what}, which is ${STATE_LABELS[first.state]}.${more}`;
    return [{ code: 'unmet-need', severity: 'warning', message, path: '', hint }];
  });
}

/** The needs of a locked item's copy. It reads nothing of an item that was locked without any. */
function readNeeds(
  installed: InstalledScope,
  item: Item,
): { dependent: Dependent; needs: readonly FoundNeed[] } | undefined {
  const entry = installed.entry(item);
  if (!entry?.needs) return undefined;
  try {
    const tree = readCopy(installed.layout, installed.pathOf(item), expectedOf(entry))?.tree ?? [];
    return {
      dependent: { kind: item.kind, name: item.name, origin: entry },
      needs: findLockedNeeds(item, entry, tree),
    };
  } catch {
    // A copy that cannot be read is `check`'s to report, and must not stop the removal of another.
    return undefined;
  }
}

/** For `check`. A disabled item does not run, so it needs nothing. */
export function findUnmetNeeds(installed: InstalledScope, items: readonly Item[]): Diagnostic[] {
  const judge = new NeedJudge(installed);
  return items.flatMap((item) => {
    const read = readNeeds(installed, item);
    return read && !installed.isDisabled(item)
      ? unmetWarnings(judge.judge(read.dependent, read.needs).map((need) => ({ ...need, neededBy: item })))
      : [];
  });
}

/** For `remove`: a warning for each item that stays and needs one that goes. */
export function findStillNeeded(installed: InstalledScope, removed: readonly Item[]): Diagnostic[] {
  const judge = new NeedJudge(installed);
  const going = new Set(removed.map(qualifiedName));
  const staying = lockedItems(installed.lockfile).filter(
    (item) => !going.has(qualifiedName(item)) && !installed.isDisabled(item),
  );
  return staying.flatMap((item) => {
    const read = readNeeds(installed, item);
    if (!read) return [];
    return judge.judge(read.dependent, read.needs).flatMap((need): Diagnostic[] => {
      const provider = judge.provider(read.dependent, need);
      if (need.state !== 'met' || !provider || !going.has(qualifiedName(provider))) return [];
      const message = `${typedName(item)} needs ${describeNeed(need)} (${need.file}:${need.line}), and does not work without it.`;
      const hint = `Remove ${typedName(item)} too, or keep both: ${installed.layout.command('undo')} reverses a removal.`;
      return [{ code: 'still-needed', severity: 'warning', message, path: '', hint }];
    });
  });
}
