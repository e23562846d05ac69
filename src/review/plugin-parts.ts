// A plugin's skills, commands and subagents are reviewed as each would be by itself: key by key, with prose unasked.

import type { Tree } from '../disk/tree.js';
import { SKILL_FILE } from '../format/skill.js';
import { type Definition, pluginOf, readDefinition } from '../items/definition.js';
import type { ItemKind } from '../items/kinds.js';
import { parseCommand } from '../items/parse-command.js';
import type { PluginPart } from '../items/plugin.js';
import { changedKeys } from './frontmatter-change.js';
import type { ItemFile } from './item-file.js';
import { loosenedLimits } from './limits-change.js';
import { keyLines, limitsOf } from './tree-footprint.js';
import type { Widening } from './widening.js';

/** With the frontmatter key that it is about. */
type KeyWidening = Widening & { readonly key: string };

type Kind = PluginPart['kind'];

/** For each file that defines a part in both versions, what kind of part that is. */
export function partsInBoth(before: Definition | undefined, after: Definition): Map<string, Kind> {
  const old = new Set(pluginOf(before)?.parts.map(({ kind, file }) => `${kind} ${file}`));
  return new Map(
    pluginOf(after)?.parts.flatMap(({ kind, file }) =>
      old.has(`${kind} ${file}`) ? [[file, kind] as const] : [],
    ),
  );
}

/** Undefined if the file is to be judged whole: it is also something that can run, or a version does not load. */
export function changedPart(kind: Kind, before: ItemFile, after: ItemFile): KeyWidening[] | undefined {
  if ([before, after].some(({ type, hasOtherUse }) => type !== 'definition' || hasOtherUse)) return undefined;
  if (before.text === after.text) return [];
  const [old, next] = [readPart(kind, before), readPart(kind, after)];
  return old && next && changedDefinition(kind === 'command' ? 'skill' : kind, old, next, after);
}

/** What a definition's frontmatter newly allows, each with its line in `file`. */
export function changedDefinition(
  kind: ItemKind,
  old: Definition | undefined,
  next: Definition,
  file: ItemFile | undefined,
): KeyWidening[] {
  const lineOf = keyLines(file?.text ?? '');
  return [...loosenedLimits(limitsOf(kind, old), limitsOf(kind, next)), ...changedKeys(old, next)].map(
    (widening) => ({
      ...widening,
      file: file?.source.path,
      ...(lineOf(widening.key) && { line: lineOf(widening.key) }),
    }),
  );
}

function readPart(kind: Kind, { source, text = '' }: ItemFile): Definition | undefined {
  const tree: Tree = [{ ...source, path: SKILL_FILE }];
  if (kind !== 'command') return readDefinition(kind, tree, 'part', source.path).definition;
  const command = parseCommand(text, { name: 'part', path: source.path }, []);
  return command && { ...command, frontmatter: command.frontmatter ?? {} };
}
