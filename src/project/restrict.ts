// The setting `restrict`: what users add to a skill's own restrictions.
import type { Diagnostic } from '../core/diagnostic.js';
import { didYouMean } from '../core/suggest.js';
import { readTextIfExists } from '../disk/files.js';
import type { SkillLimits } from '../format/skill.js';
import { type Names, settingsIndex } from '../items/names.js';
import { type RestrictEntry, readEffectiveSettings } from './effective-settings.js';
import type { Places } from './places.js';

export interface Restrict {
  readonly entries: readonly RestrictEntry[];
  /** To spread into a skill or a command. It is empty if no entry names it. */
  limitsOn(names: Names): { restrict?: readonly SkillLimits[] };
}

const NO_TOOLS: SkillLimits = { disallowedTools: ['*'] };

/** A file with `restrict` or a base that cannot be read may name any skill, so until it is mended every skill gets no tools. */
export function readRestrict(places: Places): Restrict {
  const unreadable: string[] = [];
  const { restrict: entries } = readEffectiveSettings(places, {
    onError: (_, path) => unreadable.push(path),
  });
  const isUnknown = unreadable.some(mayHoldRestrict);
  const entriesFor = restrictIndex(entries);
  return {
    entries,
    limitsOn(names): ReturnType<Restrict['limitsOn']> {
      if (isUnknown) return { restrict: [NO_TOOLS] };
      const restrict = entriesFor(names).map(({ limits }) => limits);
      return restrict.length > 0 ? { restrict } : {};
    },
  };
}

function mayHoldRestrict(path: string): boolean {
  try {
    return /\b(?:restrict|extends)\b/.test(readTextIfExists(path) ?? '');
  } catch {
    return true;
  }
}

/** Gives a function for the entries that name a skill. */
export function restrictIndex(entries: readonly RestrictEntry[]): (names: Names) => RestrictEntry[] {
  const find = settingsIndex(entries, ({ name, newNames }) => [name, ...newNames]);
  return (names) => find('skill', names);
}

/** A misspelt entry restricts nothing. One in the user's own file or a base may be meant for another project's skill. */
export function unmatchedEntry({ name, scope, base }: RestrictEntry, known: readonly string[]): Diagnostic {
  const guess = didYouMean(name, known);
  return {
    code: 'unknown-restrict',
    severity: (scope.name === 'user' || base) && !guess ? 'info' : 'warning',
    message: `"restrict"${base ? ` of the base ${base}` : ''} lists "${name}", which is the name of no skill here, so it restricts nothing.`,
    path: scope.settingsPath,
    hint: base
      ? `${guess}Only the base can change it. It holds as soon as a skill here has that name.`
      : `${guess}Correct it, or remove it.`,
  };
}
