import { posix } from 'node:path';
import { linkTargets } from '../disk/safe-tree.js';
import { digestOf, type Tree } from '../disk/tree.js';
import { isSkillFileName } from '../format/skill.js';
import { definitionFile } from '../items/definition.js';
import type { ItemKind } from '../items/kinds.js';
import { CommandText } from './command-words.js';
import { findRunPaths } from './commands.js';
import { isInert, readTyped } from './file-types.js';
import type { ItemFile } from './item-file.js';
import { findStartedFiles } from './started-files.js';

const MANIFEST = /(?:^|\/)(?:plugin|gemini-extension)\.json$/i;

export function readItemFiles(kind: ItemKind, tree: Tree): ItemFile[] {
  return typeTogether(readEach(kind, tree, []));
}

/** The files of two versions of an item. One that is the same in both is read once. */
export function readVersions(kind: ItemKind, before: Tree, after: Tree): [ItemFile[], ItemFile[]] {
  const old = readEach(kind, before, []);
  return [typeTogether(old), typeTogether(readEach(kind, after, old))];
}

export function isSameFile(a: ItemFile, b: Pick<ItemFile, 'source' | 'definesItem'>): boolean {
  return (
    a.definesItem === b.definesItem &&
    a.source.path === b.source.path &&
    a.source.kind === b.source.kind &&
    digestOf(a.source) === digestOf(b.source)
  );
}

/** Types each file by itself. */
function readEach(kind: ItemKind, tree: Tree, known: readonly ItemFile[]): ItemFile[] {
  const own = definitionFile(kind, tree);
  const knownByPath = new Map(known.map((file) => [file.source.path, file]));
  return tree.map((source): ItemFile => {
    const definesItem = source === own;
    const twin = knownByPath.get(source.path);
    if (twin && isSameFile(twin, { source, definesItem })) return { ...twin, source };
    const { type, text } = readTyped(source, definesItem);
    const commands = text === undefined || type === 'media' ? undefined : new CommandText(text);
    const runs = commands ? findRunPaths(commands, type === 'script') : [];
    return { source, definesItem, text, commands, runs, type };
  });
}

/**
 * Types each file in the light of the others. A file that looks inert is not, if the item runs it, if a manifest
 * or a hook names it, or if a link gives it a second name.
 */
function typeTogether(files: readonly ItemFile[]): ItemFile[] {
  const tree = files.map(({ source }) => source);
  const own = files.find(({ definesItem }) => definesItem)?.source;
  const run = new Set(
    files.flatMap(({ runs }) => runs.map(({ path }) => posix.basename(path).toLowerCase())),
  );
  const named = new Set(files.flatMap(pathsInManifest));
  // A manifest that names a skill's folder makes no definitions of the notes in it.
  const skillFolders = new Set(
    tree.flatMap(({ path }) =>
      isSkillFileName(posix.basename(path)) ? [posix.dirname(path).toLowerCase()] : [],
    ),
  );
  const linked = new Set(
    [...linkTargets(tree)].flatMap(([link, target]) =>
      isSkillFileName(link) && target === own?.path ? [] : [target.toLowerCase()],
    ),
  );
  const typed = files.map((file): ItemFile => {
    const path = file.source.path.toLowerCase();
    const isRun = run.has(posix.basename(path));
    const isLinked = linked.size > 0 && withFolders(path).some((each) => linked.has(each));
    if (isRun || isLinked)
      return { ...file, hasOtherUse: true, ...(looksInert(file) && { type: isRun ? 'script' : 'file' }) };
    const isNamed =
      named.has(path) || (named.has(posix.dirname(path)) && !skillFolders.has(posix.dirname(path)));
    if (!isNamed || (file.type !== 'prose' && file.type !== 'data')) return file;
    return { ...file, type: file.type === 'prose' ? 'definition' : 'configuration' };
  });
  const started = findStartedFiles(typed);
  return typed.map((file): ItemFile => {
    if (!started.has(file)) return file;
    return { ...file, hasOtherUse: true, isStarted: true, ...(looksInert(file) && { type: 'file' }) };
  });
}

function looksInert({ type, definesItem }: ItemFile): boolean {
  return isInert(type) || type === 'file' || (definesItem && type !== 'script');
}

/** A manifest can move any part of a plugin to a path of its choice. */
function pathsInManifest({ source, text = '' }: ItemFile): string[] {
  if (!MANIFEST.test(source.path)) return [];
  const root = posix.dirname(source.path).replace(/(?:^|\/)\.[^/]*(?:\/plugin)?$/, '');
  return Array.from(text.matchAll(/"((?:[^"\\\n]|\\.){0,1000})"?( ?:)?/g)).flatMap(
    ([, written = '', isKey]) => {
      const path = written.replace(
        /\\u([\da-f]{4})|\\(.)/gi,
        (_, code, char) => char ?? String.fromCharCode(Number.parseInt(code, 16)),
      );
      const joined = posix.join(root, path.replace(/^\$\{\w+\}/, '.')).replace(/\/$/, '');
      return isKey || joined === '.' ? [] : [joined.toLowerCase()];
    },
  );
}

/** `a/b` gives the root, `a` and `a/b`. */
function withFolders(path: string): string[] {
  return ['', ...Array.from(path.matchAll(/\/|$/g), ({ index }) => path.slice(0, index))];
}
