// The places where an item's text points beyond itself. Only its source can tell which of them mean something.
import { posix } from 'node:path';
import { isRecord } from '../../core/records.js';
import { foldKey } from '../../format/keys.js';
import type { ItemKind } from '../../items/kinds.js';
import { anyOf, matchAt } from '../patterns.js';

interface Written {
  /** Its key in the lockfile: the words as written, but a relative path from the item's folder. */
  readonly text: string;
  readonly index: number;
}

export interface PathReference extends Written {
  /**
   * `relative` must resolve as written. `rooted` starts at a folder around the item, `plugin` at the plugin's root
   * variable, and `installed` at a client's folder of skills.
   */
  readonly form: 'relative' | 'rooted' | 'plugin' | 'installed';
  readonly path: string;
  /** It is a Markdown link's target, and so surely meant as a path. */
  readonly isLink?: boolean;
  /** It may mean something else: `docs/api.md` may be the user's, and a link that is off by a folder is broken anyway. */
  readonly isUnsure?: boolean;
  /** Another reading, within the item, which wins if something is there. */
  readonly inner?: string;
}

export interface NameReference extends Written {
  /** `named` is in a sentence, `called` in a tool call, and `declared` in the frontmatter. */
  readonly form: 'named' | 'called' | 'declared';
  readonly name: string;
  readonly plugin?: string;
  /** For a declared one of unknown kind, its whole list. */
  readonly among?: readonly string[];
  /** Absent if the words leave it open. */
  readonly kind?: ItemKind;
}

export type Reference = PathReference | NameReference;

const PATH_REST = /[\p{L}\p{N}_.@+%/-]{0,300}/uy;
const PATH_STARTS = /\.\.\/|PLUGIN_ROOT\}?|\{baseDir\}\/|SKILL_DIR\}?\/|\.(?:claude|agents|codex)\/skills\//g;
const SHARED_FOLDER = new RegExp(
  `^${anyOf('references? scripts assets templates _?shared skills plugins agents commands')}/`,
);
/** It starts at the first slash and looks back, since slashes are far fewer than words. */
const BARE_PATH = /\/(?<=[\s`("'@](?:\.\/)?(\w[\w-]{0,63})\/)[\w./-]{1,200}\.\w{1,10}\b/g;

/** `file` is the text's path in the item. A `../` gives two readings: from that file, and from the item's folder. */
export function findPathReferences(text: string, file: string, isProse: boolean): PathReference[] {
  const found: PathReference[] = [];
  for (let match = matchAt(PATH_STARTS, text, 0); match; ) {
    const { 0: start, index } = match;
    const rest = matchAt(PATH_REST, text, index + start.length)?.[0] ?? '';
    const path = rest.replace(/(?<=[^./])\.+$/, '').replaceAll('%20', ' ');
    if (start.startsWith('PLUGIN')) {
      const variable = /(?:\$\{?|\{)\w*$/.exec(text.slice(Math.max(0, index - 20), index))?.[0];
      if (variable) found.push({ form: 'plugin', text: variable + start + path, path, index });
    } else if (start.endsWith('/skills/')) {
      found.push({ form: 'installed', text: start + path, path, index });
    } else if (start !== '../' && !path.startsWith('../')) {
      found.push({ form: 'rooted', text: path, path, index });
    } else {
      const [written, folder] = start === '../' ? [start + path, posix.dirname(file)] : [path, '.'];
      const isLink = text.startsWith('](', index - 2);
      let inner: string | undefined;
      for (const base of new Set([folder, '.'])) {
        const joined = posix.join(base, written).replace(/\/$/, '');
        if (!joined.startsWith('../')) inner = joined;
        else if (!joined.endsWith('..')) {
          const isUnsure = isLink && base !== folder;
          found.push({ form: 'relative', text: joined, path: joined, index, isLink, isUnsure, inner });
        }
      }
    }
    match = matchAt(PATH_STARTS, text, index + start.length + rest.length);
  }
  for (const { 0: rest, 1: folder = '', index } of isProse ? text.matchAll(BARE_PATH) : []) {
    const path = folder + rest;
    found.push({
      form: 'rooted',
      text: path,
      path,
      index: index - folder.length,
      isUnsure: !SHARED_FOLDER.test(path),
    });
  }
  return found;
}

const ORDER = anyOf(String.raw`
  [Rr]un(?:ning)? [Ii]nvok(?:es?|ing) [Uu]s(?:e|ing) [Ll]oad [Cc]all [Ll]aunch [Ss]pawn [Dd]ispatch [Ff]ollow [Aa]pply
  [Ee]xecute [Aa]ctivate [Rr]equires? understand via [Dd]elegates?\sto [Hh]and\s(?:off|over)\sto`);
const MARKS = '[`*"\\[]{0,4}';
const NAME = '[a-z][a-z\\d-]{0,63}';
const NAMED = `${MARKS}(/)?(?:(${NAME}):)?(${NAME})(?![\\w/:-]|\\.\\w)[\`*"\\]]{0,4}(?:\\([^)\\s]{1,200}\\))?(?:\\s(skill|agent|sub-?agent))?`;
/** The lookahead spares a match for each plain "use the", which a skill has dozens of. */
const ORDERED = new RegExp(
  `\\b${ORDER}\\s{1,8}(?:(?:the|an?)\\s{1,8})?(?=[\`*"[/]|${NAME}(?::| skill| agent| sub-?agent))`,
  'g',
);
const FIRST_NAME = new RegExp(NAMED, 'y');
const NEXT_NAME = new RegExp(`(?:,? (?:and|then)|,) (?:the )?${NAMED}`, 'y');
/** A bare `Skill(name)` is a permission rule, and no call. */
const CALLED = new RegExp(
  `(?:(subagent_type)|Skill\\((?:\\{? ?skill|(?=["'])))[\`"' :=|]{0,8}(?:(${NAME}):)?(${NAME})(?![\\w:-])`,
  'g',
);

/** Names that the text orders to be used: `/name`, `plugin:name`, "the name skill", or a tool call's argument. */
export function findNameReferences(text: string): NameReference[] {
  const found: NameReference[] = [];
  for (const { 0: order, index } of text.matchAll(ORDERED)) {
    let match = matchAt(FIRST_NAME, text, index + order.length);
    for (; match; match = matchAt(NEXT_NAME, text, match.index + match[0].length)) {
      const [, slash = '', plugin, name = '', noun] = match;
      if (!slash && !plugin && !noun) continue;
      const kind = noun === undefined || slash ? undefined : noun === 'skill' ? noun : 'subagent';
      const written = `${slash}${plugin ? `${plugin}:` : ''}${name}`;
      found.push({ form: 'named', text: written, name, plugin, kind, index: match.index });
    }
  }
  for (const { 1: isAgent, 2: plugin, 3: name = '', index } of text.matchAll(CALLED)) {
    const kind = isAgent ? 'subagent' : 'skill';
    found.push({ form: 'called', text: plugin ? `${plugin}:${name}` : name, name, plugin, kind, index });
  }
  return found;
}

const DEPENDENCY_KEY = /^(?:requires|dependencies|dependson|prerequisites)$/;
const DECLARED_NAME = new RegExp(`^/?(?:(${NAME}):)?(${NAME})(?:@\\S*)?$`);

/** What the frontmatter declares. Only under a key that says "skills" or "agent" is a name's kind known. */
export function findDeclaredReferences(
  kind: ItemKind,
  frontmatter: Readonly<Record<string, unknown>>,
  text: string,
): NameReference[] {
  let places: Map<string, number> | undefined;
  const inValue = (value: unknown, named?: ItemKind): NameReference[] => {
    const entries = [value]
      .flat()
      .flatMap((each) => (typeof each === 'string' ? each.split(',') : []))
      .map((written) => DECLARED_NAME.exec(written.trim()) ?? []);
    const among = named ? undefined : [...new Set(entries.map(([, , name = '']) => name))];
    return entries.flatMap(([whole, plugin, name]) => {
      if (!whole || !name) return [];
      places ??= firstPlaces(text);
      return [
        { form: 'declared', text: whole, name, plugin, kind: named, among, index: places.get(name) ?? 0 },
      ];
    });
  };
  const inRecord = (record: Readonly<Record<string, unknown>>, keys: readonly string[]): NameReference[] =>
    Object.entries(record).flatMap(([written, value]) => {
      const key = foldKey(written);
      const isDependency = DEPENDENCY_KEY.test(keys.at(-1) ?? '');
      if (isRecord(value)) return keys.length < 3 ? inRecord(value, [...keys, key]) : [];
      if (key === 'requiredskills') return inValue(value, 'skill');
      if (key === 'skills' && (isDependency || (kind === 'subagent' && keys.length === 0))) {
        return inValue(value, 'skill');
      }
      if (key === 'agent' && keys.length === 0) return inValue(value, 'subagent');
      return DEPENDENCY_KEY.test(key) ? inValue(value) : [];
    });
  return inRecord(frontmatter, []);
}

/** Where each word first occurs, the item's own name and description aside. */
function firstPlaces(text: string): Map<string, number> {
  const places = new Map<string, number>();
  for (const { 0: word, index } of text.matchAll(/^(?:name|description):.*|[\w-]+/gm)) {
    if (!places.has(word)) places.set(word, index);
  }
  return places;
}
