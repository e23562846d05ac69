import { basename, dirname, relative } from 'node:path';
import type { HeldFile } from './action.js';
import { type Location, pathBelow } from './file-locator.js';
import { findReached } from './git-files.js';
import { appliesTo, type CompiledRule, type JudgedAction } from './rule-list.js';

const MOST_EXCLUDED = 8;

/** The call with the files that `rules` match left out, if it reaches them only by searching or packing a folder. */
export function formWithout(
  rules: readonly CompiledRule[],
  { tool, action, locator }: JudgedAction,
): string | undefined {
  const [folder, another] = action.files.find(({ below, git }) => below || git)?.folders ?? [];
  if (!action.without || action.doubt || action.origin || folder === undefined || another) return undefined;
  const held = new Map<string, HeldFile>();
  for (const file of action.files) {
    const isMatch = (place: Location): boolean =>
      rules.some((rule) => appliesTo(rule, tool, file) && rule.path?.(place));
    const { found, isComplete } = findReached(file, locator);
    const named = locator.named(file);
    if (!isComplete || file.isMentioned || (named ? named.some(isMatch) : !file.guessed || file.below))
      return undefined;
    for (const { path } of found.filter(isMatch)) {
      // A denied folder is left out whole.
      let top = path;
      for (let up = dirname(top); up !== top && isMatch({ path: up, real: up }); up = dirname(top)) top = up;
      const start = file.git ? locator.place(folder).real : folder;
      const near = pathBelow(start, top) ?? relative(start, top).replaceAll('\\', '/');
      held.set(top, { name: basename(top), path: near, isFolder: top !== path });
    }
  }
  const files = [...held.values()];
  // Programs take what they are to leave out as a pattern.
  const isPlain = files.every(({ path }) => !/[*?[\]{}\\,\p{Cc}]/u.test(path));
  return files.length > 0 && files.length <= MOST_EXCLUDED && isPlain ? action.without(files) : undefined;
}
