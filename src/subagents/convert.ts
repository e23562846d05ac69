import type { SubagentClient } from '../clients/subagent-folders.js';
import { SkillkeepError } from '../core/errors.js';
import type { Subagent } from './subagent.js';
import { write as claudeCode } from './writers/claude-code.js';
import { write as codex } from './writers/codex.js';
import { write as cursor } from './writers/cursor.js';
import { type Change, Draft, type Writer } from './writers/draft.js';
import { write as geminiCli } from './writers/gemini-cli.js';
import { write as githubCopilot } from './writers/github-copilot.js';
import { write as opencode } from './writers/opencode.js';
import { write as swarmSdk } from './writers/swarm-sdk.js';

export type ConvertTarget = SubagentClient | 'swarm-sdk';

export interface Conversion {
  readonly target: ConvertTarget;
  /** The file's name in the target's folder of subagents. */
  readonly fileName: string;
  readonly text: string;
  readonly changes: readonly Change[];
  /** The restrictions that the file does not hold. Use it only if there are none, or the user accepts. */
  readonly lost: readonly string[];
}

const WRITERS: Readonly<Record<ConvertTarget, Writer>> = {
  'claude-code': claudeCode,
  codex,
  cursor,
  'gemini-cli': geminiCli,
  'github-copilot': githubCopilot,
  opencode,
  'swarm-sdk': swarmSdk,
};

/** Where the client names the subagent that makes a call, the hook holds what the file cannot. */
const REMEDIES: Readonly<Partial<Record<ConvertTarget, string>>> = {
  'claude-code': ' "skillkeep enforce" then holds it.',
  codex: ' "skillkeep enforce" then holds it, while Codex trusts the hook.',
  opencode: ' "skillkeep enforce" then holds it.',
};

export const CONVERT_TARGETS = Object.keys(WRITERS) as readonly ConvertTarget[];

/** Writes a subagent as `target` reads it. `model` is the target's name for a model to use instead of its own. */
export function convertSubagent(
  subagent: Subagent,
  target: ConvertTarget,
  options: { model?: string } = {},
): Conversion {
  const draft = new Draft(subagent, options.model);
  return { target, ...WRITERS[target](draft), changes: draft.changes, lost: [...new Set(draft.lost)] };
}

/** Throws `restriction-lost`, naming what the target cannot hold. */
export function refuseLoss({ name }: Subagent, { target, lost }: Conversion): void {
  if (lost.length === 0) return;
  const remedy = REMEDIES[target] ?? '';
  throw new SkillkeepError(
    'restriction-lost',
    `${target} cannot hold the subagent "${name}" to: ${lost.join('; ')}.`,
    `Add --accept-loss to write it all the same.${remedy}`,
  );
}
