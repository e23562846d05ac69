// A client's settings file, in which a plugin has entries beside the user's.
import { isUtf8 } from 'node:buffer';
import { readFileSync } from 'node:fs';
import { parse as parseToml } from 'smol-toml';
import { valueAt } from '../clients/hook-protocol.js';
import { messageOf, SkillkeepError } from '../core/errors.js';
import { isRecord } from '../core/records.js';
import { readTextIfExists } from '../disk/files.js';
import { editJson } from '../format/edit-json.js';
import { editTomlTable } from '../format/edit-toml.js';
import { parseJson } from '../format/json.js';
import { type EntryOutput, type EntryPlace, isOwnName } from './delivery.js';

/** Without `value`, the entry is removed, and so are the maps and lists that it leaves empty. */
export interface EntryEdit extends EntryPlace {
  readonly value?: unknown;
  /** That many of them, counting the file's own, were the user's before the entry came, and stay. */
  readonly keeps?: number;
}

const CODE = 'invalid-client-settings';
const HINT = 'Fix the file, and run the command again.';
const BYTE_ORDER_MARK = '\uFEFF';

/** The plugin's entries below one key. A file that does not name the plugin is not even parsed. */
export function findEntries(plugin: string, path: string, key: string): EntryOutput[] {
  const text = readTextIfExists(path);
  const section = text?.includes(`${plugin}--`) ? parseSettings(text, path)[key] : undefined;
  return Object.entries(isRecord(section) ? section : {}).flatMap(([name, value]): EntryOutput[] => {
    if (isOwnName(plugin, name)) return [{ path, key: [key, name], value }];
    const marker = launcherMarker(plugin);
    return (Array.isArray(value) ? value : [])
      .filter(holding(marker))
      .map((each) => ({ path, key: [key, name], marker, value: each }));
  });
}

/** How many of the maps and lists on the way to a new entry are there, if the last of them is empty. Otherwise 0. */
export function countEmptyHolders({ path, key, marker }: EntryPlace): number {
  const text = readTextIfExists(path);
  if (text === undefined) return 0;
  const settings = parseSettings(text, path);
  const route = marker ? key : key.slice(0, -1);
  const holders = [[], ...route.map((_, at) => route.slice(0, at + 1))].flatMap((keys) =>
    [valueAt(settings, ...keys)].filter(Boolean),
  );
  return Object.keys(holders.at(-1) ?? {}).length === 0 ? holders.length : 0;
}

/** The file's new text; undefined if nothing of anybody's is left in it. */
export function readEdited(path: string, edits: readonly EntryEdit[]): string | undefined {
  const before = readTextIfExists(path);
  const bytes = before === undefined ? Buffer.alloc(0) : readFileSync(path);
  if (!isUtf8(bytes))
    throw new SkillkeepError(CODE, `${path} is not UTF-8.`, 'Save it as UTF-8, and run the command again.');
  const edit = path.endsWith('.toml') ? editTable : editValue;
  const text = edits.reduce((edited, each) => edit(edited, each), before ?? '');
  const isEmpty = /^\s*(?:\{\s*\}\s*)?$/.test(text) && !edits.some(({ keeps }) => keeps);
  return isEmpty ? undefined : (bytes.toString().startsWith(BYTE_ORDER_MARK) ? BYTE_ORDER_MARK : '') + text;
}

function editTable(text: string, { path, key: [parent = '', name = ''], value }: EntryEdit): string {
  parseSettings(text, path);
  const edited = editTomlTable(text, parent, name, value);
  if (edited !== undefined) return edited;
  const hint = `Write each of "${parent}" as a table of its own, such as [${parent}.name], and run the command again.`;
  throw new SkillkeepError(
    CODE,
    `In ${path}, "${parent}.${name}" cannot be changed without changing more.`,
    hint,
  );
}

function editValue(text: string, { path, key, marker, value, keeps = 0 }: EntryEdit): string {
  const settings = parseSettings(text, path);
  const [section, there] = [settings[key[0] ?? ''] ?? {}, valueAt(settings, ...key)];
  const list = marker && there !== undefined ? there : [];
  if (!isRecord(section) || !Array.isArray(list))
    throw new SkillkeepError(
      CODE,
      `In ${path}, "${isRecord(section) ? key.join('.') : key[0]}" has the wrong form.`,
      HINT,
    );
  const at = marker ? list.findIndex(holding(marker)) : -1;
  let route: (string | number)[] = marker ? [...key, at < 0 ? list.length : at] : [...key];
  const sizeAt = (keys: readonly (string | number)[]): number =>
    Object.keys(valueAt(settings, ...keys.map(String)) ?? {}).length;
  while (value === undefined && route.length > Math.max(keeps, 1) && sizeAt(route.slice(0, -1)) === 1)
    route = route.slice(0, -1);
  const edited = editJson(text, route, value);
  // If a key appears twice, the edit changes the first while the client reads the last.
  if (JSON.stringify(parseSettings(edited, path)) !== JSON.stringify(settings)) return edited;
  throw new SkillkeepError(CODE, `${path} gives "${key[0]}", or a key in it, a second time.`, HINT);
}

/** What shows that a hook's command starts this plugin's launcher. */
export function launcherMarker(plugin: string): string {
  return `/${plugin}--launcher.mjs`;
}

function holding(marker: string): (value: unknown) => boolean {
  return (value) => JSON.stringify(value).includes(marker);
}

function parseSettings(text: string, path: string): Record<string, unknown> {
  if (path.endsWith('.toml')) {
    try {
      return parseToml(text);
    } catch (error) {
      throw new SkillkeepError(CODE, `${path} cannot be read: ${messageOf(error).split('\n')[0]}`, HINT);
    }
  }
  const settings = text.trim() ? parseJson(text, path, CODE, HINT) : {};
  if (isRecord(settings)) return settings;
  throw new SkillkeepError(CODE, `${path} does not hold a JSON object.`, HINT);
}
