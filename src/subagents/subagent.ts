import type { Permissions } from '../format/permission-lists.js';

export type SubagentFormat = 'claude-code' | 'swarm-sdk' | 'github-copilot';

/** A subagent, whichever format it was written in. Lists of tools hold rules such as `Write(src/**)`. */
export interface Subagent {
  readonly name: string;
  readonly description: string;
  /** The Markdown after the frontmatter. */
  readonly prompt: string;
  readonly format: SubagentFormat;
  /** A model's id. Absent when the subagent takes its parent's and the caller named none. */
  readonly model?: string;
  /** The model as the file gives it, such as `sonnet` or `inherit`. */
  readonly declaredModel?: string;
  /** Only these tools: `[]` is none, and `['*']` is all. Absent when it inherits its parent's. */
  readonly tools?: readonly string[];
  readonly disallowedTools?: readonly string[];
  readonly permissions?: Permissions;
  /** Names of the skills that it starts with. */
  readonly skills: readonly string[];
  readonly maxTurns?: number;
  /** Whether the host's base prompt for coding goes before `prompt`. */
  readonly codingAgent: boolean;
  /** The keys that have no effect, as the file spells them. Each got a warning. */
  readonly ignoredKeys: readonly string[];
  /** Every key as YAML gave it. */
  readonly frontmatter: Readonly<Record<string, unknown>>;
}
