import { posix } from 'node:path';
import { compareText } from '../core/order.js';
import { isRecord } from '../core/records.js';
import type { Tree } from '../disk/tree.js';
import { splitEntries } from '../format/entries.js';
import { cutAtFences } from '../format/fences.js';
import { readDocument } from '../format/frontmatter.js';
import { foldKey } from '../format/keys.js';
import { findLoadCommands } from '../format/load-commands.js';
import type { Definition } from '../items/definition.js';
import type { ItemKind } from '../items/kinds.js';
import { foldersAround } from '../items/listing.js';
import { findCommandFacts } from './commands.js';
import { isInert, mayDefine } from './file-types.js';
import {
  FACT_KINDS,
  type Fact,
  type FactKind,
  type Footprint,
  type Found,
  type Limits,
} from './footprint.js';
import { hooksInConfiguration, hooksInFrontmatter } from './hooks.js';
import { findHosts, findHostsOfDownload } from './hosts.js';
import { describeInvisible } from './invisible.js';
import type { ItemFile } from './item-file.js';
import { readItemFiles } from './item-files.js';

const LICENSE_TITLE = /^[\s#*]{0,80}(\S[^\r\n]{0,99})/;
const ITEM_ROOT = /^(?:\$\{?[A-Z_]*(?:PLUGIN_ROOT|SKILL_DIR)\}?|\{baseDir\})\//;

/** `definition` is what the tree's own file says, or undefined if it does not load. */
export function treeFootprint(kind: ItemKind, definition: Definition | undefined, tree: Tree): Footprint {
  const facts = factsOf(definition, readItemFiles(kind, tree));
  const lists = Object.fromEntries(FACT_KINDS.map((each) => [each, [] as string[]])) as Record<
    FactKind,
    string[]
  >;
  for (const { kind: each, item } of facts) if (lists[each].at(-1) !== item) lists[each].push(item);
  return { ...lists, facts, limits: limitsOf(kind, definition) };
}

export function limitsOf(kind: ItemKind, definition: Definition | undefined): Limits {
  const { tools, disallowedTools = [], permissions = {} } = definition ?? {};
  const allowedTools = definition && 'allowedTools' in definition ? definition.allowedTools : undefined;
  return {
    // An empty list leaves a subagent no tools, and restricts a skill in nothing.
    ...(tools && (kind === 'subagent' || tools.length > 0) && { tools }),
    ...(allowedTools?.length && { allowedTools }),
    disallowedTools,
    permissions,
  };
}

/** The facts in `searched`, which are some of an item's `files`. */
export function factsOf(
  definition: Definition | undefined,
  files: readonly ItemFile[],
  searched: readonly ItemFile[] = files,
): Fact[] {
  const paths = new Set(files.map(({ source }) => source.path));
  const rank = ({ kind }: Fact): number => FACT_KINDS.indexOf(kind);
  return searched
    .flatMap((file) => [...placeFacts(file, findFacts(file, paths)), ...frontmatterFacts(file, definition)])
    .sort((a, b) => rank(a) - rank(b) || compareText(a.item, b.item) || compareText(a.file, b.file));
}

function findFacts(file: ItemFile, paths: ReadonlySet<string>): Found[] {
  const { type, text, commands, runs } = file;
  const { path } = file.source;
  const whole: Found[] = type === 'script' ? [{ kind: 'scripts', item: path, index: 0 }] : [];
  const hooks = isInert(type) ? [] : hooksInConfiguration(path, text);
  if (text === undefined) return [...whole, ...hooks];
  const invisible = describeInvisible(text, path);
  if (!commands) return invisible;
  if (type === 'license') {
    const title = LICENSE_TITLE.exec(text)?.[1]?.trim();
    return title && !path.includes('/')
      ? [...invisible, { kind: 'licenses', item: title, index: 0 }]
      : invisible;
  }
  const programs = runs.filter((run) => isOutside(run.path, path, paths));
  const commandFacts = type === 'data' ? [] : findCommandFacts(commands);
  return whole.concat(
    invisible,
    findHosts(commands, type === 'script'),
    commandFacts,
    commandFacts.filter(({ kind }) => kind === 'pipedDownloads').flatMap(findHostsOfDownload),
    programs.map(({ path: item, index }) => ({ kind: 'programs', item, index })),
    hooks,
    mayDefine(file) ? loadCommandsIn(text) : [],
  );
}

export function loadCommandsIn(text: string): Found[] {
  return findLoadCommands(text).map(({ command, index }) => ({ kind: 'loadCommands', item: command, index }));
}

/** A plain relative path may be the item's or the project's, so only one that surely leaves the item counts. */
function isOutside(path: string, from: string, paths: ReadonlySet<string>): boolean {
  if (ITEM_ROOT.test(path)) {
    const inner = posix.normalize(path.replace(ITEM_ROOT, ''));
    // In a plugin, a skill's own folder is one of those around the file.
    const isThere = foldersAround(from).some((folder) => paths.has(posix.join(folder, inner)));
    return /\w$/.test(inner) && !isThere;
  }
  if (path.startsWith('../')) return posix.join(posix.dirname(from), path).startsWith('../');
  return /^(?:~|\$HOME|\$\{HOME\}|\/(?:usr|opt|etc|home|Users))\/.*\w$/.test(path);
}

/** A nested definition's tools are given as it writes them, since it need not load as a skill or as a subagent. */
function frontmatterFacts(file: ItemFile, definition: Definition | undefined): Fact[] {
  const { source, definesItem, text } = file;
  if (text === undefined || !mayDefine(file)) return [];
  const values = (definesItem ? definition?.frontmatter : readDocument(text, '', [])?.fields.values) ?? {};
  const lineOf = keyLines(text);
  const facts = Object.entries(values).flatMap(([key, value]): Fact[] => {
    const fact = (kind: FactKind, item: string): Fact => ({
      kind,
      item,
      file: source.path,
      line: lineOf(key) ?? 1,
    });
    const folded = foldKey(key);
    const written = [value ?? []]
      .flat()
      .filter((part) => !isRecord(part))
      .join(', ')
      .trim();
    if (folded === 'permissionmode' && written) return [fact('tools', `permissionMode: ${written}`)];
    if (folded === 'license' && written) return [fact('licenses', written)];
    if (folded !== 'tools' && folded !== 'allowedtools') return [];
    if (!definesItem || !definition) return written ? [fact('tools', written)] : [];
    const granted =
      folded === 'allowedtools' && 'allowedTools' in definition ? definition.allowedTools : definition.tools;
    return (granted ?? []).map((rule) => fact('tools', rule));
  });
  return facts.concat(placeFacts(file, hooksInFrontmatter(values, text)));
}

/** Gives the line of a frontmatter key, however it is spelt. */
export function keyLines(text: string): (key: string) => number | undefined {
  let lines: Map<string, number> | undefined;
  return (key) => {
    if (!lines) {
      const fenced = cutAtFences(text);
      const { yaml, firstLine } = typeof fenced === 'string' ? { yaml: '', firstLine: 1 } : fenced;
      lines = new Map(splitEntries(yaml).map((entry) => [foldKey(entry.key), firstLine + entry.offset]));
    }
    return lines.get(foldKey(key));
  };
}

/** Turns offsets into lines in one pass, and keeps the first place of each fact. */
export function placeFacts({ source, text = '' }: ItemFile, found: Found[]): Fact[] {
  const facts = new Map<string, Fact>();
  let line = 1;
  let lineEnd = text.indexOf('\n');
  for (const { kind, item, index, runsByItself } of found.sort((a, b) => a.index - b.index)) {
    const key = `${kind} ${item}`;
    if (facts.has(key)) continue;
    for (; lineEnd >= 0 && lineEnd < index; lineEnd = text.indexOf('\n', lineEnd + 1)) line++;
    facts.set(key, { kind, item, file: source.path, line, ...(runsByItself && { runsByItself }) });
  }
  return [...facts.values()];
}
