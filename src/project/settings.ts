import * as v from 'valibot';
import { asSkillkeepError, SkillkeepError } from '../core/errors.js';
import { readTextIfExists } from '../disk/files.js';
import { parseJson } from '../format/json.js';
import { readPermissionLists } from '../format/permission-lists.js';
import { readRules } from '../format/rules.js';
import { checkShape } from '../format/shape.js';
import type { SkillLimits } from '../format/skill.js';
import type { Scope } from './scope.js';

/** The content of skillkeep.json. The schema below says what each key means. */
export interface Settings {
  readonly extends?: readonly string[];
  readonly clients?: readonly string[];
  readonly disabled?: readonly string[];
  readonly registries?: Readonly<Record<string, string>>;
  readonly allowedSources?: readonly string[];
  readonly knownHosts?: readonly string[];
  readonly publishers?: Readonly<Record<string, string>>;
  readonly approved?: Readonly<Record<string, string>>;
  readonly requireSignatures?: boolean;
  readonly policy?: {
    readonly allow?: readonly string[];
    readonly ask?: readonly string[];
    readonly deny?: readonly string[];
  };
  readonly validate?: { readonly ignorePaths?: readonly string[]; readonly ignoreCodes?: readonly string[] };
  readonly restrict?: Readonly<Record<string, WrittenLimits>>;
}

/** An entry of `restrict`. Its keys are written as in a skill's frontmatter. */
export interface WrittenLimits {
  readonly tools?: string | readonly string[];
  readonly 'disallowed-tools'?: string | readonly string[];
  readonly permissions?: Readonly<Record<string, Readonly<Record<string, string | readonly string[]>>>>;
}

const words = (meaning: string): v.GenericSchema<string[] | undefined> =>
  v.optional(v.pipe(v.array(v.string()), v.description(meaning)));

const wordMap = (meaning: string): v.GenericSchema<Record<string, string> | undefined> =>
  v.optional(v.pipe(v.record(v.string(), v.string()), v.description(meaning)));

const TEXT_OR_LIST = v.union([v.string(), v.array(v.string())]);

const LIMITS = v.strictObject({
  tools: v.optional(v.pipe(TEXT_OR_LIST, v.description('Only these calls, such as "Bash(git log:*)".'))),
  'disallowed-tools': v.optional(v.pipe(TEXT_OR_LIST, v.description('Never these calls.'))),
  permissions: v.optional(
    v.pipe(
      v.record(v.string(), v.record(v.string(), TEXT_OR_LIST)),
      v.description('By tool: allowed_paths, denied_paths, allowed_commands and denied_commands.'),
    ),
  ),
});

/** Messages and the lockfile repeat a base's text, so it must hold no password. */
const BASE_PATTERN = /^(?![\w+]+:\/\/[^/@]*:[^/]*@|(?:git\+)?https?:\/\/[^/]*@)\S/;
const HOST_PATTERN = /^(?:\*\.)?[^\s*/:@.][^\s*/:@]*$/;

/** Unknown keys are errors, since a misspelt `deny` would deny nothing. */
export const SettingsSchema = v.strictObject({
  $schema: v.optional(v.string()),
  extends: v.optional(
    v.pipe(
      v.array(
        v.pipe(
          v.string(),
          v.regex(BASE_PATTERN, 'Write a repository, such as acme/base, without credentials'),
        ),
      ),
      v.description(
        'Repositories of skillkeep projects, whose locked items and rules this project inherits.',
      ),
    ),
  ),
  clients: words('The clients to install for, such as "claude-code". Without it, they are detected.'),
  disabled: words('Skills that no client or session is shown.'),
  registries: wordMap('Names for sources that can be browsed offline. "official" cannot be redefined.'),
  allowedSources: words('If set, only sources that match one of these patterns can be used.'),
  knownHosts: v.optional(
    v.pipe(
      v.array(
        v.pipe(v.string(), v.regex(HOST_PATTERN, 'Write a host alone, such as docs.acme.com or *.acme.com')),
      ),
      v.description(
        'Hosts that an update may newly name without consent. "*.acme.com" is every host below that one.',
      ),
    ),
  ),
  publishers: wordMap('Ed25519 SSH public keys, by publisher. Only your own settings can confer trust.'),
  approved: wordMap('Skills that you trust, by name, each at one hash. Read only from your own settings.'),
  requireSignatures: v.optional(
    v.pipe(v.boolean(), v.description('Refuse skills that no listed publisher has signed.')),
  ),
  policy: v.optional(
    v.strictObject({
      allow: words('Tool calls that may run, as rules such as "Bash(git:*)".'),
      ask: words('Tool calls that need consent.'),
      deny: words('Tool calls that never run.'),
    }),
  ),
  validate: v.optional(
    v.strictObject({
      ignorePaths: words('Files and folders that "validate" passes over, as in .gitignore.'),
      ignoreCodes: words('Findings that "validate" does not report, such as "oversized-body".'),
    }),
  ),
  restrict: v.optional(
    v.pipe(
      v.record(v.string(), LIMITS),
      v.description("By a skill's name, restrictions that hold besides its own while it is loaded."),
    ),
  ),
} satisfies Record<keyof Settings | '$schema', v.GenericSchema>);

const CODE = 'invalid-settings';
const HINT = `Fix the file. Its keys are ${Object.keys(SettingsSchema.entries).slice(1).join(', ')}.`;

export function parseSettings(text: string | undefined, path: string): Settings {
  if (!text?.trim()) return {};
  const json = parseJson(text, path, CODE, HINT);
  const settings = checkShape(SettingsSchema, json, { path, code: CODE, hint: HINT });
  if (!settings.restrict) return settings;
  // The schema passes over keys such as `prototype`, which is a name that skills have.
  const entries = Object.entries((json as Required<Settings>).restrict);
  for (const [name, written] of entries) {
    checkShape(LIMITS, written, { path: `"restrict.${name}" of ${path}`, code: CODE, hint: HINT });
    try {
      parseLimits(written);
    } catch (error) {
      const { message, hint } = asSkillkeepError(error);
      throw new SkillkeepError(CODE, `In ${path}, "restrict.${name}" is wrong. ${message}`, hint);
    }
  }
  return { ...settings, restrict: Object.fromEntries(entries) };
}

export function parseLimits({
  tools,
  'disallowed-tools': disallowed,
  permissions,
}: WrittenLimits): SkillLimits {
  const only = tools === undefined ? undefined : readRules(tools);
  if (only?.length === 0) {
    const hint = 'List some, or write "disallowed-tools": ["*"] to allow none.';
    throw new SkillkeepError(CODE, 'An empty "tools" would restrict nothing.', hint);
  }
  return {
    ...(only && { tools: only }),
    ...(disallowed && { disallowedTools: readRules(disallowed) }),
    ...(permissions && { permissions: readPermissionLists(permissions) }),
  };
}

/** A project's settings are untrusted input: they may narrow what happens, and never widen it. */
export function readSettings(scope: Scope | undefined): Settings {
  return scope ? parseSettings(readTextIfExists(scope.settingsPath), scope.settingsPath) : {};
}
