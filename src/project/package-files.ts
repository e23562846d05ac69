import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { VERSION } from '../core/build.js';
import { SkillkeepError } from '../core/errors.js';
import { isInside } from '../core/paths.js';
import { foldersUpward } from '../disk/paths.js';

const CLI_FILE = 'dist/cli/main.cjs';

/** The folder of the skills that ship in the package. Undefined if a host's build left it out. */
export function findBundledSkillsDir(): string | undefined {
  return findInPackage('skills');
}

/** Like `findBundledSkillsDir`, for work that cannot go on without the folder. */
export function bundledSkillsDir(): string {
  const dir = findBundledSkillsDir();
  if (dir) return dir;
  throw new SkillkeepError(
    'missing-bundled-skills',
    "skillkeep's bundled skills are not part of this build.",
    'Deploy node_modules/skillkeep with your program, as its docs/deploying.md shows.',
  );
}

export function bundledSkillNames(): string[] {
  const dir = findBundledSkillsDir();
  return dir ? readdirSync(dir) : [];
}

/** The program that a client's hook starts. Throws if a host's build left it out. */
export function cliPath(): string {
  const path = findInPackage(CLI_FILE);
  if (path) return path;
  throw new SkillkeepError(
    'missing-cli',
    "Hooks run skillkeep's command line program, which is not part of this build.",
    'Install skillkeep, and run "skillkeep enforce".',
  );
}

/** Whether a host's build has bundled the library, or has copied only the files that it saw imported. */
export function isRepackaged(): boolean {
  const [dir, file] = [findPackageDir(), runningFile()];
  return !(dir && file && isInside(dir, file) && existsSync(join(dir, CLI_FILE)));
}

export function findInPackage(name: string): string | undefined {
  const dir = findPackageDir();
  return dir && existsSync(join(dir, name)) ? join(dir, name) : undefined;
}

/**
 * The package is above this module, unless a host has bundled the module. It may then be in a node_modules
 * above the bundle. The working folder is never searched, since it may be an untrusted repository.
 */
export function findPackageDir(): string | undefined {
  const file = runningFile();
  if (!file) return undefined;
  return [...foldersUpward(dirname(file))]
    .flatMap((folder) => [folder, join(folder, 'node_modules', 'skillkeep')])
    .find(holdsThisPackage);
}

/** A CommonJS bundle has an empty `import.meta`, and `__filename` instead. */
function runningFile(): string | undefined {
  const url: string | undefined = import.meta.url;
  if (url?.startsWith('file:')) return fileURLToPath(url);
  return typeof __filename === 'string' ? __filename : undefined;
}

function holdsThisPackage(folder: string): boolean {
  try {
    const { name, version } = JSON.parse(readFileSync(join(folder, 'package.json'), 'utf8'));
    return name === 'skillkeep' && version === VERSION;
  } catch {
    // Most folders have no package.json, and one that cannot be read proves nothing.
    return false;
  }
}
