import { dirname, relative, resolve } from 'node:path';
import { hasCode, SkillkeepError } from '../../core/errors.js';
import { isInside } from '../../core/paths.js';
import { closestWord } from '../../core/suggest.js';
import { portableRelative } from '../../disk/paths.js';
import { compileGlobs } from '../../policy/globs.js';
import { readEffectiveSettings } from '../../project/effective-settings.js';
import { findPlaces, SETTINGS_NAME } from '../../project/places.js';
import { CODES, isCode } from './codes.js';
import type { NearbyFiles } from './nearby-files.js';

export interface Ignores {
  coversPath(path: string): boolean;
  coversCode(code: string): boolean;
}

/**
 * Gives what the settings ignore for a file at or below `root`: those in reach of `root`, and those of the packages on
 * the way down. A file that is ignored from above needs no settings of its own, which may be broken on purpose.
 */
export function ignoresBelow(root: string, around: NearbyFiles): (path: string) => Ignores {
  const known = new Map([[root, readIgnores(root)]]);
  const inFolder = (folder: string): Ignores => {
    let ignores = known.get(folder.length < root.length ? root : folder);
    if (ignores) return ignores;
    ignores = inFolder(dirname(folder));
    // Hidden folders hold installed items, whose settings are their authors'.
    const hasOwn =
      around.list(folder).has(SETTINGS_NAME) && !/(?:^|\/)\./.test(portableRelative(root, folder));
    if (hasOwn && !ignores.coversPath(folder)) ignores = readIgnores(folder);
    known.set(folder, ignores);
    return ignores;
  };
  return (path) => inFolder(dirname(path));
}

/** Paths start from the folder of the skillkeep.json that lists them. */
function readIgnores(folder: string): Ignores {
  const places = findPlaces({ cwd: folder });
  const { files } = readEffectiveSettings(places, {
    // Neither a base nor the user's own file has a say here, so a fault in those stops nothing.
    onError(error, path) {
      if (hasCode(error, 'invalid-settings') && places.projectFolders.includes(dirname(path))) throw error;
    },
  });
  const tests: ((path: string) => boolean)[] = [];
  const codes = new Set<string>();
  for (const { scope, settings } of files.filter((file) => file.scope.name === 'project')) {
    const { ignorePaths = [], ignoreCodes = [] } = settings.validate ?? {};
    // A backslash before a plain character escapes nothing, so it is Windows' separator.
    const matches = compileGlobs(ignorePaths.map((glob) => glob.replace(/\\(?=[\w.]|$)/g, '/')));
    if (ignorePaths.length > 0)
      tests.push(
        (path) => isInside(scope.root, path) && matches(portableRelative(scope.root, path).split('/')),
      );
    for (const code of ignoreCodes) codes.add(requireCode(code, scope.settingsPath));
  }
  return {
    // The scopes are real paths, and the folder may have been named through a link.
    coversPath: (path) => tests.some((test) => test(resolve(places.cwd, relative(folder, path)))),
    coversCode: (code) => codes.has(code),
  };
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
