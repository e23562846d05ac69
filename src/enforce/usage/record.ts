// The record of usage: lines that hooks append side by side, and that are summed up as the files grow.
import { mkdirSync, renameSync } from 'node:fs';
import { join } from 'node:path';
import { entryAt, folderEntries, ifExists, readTextIfExists, uniqueName } from '../../disk/files.js';
import { findInMainCheckout } from '../../disk/worktrees.js';
import type { Places } from '../../project/places.js';
import { appendUntilKept, takeFile } from './shared-file.js';

/** What is known of one skill in one repository. A line of the record has this form too. */
export interface Usage {
  readonly repository: string;
  readonly name: string;
  readonly lastUsed: string;
  readonly clients: readonly string[];
  readonly loads: number;
  /** How many calls were watched while it was loaded. */
  readonly calls: number;
  /** How many of those no restriction would let pass. */
  readonly uncovered: number;
  /** Rules that cover the other calls. */
  readonly rules: readonly string[];
}

export type Use = Pick<Usage, 'name'> & Partial<Pick<Usage, 'loads' | 'calls' | 'uncovered' | 'rules'>>;

const VERSION = 1;
const CURRENT = 'current.jsonl';
const MOST_BYTES = 512 * 1024;
const LONGEST_NAME = 200;
const NOTHING = { loads: 0, calls: 0, uncovered: 0, rules: [] };

/** The same for all of a repository's subfolders and worktrees. */
export function findMainRoot({ projectFolders, cwd }: Places): string {
  const root = projectFolders.at(-1) ?? cwd;
  return findInMainCheckout(root) ?? root;
}

export function recordUsage(places: Places, client: string, uses: readonly Use[]): void {
  const kept = uses.filter(({ name }) => name.length <= LONGEST_NAME);
  // A load that `skillkeep test` brings about is no use of the skill.
  if (kept.length === 0 || places.env.SKILLKEEP_TEST_RUN) return;
  const folder = join(places.stateDir, 'usage');
  try {
    const shared = {
      repository: findMainRoot(places),
      lastUsed: new Date().toISOString(),
      clients: [client],
    };
    mkdirSync(folder, { recursive: true, mode: 0o700 });
    if ((entryAt(join(folder, CURRENT))?.size ?? 0) > MOST_BYTES) compact(folder);
    append(
      folder,
      kept.map((use) => formatLine({ ...shared, ...use })),
    );
  } catch {
    // No verdict depends on the record.
  }
}

/** One total for each skill and repository, the latest first. */
export function readUsage({ stateDir }: Places): Usage[] {
  const folder = join(stateDir, 'usage');
  return totalsOf(
    folderEntries(folder).flatMap(({ name }) => parseLines(readTextIfExists(join(folder, name)))),
  );
}

export function sumUsage(a: Usage, b: Usage): Usage {
  return {
    ...a,
    lastUsed: Date.parse(a.lastUsed) > Date.parse(b.lastUsed) ? a.lastUsed : b.lastUsed,
    clients: [...new Set([...a.clients, ...b.clients])],
    loads: a.loads + b.loads,
    calls: a.calls + b.calls,
    uncovered: a.uncovered + b.uncovered,
    rules: [...new Set([...a.rules, ...b.rules])],
  };
}

/**
 * Sets the full file aside, and turns those set aside earlier into totals.
 * No lock is needed: a file is summed up by the hook that deletes it.
 */
function compact(folder: string): void {
  const earlier = folderEntries(folder).filter(({ name }) => name !== CURRENT);
  ifExists(() => renameSync(join(folder, CURRENT), join(folder, `${uniqueName()}.jsonl`)));
  const totals = totalsOf(
    earlier.flatMap(({ name }) => parseLines(ifExists(() => takeFile(join(folder, name))))),
  );
  let room = MOST_BYTES / 2;
  const fits = (line: string): boolean => {
    room -= Buffer.byteLength(line);
    return room >= 0;
  };
  append(folder, totals.map(formatLine).filter(fits));
}

function totalsOf(lines: readonly Usage[]): Usage[] {
  const totals = new Map<string, Usage>();
  for (const line of lines) {
    const key = `${line.repository}\0${line.name}`;
    const total = totals.get(key);
    totals.set(key, total ? sumUsage(total, line) : line);
  }
  return [...totals.values()].sort((a, b) => Date.parse(b.lastUsed) - Date.parse(a.lastUsed));
}

function append(folder: string, lines: readonly string[]): void {
  appendUntilKept(join(folder, CURRENT), lines.join(''));
}

function formatLine(usage: Partial<Usage>): string {
  return `${JSON.stringify({ version: VERSION, ...usage })}\n`;
}

/** A line that a full disk cut short is skipped. */
function parseLines(text = ''): Usage[] {
  return text.split('\n').flatMap((line) => {
    try {
      const { version, ...given } = JSON.parse(line);
      const usage: Usage = { ...NOTHING, ...given };
      const texts = [usage.repository, usage.name, usage.lastUsed, ...usage.clients, ...usage.rules];
      const hasCounts = [usage.loads, usage.calls, usage.uncovered].every(Number.isInteger);
      return version === VERSION && hasCounts && texts.every((each) => typeof each === 'string') ? usage : [];
    } catch {
      return [];
    }
  });
}
