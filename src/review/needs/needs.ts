// A need is something outside an item without which it does not work.

import { decodeText } from '../../core/text.js';
import { bytesOf, LARGE_FILE_BYTES, type Tree, type TreeFile } from '../../disk/tree.js';
import { countLines } from '../../format/fences.js';
import { isSlug, slugOf } from '../../format/names.js';
import { definitionFile, pluginOf, readDefinition } from '../../items/definition.js';
import { fileLabel } from '../../items/finder.js';
import type { Item, ItemKind } from '../../items/kinds.js';
import { splitPath } from '../../items/listing.js';
import { isEntryFile, withEntry } from '../../items/plugin.js';
import type { LockEntry } from '../../project/lock-entry.js';
import type { SourceItem } from '../../sources/source-item.js';
import { MARKDOWN } from '../file-types.js';
import { isInCommentOrMessage, isPassing } from './passing.js';
import { Prose } from './prose.js';
import {
  findDeclaredReferences,
  findNameReferences,
  findPathReferences,
  type Reference,
} from './references.js';
import { NEED_KINDS, Surroundings, type Target } from './targets.js';

export interface FoundNeed extends Target {
  /** The skill, subagent or command; for a file or the plugin's root, the path as the item has it. */
  readonly name: string;
  /** The words that refer to it. A path that starts with `../` is from the item's folder. */
  readonly reference: string;
  readonly file: string;
  readonly line: number;
}

export interface FoundNeeds {
  readonly needs: readonly FoundNeed[];
  /** Paths that leave the item, but that it only mentions in passing. */
  readonly mentions: readonly FoundNeed[];
}

/** Tests, examples, backups, hidden settings, Codex's list of icons and notes for maintainers are no part of what a skill does. */
const UNUSED =
  /^\.|[._-]test\.|\.spec\.|(?:^|\/)test[_-]|\.(?:bak|backup)$|^agents\/openai\.yaml$|(?:^|\/)(?:tests?|evals?|examples?)\/|^(?:README|EXAMPLES|CHANGELOG|CONTRIBUTING)\.md$/i;

/** What these files need of the source that `sourceItem` is in. It fetches nothing. */
export function findNeeds(sourceItem: SourceItem, tree: Tree): FoundNeeds {
  const surroundings = new Surroundings(sourceItem);
  if (sourceItem.kind === 'plugin')
    return findPluginNeeds(sourceItem.name, tree, (reference) => surroundings.find(reference));
  return search(sourceItem.kind, tree, sourceItem.definition?.frontmatter, (reference) =>
    surroundings.find(reference),
  );
}

/** The lockfile's `needs`: what each reference meant in the source, which is not at hand later. */
export function lockedNeeds(needs: readonly FoundNeed[]): LockEntry['needs'] {
  if (needs.length === 0) return undefined;
  return Object.fromEntries(needs.map(({ reference, kind, path }) => [reference, `${kind}:${path}`]).sort());
}

/** The locked needs that these files still have, at their lines as they are now. A patch may have taken some away. */
export function findLockedNeeds(item: Item, entry: LockEntry, tree: Tree): readonly FoundNeed[] {
  const { needs } = entry;
  if (!needs) return [];
  const { definition } = readDefinition(item.kind, tree, item.name, item.name);
  const resolve = ({ text }: Reference): Target | undefined => {
    const locked = (Object.hasOwn(needs, text) && needs[text]) || '';
    const kind = NEED_KINDS.find((known) => locked.startsWith(`${known}:`));
    return kind && { kind, path: locked.slice(kind.length + 1) };
  };
  return (
    item.kind === 'plugin'
      ? findPluginNeeds(item.name, withEntry(tree, entry), resolve)
      : search(item.kind, tree, definition?.frontmatter, resolve)
  ).needs;
}

/** A plugin needs the plugins that it depends on, and whatever the paths of its parts reach outside its folder. */
function findPluginNeeds(
  name: string,
  tree: Tree,
  resolve: (reference: Reference) => Target | undefined,
): FoundNeeds {
  const plugin = pluginOf(readDefinition('plugin', tree, name, name).definition);
  // A plugin's other files are mostly its authors' tools.
  const definitions = tree.filter(({ path }) => plugin?.parts.some((part) => part.file === path));
  const { needs, mentions } = search('plugin', definitions, undefined, (reference) =>
    reference.text.startsWith('../') ? resolve(reference) : undefined,
  );
  const file = plugin?.manifest.dependencies ? plugin.manifestPath : tree.find(isEntryFile)?.path;
  const text = plugin && file === plugin.manifestPath && file ? plugin.readText(file) : '';
  const line = countLines(text.slice(0, Math.max(0, text.indexOf('"dependencies"'))));
  const dependencies = (plugin?.dependencies ?? []).map(
    (other): FoundNeed => ({
      kind: 'plugin',
      path: '',
      name: slugOf(other),
      reference: other,
      file: file ?? '',
      line,
    }),
  );
  return { needs: [...dependencies, ...needs], mentions };
}

/** Whether it is another plugin that is needed, and not the root of the one that a skill was taken from. */
export function isDependency({ kind, name }: FoundNeed): boolean {
  return kind === 'plugin' && isSlug(name);
}

/** Such a need is met only if the very path resolves. Any other is met by an item of that name. */
export function isRelative({ reference }: FoundNeed): boolean {
  return reference.startsWith('../');
}

/** The same for all references that are met together. */
export function needKey(need: FoundNeed): string {
  return isRelative(need)
    ? need.reference
    : `${need.kind}:${need.path || (need.kind === 'plugin' && !isDependency(need) ? '' : need.name)}`;
}

function search(
  kind: ItemKind,
  tree: Tree,
  frontmatter: Readonly<Record<string, unknown>> | undefined,
  resolve: (reference: Reference) => Target | undefined,
): FoundNeeds {
  const own = definitionFile(kind, tree);
  const [needs, mentions] = [new Map<string, FoundNeed>(), new Map<string, FoundNeed>()];
  for (const file of own ? [own, ...tree.filter((other) => other !== own)] : kind === 'plugin' ? tree : []) {
    const text = file === own ? decodeText(bytesOf(file)) : textWithPaths(file);
    const references: Reference[] = findPathReferences(text, file.path, file === own);
    if (file === own)
      references.push(...findDeclaredReferences(kind, frontmatter ?? {}, text), ...findNameReferences(text));
    let prose: Prose | undefined;
    let last = { index: 0, line: 1, isResolved: false };
    for (const reference of references.sort((a, b) => a.index - b.index)) {
      const { index } = reference;
      const target = last.isResolved && last.index === index ? undefined : resolve(reference);
      if (!target) continue;
      last = { index, line: last.line + countLines(text.slice(last.index, index)) - 1, isResolved: true };
      const need = {
        ...target,
        name: nameOf(target, reference),
        reference: reference.text,
        file: file.path,
        line: last.line,
      };
      const key = needKey(need);
      if (needs.has(key)) continue;
      if (MARKDOWN.test(file.path)) prose ??= new Prose(text);
      const isMention =
        UNUSED.test(file.path) ||
        (prose
          ? isPassing(reference, target, prose, file === own || kind === 'plugin')
          : isInCommentOrMessage(text, index));
      if (!isMention) needs.set(key, need);
      else if ('path' in reference && !mentions.has(key)) mentions.set(key, need);
    }
  }
  return {
    needs: [...needs.values()],
    mentions: [...mentions].flatMap(([key, each]) => (needs.has(key) ? [] : [each])),
  };
}

/** Most files have no path that leaves them, and are not worth decoding. */
function textWithPaths(file: TreeFile): string {
  if (file.kind === 'link' || file.size > LARGE_FILE_BYTES) return '';
  const bytes = bytesOf(file);
  const mayHavePath = ['../', 'PLUGIN_ROOT', '{baseDir}', '/skills/'].some((start) => bytes.includes(start));
  return mayHavePath && !bytes.includes(0) ? decodeText(bytes) : '';
}

function nameOf({ kind, path }: Target, reference: Reference): string {
  if ('name' in reference) return reference.name;
  if (kind === 'file' || kind === 'plugin') return reference.text;
  return kind === 'skill' ? splitPath(path)[1] : fileLabel(path);
}
