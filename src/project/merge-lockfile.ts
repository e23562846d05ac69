import type { Diagnostic } from '../core/diagnostic.js';
import { SkillkeepError } from '../core/errors.js';
import { canonicalJson } from '../format/json.js';
import type { Item } from '../items/kinds.js';
import type { LockEntry } from './lock-entry.js';
import { formatEntry } from './lock-entry.js';
import { entryIn, LOCKFILE_VERSION, type Lockfile, makeSections } from './lockfile.js';
import { newerLockfile, parseLockfile } from './parse-lockfile.js';
import type { Scope } from './scope.js';
import { commandIn } from './scope.js';
import { mergeWholeSources } from './whole-source.js';

export interface ConflictSides {
  readonly ours: string;
  readonly theirs: string;
  readonly base?: string;
}

/** Each side's text as the markers give it. The base is known only when every conflict shows one. */
export function sidesFromMarkers(content: string): ConflictSides {
  const texts = { ours: '', base: '', theirs: '' };
  const counts = { '<': 0, '|': 0, '=': 0, '>': 0 };
  const sideAfter = { '<': 'ours', '|': 'base', '=': 'theirs', '>': undefined } as const;
  let current: keyof typeof texts | undefined;
  for (const line of content.split(/(?<=\n)/)) {
    const marker = /^([<|=>])\1{6}(?:\s|$)/.exec(line)?.[1] as keyof typeof counts | undefined;
    if (marker) {
      counts[marker]++;
      current = sideAfter[marker];
    } else {
      for (const side of current ? [current] : (['ours', 'base', 'theirs'] as const)) texts[side] += line;
    }
  }
  return { ...texts, base: counts['|'] === counts['<'] ? texts.base : undefined };
}

/** An entry that both sides changed, where at most one moved it to another version. Their patches can be combined. */
export interface Dispute {
  readonly item: Item;
  readonly ours: LockEntry;
  readonly theirs: LockEntry;
  readonly base?: LockEntry;
}

export interface MergedLockfile {
  /** A disputed entry is the side's whose version is to be kept. */
  readonly lockfile: Lockfile;
  readonly disputes: readonly Dispute[];
}

/** Merges entry by entry. Without a base, an entry that only one side has is kept. */
export function mergeLockfiles(sides: ConflictSides, scope: Scope): MergedLockfile {
  const path = scope.lockfilePath;
  const [ours, theirs] = [parseLockfile(sides.ours, scope), parseLockfile(sides.theirs, scope)];
  const base = sides.base === undefined ? undefined : parseLockfile(sides.base, scope);
  const version = Math.max(ours.version, theirs.version);
  if (version > LOCKFILE_VERSION) throw newerLockfile(version);
  const disputes: Dispute[] = [];
  const clashes: string[] = [];
  const mergeEntry = (item: Item): LockEntry | undefined => {
    const [a, b, before] = [ours, theirs, base].map((side) => side && entryIn(side, item));
    if (isSame(a, b) || isSame(b, before)) return a;
    if (isSame(a, before)) return b;
    const kept =
      isSameVersion(a, b) || isSameVersion(b, before) ? a : isSameVersion(a, before) ? b : undefined;
    if (a && b && kept) disputes.push({ item, ours: a, theirs: b, base: before });
    else clashes.push(item.name);
    return kept;
  };
  // Bases are pinned together with their items, so the sides cannot be mixed.
  const [ourBases, theirBases, oldBases] = [ours, theirs, base].map((side) => canonicalJson(side?.bases));
  const bases = ourBases === oldBases ? theirs.bases : ours.bases;
  if (new Set([ourBases, theirBases, oldBases]).size === 3) {
    const message = `The two sides of the merge pin different bases. ${path} was left untouched.`;
    throw new SkillkeepError(
      'lockfile-conflict',
      message,
      `Keep one side, and run ${commandIn(scope, 'update')}.`,
    );
  }
  const sections = makeSections((section, kind) => {
    const names = [...new Set([...Object.keys(ours[section]), ...Object.keys(theirs[section])])];
    const entries = names.flatMap((name) => mergeEntry({ kind, name }) ?? []);
    return Object.fromEntries(entries.map((entry) => [entry.name, entry]));
  });
  if (clashes.length > 0) {
    const message = `The two sides of the merge lock different versions of ${clashes.join(', ')}, or one has removed it. ${path} was left untouched.`;
    const hint = `Keep one side and run ${commandIn(scope, 'install')} again. If one side has a patch, keep that, then run ${commandIn(scope, 'update')}.`;
    throw new SkillkeepError('lockfile-conflict', message, hint);
  }
  const note: Diagnostic = {
    code: 'lockfile-merged',
    severity: 'info',
    message: 'The two sides of its conflict are merged.',
    path,
    hint: 'Stage it with "git add".',
  };
  const sources = mergeWholeSources(ours.sources ?? [], theirs.sources ?? []);
  return { lockfile: { version, ...sections, sources, bases, diagnostics: [note] }, disputes };
}

function isSameVersion(a: LockEntry | undefined, b: LockEntry | undefined): boolean {
  return (
    !!a &&
    !!b &&
    a.hash === b.hash &&
    a.source === b.source &&
    a.renamed_from === b.renamed_from &&
    canonicalJson(a.declared) === canonicalJson(b.declared)
  );
}

/** Two people who add the same thing differ only in when they did. */
function isSame(a: LockEntry | undefined, b: LockEntry | undefined): boolean {
  const [first, second] = [a, b].map((entry) => entry && formatEntry({ ...entry, installed_at: '' }));
  return first === second;
}
