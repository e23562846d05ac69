// What a plugin's manifest, and its entry in a marketplace, say about where its parts are.
import { posix } from 'node:path';
import { SkillkeepError } from '../core/errors.js';
import { isRecord } from '../core/records.js';
import { parseJson } from '../format/json.js';
import { SKILL_FILE } from '../format/skill.js';

/** A plugin's own manifest, or its entry in a marketplace. */
export type Declaration = Readonly<Record<string, unknown>>;

export const CLAUDE_MANIFEST = '.claude-plugin/plugin.json';
export const AGENT_PLUGIN_MANIFEST = 'plugin.json';

/** From a plugin's folder. The first that is there counts. */
export const MANIFESTS = [CLAUDE_MANIFEST, AGENT_PLUGIN_MANIFEST, '.codex-plugin/plugin.json'] as const;

/** The keys under which an entry, like a manifest, gives a plugin its parts. */
// biome-ignore format: a word list reads better packed
export const PART_KEYS = [
  'skills', 'commands', 'agents', 'hooks', 'mcpServers', 'lspServers', 'outputStyles', 'monitors', 'userConfig',
  'dependencies',
] as const;

/** Parts that only Claude Code has: the key that declares each, its usual place, and what to call it. */
const OTHER_PARTS = [
  ['lspServers', '.lsp.json', 'language servers'],
  ['outputStyles', 'output-styles', 'output styles'],
  ['monitors', 'monitors', 'monitors'],
  ['workflows', 'workflows', 'workflows'],
  ['themes', 'themes', 'themes'],
  ['bin', 'bin', 'programs on the PATH'],
  ['settings', 'settings.json', 'settings'],
] as const;

const AGENT_PLUGIN_SCHEMA = /^https:\/\/agent-plugins\.org\/schemas\/1\.[\d.]+\/plugin\.schema\.json$/;
export const MANIFEST_HINT = 'Fix the manifest, or tell its author.';

/** What is declared of one plugin. */
export interface Declared {
  /** Which of `MANIFESTS` it has. */
  readonly manifestPath?: string;
  readonly manifest: Declaration;
  /** From a marketplace. With `onlyListedSkills`, its `skills` replace the usual folder. */
  readonly entry: Declaration;
}

/** Paths from the plugin's folder, which is `''`. Hooks and servers are a file's path, or written out. */
export interface PartPlaces {
  /** Each is one skill, or has skills as its direct children. */
  readonly skills: readonly string[];
  /** Files, and folders to search. */
  readonly commands: readonly string[];
  readonly subagents: readonly string[];
  readonly hooks: readonly (string | Declaration)[];
  readonly servers: readonly (string | Declaration)[];
  /** In words, such as `language servers`. */
  readonly otherParts: readonly string[];
}

/** Undefined for a `plugin.json` that is some other program's. `shownPath` is for messages. */
export function parseManifest(
  text: string,
  manifestPath: string,
  shownPath: string,
): Declaration | undefined {
  const isShared = manifestPath === AGENT_PLUGIN_MANIFEST;
  if (!isMeantAsManifest(manifestPath, text)) return undefined;
  const json = parseJson(text, shownPath, 'invalid-manifest', MANIFEST_HINT);
  if (!isRecord(json)) throw invalidManifest(`${shownPath} does not hold a JSON object.`);
  return isShared && !AGENT_PLUGIN_SCHEMA.test(String(json.$schema)) ? undefined : json;
}

/** Many programs have a `plugin.json`. Only an Agent Plugin's names that standard. */
export function isMeantAsManifest(manifestPath: string, text: string): boolean {
  return manifestPath !== AGENT_PLUGIN_MANIFEST || text.includes('agent-plugins.org');
}

/** Whether an entry adds something that runs, which a signature on the plugin's files does not cover. */
export function addsPrograms(entry: Declaration = {}): boolean {
  return ['hooks', 'mcpServers', 'lspServers', 'monitors'].some((key) => key in entry);
}

export function invalidManifest(message: string): SkillkeepError {
  return new SkillkeepError('invalid-manifest', message, MANIFEST_HINT);
}

/** The folder of the plugin that a manifest at this path would define. */
export function folderOfManifest(path: string): string | undefined {
  const manifest = MANIFESTS.filter((each) => `/${path}`.endsWith(`/${each}`)).sort(
    (a, b) => b.length - a.length,
  )[0];
  return manifest && path.slice(0, Math.max(0, path.length - manifest.length - 1));
}

/** The rules that `claude plugin details` shows. `has` tells whether the plugin has anything at or below a path. */
export function placeParts(
  { manifestPath, manifest, entry }: Declared,
  has: (path: string) => boolean,
): PartPlaces {
  // Agent Plugins 1.0 has these two parts, and no way to move them.
  const isAgentPlugin = manifestPath === AGENT_PLUGIN_MANIFEST;
  const valuesOf = (key: string): unknown[] =>
    [isAgentPlugin ? [] : (manifest[key] ?? []), entry[key] ?? []].flat();
  const pathsOf = (key: string): string[] => valuesOf(key).flatMap((value) => declaredPaths(key, value));
  const usual = (path: string, isShared = false): string[] =>
    has(path) && (isShared || !isAgentPlugin) ? [path] : [];
  const orUsual = (key: string): string[] => (valuesOf(key).length > 0 ? pathsOf(key) : usual(key));
  const withUsual = (key: string, files: readonly string[]): (string | Declaration)[] => [
    ...new Set([
      ...files,
      ...valuesOf(key).flatMap((value) => (isRecord(value) ? [] : declaredPaths(key, value))),
    ]),
    ...valuesOf(key).filter(isRecord),
  ];
  const skills = [
    ...new Set([...(entry.onlyListedSkills ? [] : usual('skills', true)), ...pathsOf('skills')]),
  ];
  const isOneSkill = !skills.some(has) && has(SKILL_FILE);
  return {
    skills: isOneSkill ? [''] : skills,
    commands: orUsual('commands'),
    subagents: orUsual('agents'),
    hooks: withUsual('hooks', usual('hooks/hooks.json')),
    servers: withUsual('mcpServers', isAgentPlugin ? usual('mcp.json', true) : usual('.mcp.json')),
    otherParts: OTHER_PARTS.flatMap(([key, path, words]) =>
      valuesOf(key).length + usual(path).length > 0 ? words : [],
    ),
  };
}

/** Commands may also be a map from each one's name to `{ source }`. */
function declaredPaths(key: string, value: unknown): string[] {
  const written =
    key === 'commands' && isRecord(value)
      ? Object.values(value).map((each) => isRecord(each) && each.source)
      : [value];
  return written.filter((path) => typeof path === 'string').map((path) => innerPath(key, path));
}

function innerPath(key: string, written: string): string {
  const path = posix.normalize(`./${written}`).replace(/^\.(\/|$)|\/$/g, '');
  if (!/^\.\.(\/|$)/.test(path)) return path;
  throw new SkillkeepError(
    'unsafe-path',
    `The path "${written}" of "${key}" leaves its plugin.`,
    MANIFEST_HINT,
  );
}

export function descriptionOf({ manifest, entry }: Declared): string {
  return [manifest.description, entry.description].find((text) => typeof text === 'string') ?? '';
}

/** The plugins that it does not load without. Each is `name`, `name@marketplace` or `{ name }`. */
export function dependenciesOf({ manifest, entry }: Declared): string[] {
  const names = [manifest.dependencies, entry.dependencies]
    .flatMap((list) => (Array.isArray(list) ? list : []))
    .map((each: unknown) => (isRecord(each) ? each.name : each))
    .filter((name) => typeof name === 'string');
  return [...new Set(names.map((name) => name.replace(/(?<=.)@.*/s, '')))];
}

/** Such as `3 skills`; nothing for none. */
export function countInWords(count: number, noun: string): string[] {
  return count > 0 ? [`${count} ${noun}${count > 1 ? 's' : ''}`] : [];
}
