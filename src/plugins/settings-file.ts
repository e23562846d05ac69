import { valueAt } from '../clients/hook-protocol.js';
import { isRecord } from '../core/records.js';
import { readTextIfExists } from '../disk/files.js';
import { editJson } from '../format/edit-json.js';
import { editTomlTable } from '../format/edit-toml.js';
import { invalidSettings, parseClientSettings, readForEditing } from '../project/client-settings-file.js';
import { type EntryOutput, type EntryPlace, isOwnName } from './delivery.js';

/** Without `value`, the entry is removed, and so are the maps and lists that it leaves empty. */
export interface EntryEdit extends EntryPlace {
  readonly value?: unknown;
  /** That many of them, counting the file's own, were the user's before the entry came, and stay. */
  readonly keeps?: number;
}

/** A client's settings as they are now. They are read and parsed once, for all plugins. */
export class ClientSettings {
  readonly #path: string;
  readonly #text: string | undefined;
  #parsed: Record<string, unknown> | undefined;

  constructor(path: string) {
    this.#path = path;
    this.#text = readTextIfExists(path);
  }

  /** The plugin's entries below one key. A file that does not name the plugin is not even parsed. */
  findEntries(plugin: string, key: string): EntryOutput[] {
    const path = this.#path;
    if (!this.#text?.includes(`${plugin}--`)) return [];
    this.#parsed ??= parseClientSettings(this.#text, path);
    const section = this.#parsed[key];
    return Object.entries(isRecord(section) ? section : {}).flatMap(([name, value]): EntryOutput[] => {
      if (isOwnName(plugin, name)) return [{ path, key: [key, name], value }];
      const marker = launcherMarker(plugin);
      return (Array.isArray(value) ? value : [])
        .filter(holding(marker))
        .map((each) => ({ path, key: [key, name], marker, value: each }));
    });
  }
}

/** How many of the maps and lists on the way to a new entry are there, if the last of them is empty. Otherwise 0. */
export function countEmptyHolders({ path, key, marker }: EntryPlace): number {
  const text = readTextIfExists(path);
  if (text === undefined) return 0;
  const settings = parseClientSettings(text, path);
  const route = marker ? key : key.slice(0, -1);
  const holders = [[], ...route.map((_, at) => route.slice(0, at + 1))].flatMap((keys) =>
    [valueAt(settings, ...keys)].filter(Boolean),
  );
  return Object.keys(holders.at(-1) ?? {}).length === 0 ? holders.length : 0;
}

/** The file's new text; undefined if nothing of anybody's is left in it. */
export function readEdited(path: string, edits: readonly EntryEdit[]): string | undefined {
  const before = readForEditing(path);
  const edit = path.endsWith('.toml') ? editTable : editValue;
  const text = edits.reduce((edited, each) => edit(edited, each), before ?? '');
  const isEmpty = /^\s*(?:\{\s*\}\s*)?$/.test(text) && !edits.some(({ keeps }) => keeps);
  return isEmpty ? undefined : text;
}

function editTable(text: string, { path, key: [parent = '', name = ''], value }: EntryEdit): string {
  parseClientSettings(text, path);
  const edited = editTomlTable(text, parent, name, value);
  if (edited !== undefined) return edited;
  const hint = `Write each of "${parent}" as a table of its own, such as [${parent}.name], and run the command again.`;
  throw invalidSettings(`In ${path}, "${parent}.${name}" cannot be changed without changing more.`, hint);
}

function editValue(text: string, { path, key, marker, value, keeps = 0 }: EntryEdit): string {
  const settings = parseClientSettings(text, path);
  const [section, there] = [settings[key[0] ?? ''] ?? {}, valueAt(settings, ...key)];
  const list = marker && there !== undefined ? there : [];
  if (!isRecord(section) || !Array.isArray(list))
    throw invalidSettings(`In ${path}, "${isRecord(section) ? key.join('.') : key[0]}" has the wrong form.`);
  const at = marker ? list.findIndex(holding(marker)) : -1;
  let route: (string | number)[] = marker ? [...key, at < 0 ? list.length : at] : [...key];
  const sizeAt = (keys: readonly (string | number)[]): number =>
    Object.keys(valueAt(settings, ...keys.map(String)) ?? {}).length;
  while (value === undefined && route.length > Math.max(keeps, 1) && sizeAt(route.slice(0, -1)) === 1)
    route = route.slice(0, -1);
  const edited = editJson(text, route, value);
  // If a key appears twice, the edit changes the first while the client reads the last.
  if (JSON.stringify(parseClientSettings(edited, path)) !== JSON.stringify(settings)) return edited;
  throw invalidSettings(`${path} gives "${key[0]}", or a key in it, a second time.`);
}

/** What shows that a hook's command starts this plugin's launcher. */
export function launcherMarker(plugin: string): string {
  return `/${plugin}--launcher.mjs`;
}

function holding(marker: string): (value: unknown) => boolean {
  return (value) => JSON.stringify(value).includes(marker);
}
