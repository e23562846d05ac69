import { SkillkeepError } from '../core/errors.js';
import { isRecord } from '../core/records.js';
import { globAlternatives } from './braces.js';
import { parseRule } from './rules.js';

const CANONICAL_KEYS = ['allowed_paths', 'denied_paths', 'allowed_commands', 'denied_commands'] as const;
type CanonicalKey = (typeof CANONICAL_KEYS)[number];

/** One tool's entry under `permissions`, with each list under its canonical key. */
export type ToolPermissions = { readonly [Key in CanonicalKey]?: readonly string[] };
export type Permissions = Readonly<Record<string, ToolPermissions>>;

/** Reads `permissions`, in either spelling. Throws rather than ignore any part. */
export function readPermissionLists(value: unknown): Permissions {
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
    if (key.endsWith('paths')) for (const entry of entries) checkGlob(entry, `${tool}.${written}`);
    read[key] = [...(read[key] ?? []), ...entries];
  }
  return read;
}

function checkGlob(entry: string, place: string): void {
  if (entry.startsWith('!')) {
    throw unreadable(`"${entry}" in ${place} is an exception, which is not supported.`);
  }
  globAlternatives(entry);
}

export function unreadable(message: string): SkillkeepError {
  return new SkillkeepError(
    'invalid-permissions',
    message,
    `Under each tool name, give lists of text for any of ${CANONICAL_KEYS.join(', ')}.`,
  );
}
