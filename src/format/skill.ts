import type { Permissions } from './permissions.js';

/** The policy keys of a skill. Lists hold rules such as `Bash(git:*)`. */
export interface SkillRestrictions {
  /** Only these tools. Absent or empty restricts nothing. */
  readonly tools?: readonly string[];
  readonly disallowedTools?: readonly string[];
  readonly permissions?: Permissions;
  /** What the skill declares that it needs. */
  readonly allowedTools?: readonly string[];
}

/** All that a skill's frontmatter says. */
export interface SkillMetadata extends SkillRestrictions {
  readonly name: string;
  readonly description: string;
  readonly license?: string;
  readonly compatibility?: string;
  readonly metadata?: Readonly<Record<string, unknown>>;
  readonly whenToUse?: string;
  readonly argumentHint?: string;
  /** Names of positional arguments. */
  readonly arguments?: readonly string[];
  /** Globs; the model learns of the skill only after touching a matching file. Absent means always. */
  readonly paths?: readonly string[];
  /** False with `disable-model-invocation: true`; in a catalog, also with Codex's `allow_implicit_invocation: false`. */
  readonly modelInvocable: boolean;
  /** Whether `/name` works. False with `user-invocable: false` or `metadata.slash: false`. */
  readonly userInvocable: boolean;
  /** `fork` runs the skill in a subagent, the one that `agent` names. */
  readonly context?: string;
  readonly agent?: string;
  /** Every key as YAML gave it, unknown ones included. */
  readonly frontmatter: Readonly<Record<string, unknown>>;
}

export interface Skill extends SkillMetadata {
  /** The Markdown after the frontmatter. */
  readonly body: string;
}

/** `skill.md` is found too, with a warning, since people type it and some file systems cannot tell. */
export function isSkillFileName(name: string): boolean {
  return name.toLowerCase() === 'skill.md';
}

export const SKILL_FILE = 'SKILL.md';
export const CODEX_SETTINGS_FILE = 'agents/openai.yaml';

/** The restrictions that only narrow, which a user can add to a skill's own. */
export type SkillLimits = Omit<SkillRestrictions, 'allowedTools'>;
