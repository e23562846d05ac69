// How much of its text, or of a plugin's file names, one item has in common with others.

import type { Definition } from '../../../items/definition.js';
import type { LockEntry } from '../../../project/lock-entry.js';
import { listedAt, withinItem } from '../../../sources/item-files.js';
import type { SourceItem } from '../../../sources/source-item.js';

export type Traits = ReadonlySet<string>;

export function traitsOf({ kind, snapshot, candidate, declared, definition }: SourceItem): Traits {
  if (kind !== 'plugin') return phrasesOf(definition);
  const paths = listedAt(snapshot, candidate.path).map((file) => withinItem(file, kind, candidate.path).path);
  return pluginTraits(paths, declared);
}

type Text = Partial<Pick<Definition, 'description' | 'body'>>;

/** Pairs of neighbouring words, which survive rewrapping and light editing. */
export function phrasesOf({ description = '', body = '' }: Text = {}): Traits {
  const words = `${description} ${body}`.toLowerCase().match(/[\p{L}\p{N}]+/gu) ?? [];
  return new Set(words.slice(1).map((word, at) => `${words[at]} ${word}`));
}

/** Plugins that share their marketplace's root differ only in the skills that their entries list. */
export function pluginTraits(paths: readonly string[], declared: LockEntry['declared']): Traits {
  if (declared?.onlyListedSkills) return new Set([declared.skills].flat().map(String));
  // Most plugins have these, whatever they do.
  return new Set(paths.filter((path) => !/^(\.[\w-]+\/plugin\.json|README\.md|LICENSE(\.\w+)?)$/.test(path)));
}

/** Gives a function for the likeness, from 0 to 1, to each of `others` in order. It visits only the traits that are shared. */
export function likenessTo(others: readonly Traits[]): (traits: Traits) => number[] {
  const holders = new Map<string, number[]>();
  for (const [at, traits] of others.entries()) {
    for (const trait of traits) holders.get(trait)?.push(at) ?? holders.set(trait, [at]);
  }
  const sizes = others.map(({ size }) => size);
  return (traits) => {
    const shared = new Uint32Array(sizes.length);
    for (const trait of traits) {
      for (const at of holders.get(trait) ?? []) shared[at] = (shared[at] ?? 0) + 1;
    }
    return sizes.map((size, at) => (2 * (shared[at] ?? 0)) / (size + traits.size || 1));
  };
}
