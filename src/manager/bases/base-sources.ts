// Where bases and their items come from. A base is untrusted, so none of its addresses may lead into this machine.
import { existsSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { pathToFileURL } from 'node:url';
import { hasCode, SkillkeepError } from '../../core/errors.js';
import type { Origin } from '../../project/lock-entry.js';
import { isGitOrigin } from '../../sources/git/remote-url.js';
import { plainPath } from '../../sources/item-files.js';
import { locateRecorded } from '../../sources/locator.js';
import type { Locator } from '../../sources/source.js';
import { resolveAddress } from '../consent/accept.js';
import type { Layout } from '../installed/layout.js';

export function invalidBase(
  base: string,
  fault: string,
  hint = 'Have that mended in the base.',
): SkillkeepError {
  return new SkillkeepError('invalid-base', `The base ${base} cannot be used. ${fault}`, hint);
}

/** The repository that an entry of `extends` names. `extender` is the base with that entry, if the project is not. */
export function locateBase(
  name: string,
  { places, scope }: Layout,
  extender?: { readonly name: string; readonly origin: Origin },
): Locator {
  const located = locateRecorded(name, { ...places, cwd: scope.root }, scope);
  if (located.secretUrl && located.secretUrl !== located.source) {
    const hint = "Take them out, and let git's credential helper supply them.";
    throw new SkillkeepError(
      'invalid-base',
      `The address of the base ${located.source} holds credentials.`,
      hint,
    );
  }
  const folder = located.source_type === 'local' ? resolve(scope.root, located.source) : undefined;
  const locator =
    folder && existsSync(join(folder, '.git'))
      ? {
          source_type: 'git',
          source: located.source.startsWith('./') ? located.source : pathToFileURL(folder).href,
        }
      : { ...located, source_type: located.source_type.replace('any-url', 'git') };
  // A relative path would start from the project, and not from the base that has it.
  const isAbsolutePath = /^(?:file:|[\\/]|[a-z]:[\\/])/i.test(name.replace(/^git\+/, ''));
  if (extender && isOnThisMachine(locator) && !(isAbsolutePath && isOnThisMachine(extender.origin)))
    throw invalidBase(extender.name, `It extends ${name}, a path on its author's machine.`);
  if (isGitOrigin(locator) && !('skill' in locator && locator.skill)) return locator;
  const hint = 'Name a git repository, as owner/repo, owner/repo/folder#ref or a URL.';
  throw new SkillkeepError('invalid-base', `The base ${name} is not a git repository.`, hint);
}

export function isOnThisMachine({ source_type, source }: Origin): boolean {
  return ['local', 'link'].includes(source_type) || /^(?:\.\/|file:)/i.test(source);
}

/** One spelling for a base, at whichever commit. */
export function baseAddress(origin: Origin, layout: Layout): string {
  return `${resolveAddress(origin, layout)}#${plainPath(origin.path)}`;
}

/** The addresses by which a base could name this project: its folder, and where it is published. */
export function findOwnAddresses(layout: Layout): string[] {
  const ask = (...args: string[]): string => layout.git.ask(layout.scope.root, ...args)?.trim() ?? '';
  const [top, path] = ask('rev-parse', '--show-toplevel', '--show-prefix').split('\n');
  if (!top) return [];
  return [pathToFileURL(top).href, ask('config', '--get', 'remote.origin.url')]
    .filter(Boolean)
    .flatMap((url) => {
      try {
        return baseAddress({ ...locateRecorded(url, layout.places, layout.scope), path }, layout);
      } catch (error) {
        if (!hasCode(error, 'invalid-source', 'insecure-source', 'source-not-found')) throw error;
        return [];
      }
    });
}
