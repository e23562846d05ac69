import { existsSync, statSync } from 'node:fs';
import { basename, dirname, isAbsolute, join, resolve } from 'node:path';
import { fileURLToPath, pathToFileURL } from 'node:url';
import { SkillkeepError } from '../core/errors.js';
import { isInside } from '../core/paths.js';
import { didYouMean } from '../core/suggest.js';
import { portableRelative, resolveRealPath } from '../disk/paths.js';
import { nameFault } from '../format/names.js';
import { isSkillFileName } from '../format/skill.js';
import type { Origin } from '../project/lock-entry.js';
import { bundledSkillNames } from '../project/package-files.js';
import type { Places } from '../project/places.js';
import type { Scope } from '../project/scope.js';
import { HOST_ALIAS, isGitOrigin, SCP_LIKE } from './git/remote-url.js';
import type { Locator } from './source.js';
import { parseUrl } from './urls.js';
import { locateUrl } from './web-locator.js';

const SHORTHAND = /^(\w[\w.-]*)\/([\w.-]+?)(?:\.git)?(?:\/([^@]*?))?\/?(?:@([^@]+))?$/;
const NPM_SPEC = /^((?:@\w[\w.-]*\/)?\w[\w.-]*)(?:@([\w^~<>=*][\w.^~<>=*|+ -]*))?$/;

/** What follows `@` is a skill's name, unless it is plainly a version, a range or a commit. */
const VERSION = /^(?:[\^~<>=*]|v?\d+\.[\dx*]|[0-9a-f]{40}$)/;

const FORMS =
  'Give a folder, owner/repo, a git or https URL, npm:<package>, official/<name> or bundled/<name>.';

/** Reads what the user typed as a source. It looks at the disk, but not at the network. */
export function locate(typed: string, places: Places, scope: Scope): Locator {
  const text = typed.trim();
  if (/\p{Cc}|%00/u.test(text)) {
    throw new SkillkeepError('invalid-source', 'The source holds a control character.', FORMS);
  }
  const wholePath = localPath(text, places);
  if (/^[.~/\\]|^[a-z]:[\\/]/i.test(text) && existsSync(wholePath)) {
    return locateLocal(wholePath, undefined, scope);
  }
  // A password with an unencoded "#" would be cut there, and its first half shown as a host and port.
  if (/^https?:\/\/[^/@]*:\D[^/@]*#.*@/i.test(text)) parseUrl(text);
  const [, address = '', fragment = ''] = /^([^#]*)#?(.*)$/s.exec(text) ?? [];
  const [, before, after] = /^(.*?)@([^@/\d][^@/]*)$/s.exec(fragment) ?? [];
  const [ref = '', skill] = after && !VERSION.test(after) ? [before, after] : [fragment];
  const locator = locateAddress(address, ref.replace(/^semver:/, '') || undefined, places, scope);
  const isVersion = isGitOrigin(locator) && !locator.ref && VERSION.test(locator.skill ?? '');
  return isVersion ? { ...locator, ref: locator.skill, skill } : { ...locator, ...(skill && { skill }) };
}

/** Reads a source that a file records. That means the same for everyone, whatever their `GH_HOST` is. */
export function locateRecorded(text: string, places: Places, scope: Scope): Locator {
  return locate(text, { ...places, env: { ...places.env, GH_HOST: undefined } }, scope);
}

function locateAddress(address: string, ref: string | undefined, places: Places, scope: Scope): Locator {
  const [, prefix, rest = ''] =
    /^(npm:|github:|gitlab:|git\+|git:(?!\/\/)|(?:official|bundled)(?:\/|$))(.*)$/s.exec(address) ?? [];
  if (prefix === 'npm:') return { ...locateNpm(rest), ...(ref && { skill: ref }) };
  if (prefix === 'github:') return locateShorthand(rest, ref);
  if (prefix === 'gitlab:') {
    const [, project, skill] = /^(.*?)(?:\.git)?\/?(?:@([^@/]+))?$/s.exec(rest) ?? [];
    return { source_type: 'git', source: `https://gitlab.com/${project}.git`, ref, skill };
  }
  if (prefix?.startsWith('official')) {
    return { source_type: 'official', source: 'official', ref, path: slugPath('skills/', rest) };
  }
  if (prefix?.startsWith('bundled')) {
    return { source_type: 'bundled', source: 'bundled', path: slugPath('', rest) };
  }
  // npm writes `ssh://git@host:owner/repo`, which is no URL.
  const plain = (prefix ? rest : address).replace(
    /^ssh:\/\/((?:[\w.~-]+@)?[\w.-]+:(?!\d*(?:\/|$))[^@]+)$/,
    '$1',
  );
  if (/^file:\/\//i.test(plain)) return locateFileUrl(plain, ref, scope);
  if (/^[a-z][a-z0-9+]*:\/\//i.test(plain)) return locateUrl(parseUrl(plain), ref, prefix !== undefined);
  const path = localPath(plain, places);
  const [, remote = plain, skill] = /^(.+\.git)@([^@/:]+)$/.exec(plain) ?? [];
  if (SCP_LIKE.test(remote) || (HOST_ALIAS.test(remote) && !existsSync(path))) {
    return { source_type: 'git', source: remote, ref, skill };
  }
  if (plain !== '' && existsSync(path)) return locateLocal(path, ref, scope);
  if (/^[.~/\\]/.test(plain) || isAbsolute(plain)) throw noSuchPath(path);
  if (/^[\w-]+(\.[\w-]+)+\//.test(plain)) return locateUrl(parseUrl(`https://${plain}`), ref, false);
  if (bundledSkillNames().includes(plain)) {
    return { source_type: 'bundled', source: 'bundled', path: plain };
  }
  return onGithubHost(locateShorthand(plain, ref), places);
}

/** As for `gh`, `GH_HOST` says where `owner/repo` is. The full address is what gets checked and locked. */
function onGithubHost(locator: Locator, { env }: Places): Locator {
  const host = env.GH_HOST?.trim()
    .toLowerCase()
    .replace(/^https:\/\/|\/$/g, '');
  if (!host || host === 'github.com') return locator;
  if (/^\w[\w.-]*(:\d+)?$/.test(host)) {
    return { ...locator, source_type: 'git', source: `https://${host}/${locator.source}.git` };
  }
  const hint = 'Set it to a name such as github.example.com, or unset it.';
  throw new SkillkeepError('invalid-source', 'GH_HOST is not the name of a host.', hint);
}

function localPath(text: string, { cwd, home }: Places): string {
  return /^~([\\/]|$)/.test(text) ? join(home, text.slice(1)) : resolve(cwd, text);
}

function locateShorthand(text: string, ref: string | undefined): Locator {
  const [, owner, repo, path, skill] = SHORTHAND.exec(text) ?? [];
  if (owner && repo) {
    return { source_type: 'github', source: `${owner}/${repo}`, ref, path: path || undefined, skill };
  }
  const hint = didYouMean(text, bundledSkillNames()) + FORMS;
  throw new SkillkeepError('invalid-source', `"${text}" is not a source that skillkeep knows.`, hint);
}

export function locateNpm(spec: string): Locator {
  const [, name, range] = NPM_SPEC.exec(spec) ?? [];
  // npm would read these as files, and anything else as a git repository, whose scripts it runs.
  if (name && !/\.(tgz|tar|tar\.gz)$/i.test(spec)) return { source_type: 'npm', source: name, ref: range };
  const hint = 'Write npm:<package>, or npm:<package>@<version or range>.';
  throw new SkillkeepError('invalid-source', `"${spec}" is not a package of a registry.`, hint);
}

function slugPath(prefix: string, slug: string): string | undefined {
  const fault = slug === '' ? undefined : nameFault(slug);
  if (!fault) return slug === '' ? undefined : prefix + slug;
  throw new SkillkeepError(
    'invalid-source',
    `The name "${slug}" ${fault}.`,
    '"skillkeep registry list" shows the names.',
  );
}

function locateFileUrl(url: string, ref: string | undefined, scope: Scope): Locator {
  const whole = filePathOf(url);
  const [, shorter = whole, skill] = existsSync(whole) ? [] : (/^(.*)@([^@/\\]+)$/s.exec(whole) ?? []);
  const isPlainFolder =
    existsSync(shorter) && !existsSync(join(shorter, '.git')) && !isBareRepository(shorter);
  return {
    ...(isPlainFolder ? locateLocal(shorter, ref, scope) : locateRepository(shorter, ref, scope)),
    skill,
  };
}

function filePathOf(url: string): string {
  try {
    return fileURLToPath(url);
  } catch (error) {
    const message = `"${url}" is not the URL of a file on this machine.`;
    throw new SkillkeepError('invalid-source', message, 'Write file:///path, or just the path.', {
      cause: error,
    });
  }
}

function locateLocal(path: string, ref: string | undefined, scope: Scope): Locator {
  if (ref !== undefined || isBareRepository(path)) return locateRepository(path, ref, scope);
  if (isSkillFileName(basename(path)) && statSync(path).isFile()) {
    return { source_type: 'local', source: storedPath(dirname(path), scope), path: basename(path) };
  }
  return { source_type: 'local', source: storedPath(path, scope) };
}

function locateRepository(path: string, ref: string | undefined, scope: Scope): Locator {
  const stored = storedPath(path, scope);
  return { source_type: 'git', source: isAbsolute(stored) ? pathToFileURL(stored).href : stored, ref };
}

function isBareRepository(path: string): boolean {
  return ['HEAD', 'objects', 'refs'].every((name) => existsSync(join(path, name)));
}

/** A path inside the project is stored from its root, so that it holds in every clone. */
function storedPath(path: string, scope: Scope): string {
  const real = resolveRealPath(path);
  return scope.name === 'project' && isInside(scope.root, real)
    ? `./${portableRelative(scope.root, real)}`
    : real;
}

export function noSuchPath(path: string): SkillkeepError {
  return new SkillkeepError('source-not-found', `${path} does not exist.`, 'Check the path.');
}

/** An origin as `add` takes it, for a command in a hint. */
export function typedAddress({ source_type, source, ref, path }: Origin): string {
  if (source_type === 'npm') return `npm:${source}${ref ? `@${ref}` : ''}`;
  return `${source}${source_type === 'github' && path ? `/${path}` : ''}${ref ? `#${ref}` : ''}`;
}
