// Additions to a user's file that carry their own record, so that they can be taken out wherever the file has gone.
import { valueAt } from '../../clients/hook-protocol.js';
import type { JsonValues } from '../../clients/sandboxes.js';
import { isRecord } from '../../core/records.js';
import { editJson } from '../../format/edit-json.js';
import { invalidSettings, parseClientSettings } from '../../project/client-settings-file.js';

const RECORD_KEY = 'skillkeepSandbox';
const FIRST_LINE =
  '# From here: written by "skillkeep enforce --sandbox", and removed by "skillkeep enforce --off".';
const LAST_LINE = '# Up to here: skillkeep.';
const BLOCK = /# From here: written by "skillkeep enforce.*?# Up to here: skillkeep\.(\r?\n)?/s;

export function isMarked(text: string | undefined): text is string {
  return text !== undefined && (text.includes(`"${RECORD_KEY}"`) || BLOCK.test(text));
}

/** The record has, by dotted key: the value before, or null; the items that were added; and the keys that were made. */
export function withValues(text: string | undefined, path: string, values: JsonValues): string {
  const settings = parseClientSettings(text, path);
  const [before, added, created] = [
    new Map<string, unknown>(),
    new Map<string, string[]>(),
    new Set<string>(),
  ];
  let edited = text;
  for (const [key, value] of Object.entries(values)) {
    const route = key.split('.');
    const present = valueAt(settings, ...route);
    const items =
      typeof value === 'boolean' ? undefined : value.filter((item) => ![present].flat().includes(item));
    if (present === value || items?.length === 0) continue;
    for (const end of route.keys()) {
      const [above, isLast] = [route.slice(0, end + 1), end === route.length - 1];
      const held = valueAt(settings, ...above);
      const fits = isLast ? !items || Array.isArray(held) : isRecord(held);
      if (held === undefined) created.add(above.join('.'));
      else if (!fits)
        throw invalidSettings(`In ${path}, "${above.join('.')}" has a value of the wrong kind.`);
    }
    if (items) added.set(key, items);
    else before.set(key, present ?? null);
    if (!items || !Array.isArray(present)) edited = editJson(edited, route, items ?? value);
    else
      for (const [at, item] of items.entries())
        edited = editJson(edited, [...route, present.length + at], item);
  }
  const record = {
    before: Object.fromEntries(before),
    added: Object.fromEntries(added),
    created: [...created],
  };
  return editJson(edited, [RECORD_KEY], record);
}

/** Undefined if the file held nothing else. */
export function withoutValues(text: string, path: string): string | undefined {
  const record = parseClientSettings(text, path)[RECORD_KEY];
  let edited = editJson(text, [RECORD_KEY], undefined);
  const current = (key: string): unknown => valueAt(parseClientSettings(edited, path), ...key.split('.'));
  for (const [key, items] of Object.entries(valueAt(record, 'added') ?? {})) {
    for (const item of [items].flat()) {
      const at = [current(key)].flat().lastIndexOf(item);
      if (at >= 0) edited = editJson(edited, [...key.split('.'), at], undefined);
    }
  }
  for (const [key, value] of Object.entries(valueAt(record, 'before') ?? {})) {
    if (current(key) !== undefined) edited = editJson(edited, key.split('.'), value ?? undefined);
  }
  for (const key of [valueAt(record, 'created') ?? []].flat().map(String).reverse()) {
    if (/^(\{\}|\[\])$/.test(JSON.stringify(current(key))))
      edited = editJson(edited, key.split('.'), undefined);
  }
  return /^\s*\{\s*\}\s*$/.test(edited) ? undefined : edited;
}

/** In TOML, keys must come before the first table. In a file of patterns, the last that matches decides. */
export function withBlock(
  text: string | undefined,
  lines: readonly string[],
  place: 'first' | 'last',
): string {
  const own = text ?? '';
  const end = own.includes('\r\n') ? '\r\n' : '\n';
  const block = [FIRST_LINE, ...lines, LAST_LINE].join(end);
  if (place === 'first') return block + end + own;
  // A file that ended without a line break still does, which tells `withoutBlock` to take out the one that is added.
  return own + (own === '' || own.endsWith('\n') ? block + end : end + block);
}

/** Undefined if the file held nothing else. */
export function withoutBlock(text: string): string | undefined {
  const rest = text.replace(BLOCK, '');
  return (text.endsWith(LAST_LINE) ? rest.replace(/\r?\n$/, '') : rest) || undefined;
}
