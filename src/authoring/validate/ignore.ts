// What `validate` leaves alone: fixtures, and what the settings name.
import { SkillkeepError } from '../../core/errors.js';
import { isInside } from '../../core/paths.js';
import { closestWord } from '../../core/suggest.js';
import { portableRelative } from '../../disk/paths.js';
import { globAlternatives } from '../../format/braces.js';
import { reasonToPassOver } from '../../items/finder.js';
import { compileNames, namesOfGlob } from '../../policy/globs.js';
import { findPlaces } from '../../project/places.js';
import { scopesInReach } from '../../project/scope.js';
import { readSettings } from '../../project/settings.js';
import { CODES, isCode } from './codes.js';
import type { Subject } from './find.js';

export interface Ignores {
  coversPath(path: string): boolean;
  coversCode(code: string): boolean;
}

/** From every project's skillkeep.json in reach of a folder. Paths start from that file's folder. */
export function readIgnores(folder: string): Ignores {
  const scopes = scopesInReach(findPlaces({ cwd: folder })).filter(({ name }) => name === 'project');
  const tests: ((path: string) => boolean)[] = [];
  const codes = new Set<string>();
  for (const scope of scopes) {
    const { ignorePaths = [], ignoreCodes = [] } = readSettings(scope).validate ?? {};
    for (const glob of ignorePaths.flatMap(globAlternatives)) {
      const matches = compileNames(namesOfGlob(glob));
      tests.push(
        (path) => isInside(scope.root, path) && matches(portableRelative(scope.root, path).split('/')),
      );
    }
    for (const code of ignoreCodes) codes.add(requireCode(code, scope.settingsPath));
  }
  return { coversPath: (path) => tests.some((test) => test(path)), coversCode: (code) => codes.has(code) };
}

function requireCode(code: string, path: string): string {
  if (isCode(code)) return code;
  const closest = closestWord(code, Object.keys(CODES));
  const hint = closest
    ? `Did you mean "${closest}"?`
    : 'Give a code as a finding shows it, such as "missing-file".';
  throw new SkillkeepError(
    'invalid-settings',
    `In ${path}, "${code}" of "validate.ignoreCodes" is no code.`,
    hint,
  );
}

/** A fixture is often wrong on purpose. It is checked if its folder is named. */
export function isFixture({ found }: Subject): boolean {
  return !!found && reasonToPassOver({ path: found.path }) !== undefined;
}
