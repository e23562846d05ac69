import type { HookSupport } from '../clients/profile.js';
import type { ProfiledClient } from '../clients/profiles.js';
import { hasHooks, hookSupport } from '../clients/profiles.js';
import { hasSubagents, subagentFileEnding } from '../clients/subagent-folders.js';
import { SkillkeepError } from '../core/errors.js';
import { isCopilotsOnly } from './copilot-tools.js';
import type { Subagent } from './subagent.js';
import { writeClaudeCode } from './writers/claude-code.js';
import { writeCodex } from './writers/codex.js';
import { ConversionBuilder, type ConversionChange, type Writer } from './writers/conversion-builder.js';
import { writeCursor } from './writers/cursor.js';
import { writeGeminiCli } from './writers/gemini-cli.js';
import { writeGithubCopilot } from './writers/github-copilot.js';
import { writeOpencode } from './writers/opencode.js';
import { writeSwarmSdk } from './writers/swarm-sdk.js';

export type ConvertTarget = ProfiledClient | 'swarm-sdk';

export interface Conversion {
  readonly target: ConvertTarget;
  /** The file's name in the target's folder of subagents. */
  readonly fileName: string;
  readonly text: string;
  readonly changes: readonly ConversionChange[];
  /** The restrictions that the file does not hold. Use it only if there are none, or the user accepts. */
  readonly lost: readonly string[];
}

const WRITERS: Readonly<Record<ConvertTarget, Writer>> = {
  'claude-code': writeClaudeCode,
  codex: writeCodex,
  cursor: writeCursor,
  'gemini-cli': writeGeminiCli,
  'github-copilot': writeGithubCopilot,
  opencode: writeOpencode,
  'swarm-sdk': writeSwarmSdk,
};

const REMEDIES: Readonly<Record<HookSupport['holdsSubagents'], string>> = {
  yes: ' "skillkeep enforce" then holds it.',
  'if-trusted': ' "skillkeep enforce" then holds it, while the client trusts the hook.',
  no: '',
};

export const CONVERT_TARGETS = Object.keys(WRITERS) as readonly ConvertTarget[];

/** Writes a subagent as `target` reads it. `model` is the target's name for a model to use instead of its own. */
export function convertSubagent(
  subagent: Subagent,
  target: ConvertTarget,
  options: { model?: string } = {},
): Conversion {
  const isLeavingCopilot = subagent.format === 'github-copilot' && target !== 'github-copilot';
  const unmatched = isLeavingCopilot ? (subagent.tools?.filter(isCopilotsOnly) ?? []) : [];
  const tools = subagent.tools?.filter((tool) => !isLeavingCopilot || !isCopilotsOnly(tool));
  const builder = new ConversionBuilder({ ...subagent, tools }, options.model);
  if (unmatched.length > 0) builder.report('dropped', `tools that only Copilot has: ${unmatched.join(', ')}`);
  const text = WRITERS[target](builder);
  const fileName = builder.name + (hasSubagents(target) ? subagentFileEnding(target) : '.md');
  return { target, fileName, text, changes: builder.changes, lost: [...new Set(builder.lost)] };
}

/** Throws `restriction-lost`, naming what the target cannot hold. */
export function refuseLoss({ name }: Subagent, { target, lost }: Conversion): void {
  if (lost.length === 0) return;
  const remedy = REMEDIES[hasHooks(target) ? hookSupport(target).holdsSubagents : 'no'];
  throw new SkillkeepError(
    'restriction-lost',
    `${target} cannot hold the subagent "${name}" to: ${lost.join('; ')}.`,
    `Add --accept-loss to write it all the same.${remedy}`,
  );
}
