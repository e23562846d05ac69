import { posix } from 'node:path';
import type { DeniedPath } from '../../clients/sandboxes.js';
import { globAlternatives } from '../../format/braces.js';
import { splitGlobs } from '../../format/globs.js';
import { parseRule } from '../../format/rules.js';
import { portable } from '../../policy/file-locator.js';
import { hasWildcard, namesOfGlob } from '../../policy/globs.js';
import { deniedNames } from '../../policy/path-pattern.js';
import type { EffectiveSettings } from '../../project/effective-settings.js';

export interface PathRules {
  readonly paths: readonly DeniedPath[];
  /** Rules about files that no sandbox can take. */
  readonly others: readonly string[];
  /** Exceptions, such as `Read(!.env.example)`. One could reopen what another settings file denies. */
  readonly exceptions: readonly string[];
}

const ACCESS = new Map<string, DeniedPath['access']>([
  ['read', 'read'],
  ['write', 'write'],
  ['edit', 'write'],
]);

/** The policy's deny rules for files, as patterns that need no knowledge of rules. */
export function pathRulesOf({ policy }: EffectiveSettings, home: string): PathRules {
  const paths = new Map<string, DeniedPath>();
  const [others, exceptions] = [new Set<string>(), new Set<string>()];
  for (const { cwd, deny } of [policy, ...policy.inherited]) {
    for (const rule of deny) {
      const { tool, specifier = '*' } = parseRule(rule);
      const access = ACCESS.get(tool.toLowerCase());
      if (!access) continue;
      const spelt = specifier
        .replace(/\$\{CLAUDE_PROJECT_DIR\}/g, '.')
        .replace(/\$(?:HOME\b|\{HOME\})/g, '~');
      for (const glob of splitGlobs(spelt).flatMap((each) => globAlternatives(each))) {
        if (glob.startsWith('!')) exceptions.add(rule);
        // With all of the project closed, no command could start in it.
        else if (/^[./*]*$|^\w+:|\p{Cc}/u.test(glob)) others.add(rule);
        else {
          for (const [base, route] of readingsOf(glob, access, cwd, home)) {
            const path = { rule, access, ...locate(portable(base), route, portable(policy.cwd)) };
            paths.set(JSON.stringify({ ...path, rule: '' }), path);
          }
        }
      }
    }
  }
  return { paths: [...paths.values()], others: [...others], exceptions: [...exceptions] };
}

/** The folders that a pattern starts from, each with the rest of it. As in the judge, every reading counts. */
function readingsOf(
  glob: string,
  access: DeniedPath['access'],
  root: string,
  home: string,
): [string, string][] {
  const isFromHome = /^~(\/|$)/.test(glob);
  const names = isFromHome ? namesOfGlob(`.${glob.slice(1)}`) : deniedNames(glob);
  const route = names.join('/').replace(/(\/\*\*)+$/, '');
  if (isFromHome) return [[home, route]];
  const starts = glob.startsWith('//') ? ['/'] : [root];
  // `/a/b` may be meant from the top of the disk, but a wildcard there would have all of the disk searched.
  if (/^\/[^/*?[]+\/[^*?[]/.test(glob)) starts.push('/');
  // Writing can be barred only at a named path, so a name that counts at any depth is also named at the top.
  const routes = access === 'write' && route.startsWith('**/') ? [route, route.slice(3)] : [route];
  return starts.flatMap((start) => routes.map((each): [string, string] => [start, each]));
}

function locate(base: string, route: string, root: string): Pick<DeniedPath, 'absolute' | 'inProject'> {
  const absolute = posix.join(base, route);
  const isAtAnyDepth = route.startsWith('**/') && `${root}/`.startsWith(posix.join(base, '/'));
  const below = absolute.startsWith(`${root}/`) ? absolute.slice(root.length + 1) : undefined;
  const inProject = isAtAnyDepth ? route : below;
  return { absolute: inProject && hasWildcard(base) ? undefined : absolute, inProject };
}
