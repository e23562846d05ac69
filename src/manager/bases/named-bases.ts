// What a typed word means among a project's bases.
import { SkillkeepError } from '../../core/errors.js';
import { shellWord } from '../../core/shell-word.js';
import { allBases, type LockedBases } from '../../project/locked-bases.js';
import type { Layout } from '../installed/layout.js';
import { baseAddress, locateBase } from './base-sources.js';

/** The entries of `extends` that a typed word means: by their text, or by any spelling of their repository. */
export function findBasesNamed(typed: string, names: readonly string[], layout: Layout): string[] {
  const addressOf = (name: string): string | undefined => {
    try {
      return baseAddress(locateBase(name, layout), layout);
    } catch (error) {
      if (error instanceof SkillkeepError) return undefined;
      throw error;
    }
  };
  const wanted = names.length > 0 ? addressOf(typed) : undefined;
  return names.filter((name) => name === typed || (wanted !== undefined && addressOf(name) === wanted));
}

/** For a word that means no item. If it means a base, this throws with what can be done about that base. */
export function refuseBaseName(typed: string, bases: LockedBases | undefined, layout: Layout): void {
  const isAmong = (names: string[]): boolean => findBasesNamed(typed, names, layout).length > 0;
  if (isAmong(Object.keys(bases ?? {}))) {
    const hint = `${layout.command(`update ${shellWord(typed)}`)} moves it. To leave it, take it out of "extends" and run ${layout.command('install')}.`;
    throw new SkillkeepError('inherited', `${typed} is a base, and no item.`, hint);
  }
  const [outer] =
    Object.entries(bases ?? {}).find(([, base]) => isAmong(allBases(base.bases).map(({ name }) => name))) ??
    [];
  if (outer === undefined) return;
  throw new SkillkeepError(
    'inherited',
    `${typed} is a base of ${outer}, and moves only with that.`,
    `Name ${outer} in its place. If that has pinned an older commit, first run "skillkeep update" there and push the result.`,
  );
}
