import { RE2JS } from 're2js';
import { messageOf, SkillkeepError } from '../core/errors.js';
import { isRecord } from '../core/records.js';
import { parseRule } from './rules.js';

const CANONICAL_KEYS = ['allowed_paths', 'denied_paths', 'allowed_commands', 'denied_commands'] as const;
type CanonicalKey = (typeof CANONICAL_KEYS)[number];

/** One tool's entry under `permissions`, with each list under its canonical key. */
export type ToolPermissions = { readonly [Key in CanonicalKey]?: readonly string[] };
export type Permissions = Readonly<Record<string, ToolPermissions>>;

/** A plain word names a command; any other entry of a command list is a regular expression. */
export function isPlainCommand(entry: string): boolean {
  return /^[\w-]+$/.test(entry);
}

/** Reads `permissions`, in either spelling. Throws rather than ignore any part. */
export function readPermissions(value: unknown): Permissions {
  if (!isRecord(value)) throw unreadable('It is not a map from tool names to rules.');
  return Object.fromEntries(
    Object.entries(value).map(([tool, rules]) => {
      if (parseRule(tool).specifier !== undefined) throw unreadable(`"${tool}" is not a plain tool name.`);
      return [tool, readToolPermissions(tool, rules)];
    }),
  );
}

function readToolPermissions(tool: string, rules: unknown): ToolPermissions {
  if (!isRecord(rules)) throw unreadable(`The entry for ${tool} is not a map.`);
  const read: Partial<Record<CanonicalKey, string[]>> = {};
  for (const [written, value] of Object.entries(rules)) {
    const spelled = written
      .replace('-', '_')
      .replace(/^allow_/, 'allowed_')
      .replace(/^deny_/, 'denied_');
    const key = CANONICAL_KEYS.find((canonical) => canonical === spelled);
    if (!key) throw unreadable(`${tool} has the unknown key "${written}".`);
    const entries = Array.isArray(value) ? value : [value];
    if (!entries.every((entry) => typeof entry === 'string' && entry.trim() !== '')) {
      throw unreadable(`${tool}.${written} is not a list of text.`);
    }
    if (key.endsWith('commands')) for (const entry of entries) checkPattern(entry, `${tool}.${written}`);
    read[key] = [...(read[key] ?? []), ...entries];
  }
  return read;
}

function checkPattern(entry: string, place: string): void {
  try {
    if (!isPlainCommand(entry)) RE2JS.compile(entry);
  } catch (error) {
    throw unreadable(`"${entry}" in ${place} is not a linear-time regular expression (${messageOf(error)}).`);
  }
}

function unreadable(message: string): SkillkeepError {
  return new SkillkeepError(
    'invalid-permissions',
    message,
    `Under each tool name, give lists of text for any of ${CANONICAL_KEYS.join(', ')}.`,
  );
}
