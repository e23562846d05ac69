import { appendFileSync, mkdirSync, renameSync } from 'node:fs';
import { join } from 'node:path';
import { entryAt, ifExists, readTextIfExists } from '../disk/files.js';
import type { Places } from '../project/places.js';

/** A call that a hook objected to. It names programs and paths, and never holds arguments or contents. */
export interface Denial {
  readonly at: string;
  readonly client: string;
  readonly project: string;
  /**
   * `left` is a call outside `allowed-tools` in a client that cannot ask: the client decided.
   * `unresolved` is the load of a skill whose file was not found.
   */
  readonly outcome: 'denied' | 'asked' | 'left' | 'unresolved';
  /** The hook only watched, so `outcome` is what would have happened. */
  readonly watched?: true;
  readonly tool: string;
  readonly targets: readonly string[];
  /** The deciding rule, or the code of the failure. */
  readonly rule?: string;
  /** The skill or subagent that decided. */
  readonly owner?: string;
}

const VERSION = 1;
/** The log is two files, the newer and the older, of about this size at most. */
const MOST_BYTES = 128 * 1024;
const MOST_TARGETS = 5;
const MOST_CHARACTERS = 300;

function logPaths(stateDir: string): [older: string, newer: string] {
  return [join(stateDir, 'denials.1.jsonl'), join(stateDir, 'denials.jsonl')];
}

export function logDenial(places: Places, denial: Omit<Denial, 'at' | 'project'>): void {
  const { stateDir, cwd, projectRoot: project = cwd } = places;
  const [older, newer] = logPaths(stateDir);
  const entry = {
    version: VERSION,
    at: new Date().toISOString(),
    project,
    ...denial,
    targets: denial.targets.slice(0, MOST_TARGETS),
  };
  const line = JSON.stringify(entry, (_, value) =>
    typeof value === 'string' ? value.slice(0, MOST_CHARACTERS) : value,
  );
  try {
    mkdirSync(stateDir, { recursive: true });
    if ((entryAt(newer)?.size ?? 0) > MOST_BYTES) ifExists(() => renameSync(newer, older));
    appendFileSync(newer, `${line}\n`, { mode: 0o600 });
  } catch {
    // The verdict stands, logged or not.
  }
}

/** Oldest first. A line that a full disk cut short is skipped. */
export function readDenials(stateDir: string): Denial[] {
  const lines = logPaths(stateDir).flatMap((path) => readTextIfExists(path)?.split('\n') ?? []);
  return lines.flatMap((line) => {
    try {
      const { version, ...denial } = JSON.parse(line);
      return version === VERSION ? [denial] : [];
    } catch {
      return [];
    }
  });
}
