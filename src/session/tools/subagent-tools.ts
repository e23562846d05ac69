// How a model reaches subagents: through a tool for each or, where those would crowd its context, through one.
import { createHash } from 'node:crypto';
import { estimateTokenCount } from 'tokenx';
import { SkillkeepError } from '../../core/errors.js';
import type { Subagent } from '../../subagents/subagent.js';
import { costUpTo, DEFAULT_BUDGET, DESCRIPTION_LENGTHS } from '../prompt/listing.js';
import { escapeBody } from '../prompt/markup.js';
import { shortened } from '../prompt/render.js';
import type { SessionOptions, SessionTool } from '../types.js';
import { defineTool } from './define-tool.js';
import type { SessionToolInputs } from './skill-tools.js';

type Input = SessionToolInputs['WorkWith'];
type Options = Pick<SessionOptions, 'subagents' | 'budget'>;

/** The best matches, `limit` at most. */
export type SearchSubagents = (subagents: readonly Subagent[], query: string, limit: number) => Subagent[];

export type Send = (subagent: Subagent, input: Input, signal?: AbortSignal) => Promise<string>;

/** Each is asked about a subagent by the name that its own tool would have. */
interface Visibility {
  isListed(tool: string): boolean;
  isOffered(tool: string): boolean;
}

export const SHARED_TOOL = 'WorkWith';

const MOST_TOOL_NAME_CHARACTERS = 64;
/** This many keep their own tools, however long their descriptions are. */
const FEW_SUBAGENTS = 20;
const MOST_HITS = 8;
const HIT_CHARACTERS = 500;

const PROPERTIES = {
  message: { type: 'string', description: 'The task in full: it cannot see this conversation.' },
  reset_context: { type: 'boolean', description: 'Makes it forget your earlier messages first.' },
} as const;

/** Maps the name of each `WorkWith…` tool to its subagent. */
export function byToolName(subagents: readonly Subagent[] = []): Map<string, Subagent> {
  const tools = new Map<string, Subagent>();
  const taken = new Set([SHARED_TOOL.toLowerCase()]);
  for (const subagent of subagents) {
    const words =
      subagent.name
        .normalize('NFKD')
        .replace(/\p{M}/gu, '')
        .match(/[a-z\d]+/gi) ?? [];
    let name = `WorkWith${words.map((word) => word.charAt(0).toUpperCase() + word.slice(1)).join('')}`;
    if (taken.has(name.toLowerCase()) || name.length > MOST_TOOL_NAME_CHARACTERS) {
      const suffix = createHash('sha256').update(subagent.name).digest('hex').slice(0, 6);
      name = name.slice(0, MOST_TOOL_NAME_CHARACTERS - suffix.length) + suffix;
    }
    taken.add(name.toLowerCase());
    tools.set(name, subagent);
  }
  return tools;
}

export function sharesOneTool(options: Options): boolean {
  const { subagents = [] } = options;
  if (subagents.length <= FEW_SUBAGENTS) return false;
  const budget = budgetOf(options);
  const schemaTokens = estimateTokenCount(JSON.stringify(PROPERTIES));
  return costUpTo(budget, subagents, (each) => schemaTokens + estimateTokenCount(describe(each))) > budget;
}

export function toolsFor(subagents: readonly Subagent[], send: Send): SessionTool[] {
  return Array.from(byToolName(subagents), ([name, subagent]) =>
    defineTool<Input>(
      { name, description: describe(subagent), properties: PROPERTIES, required: ['message'] },
      (input, signal) => send(subagent, input, signal),
    ),
  );
}

/** The subagent that a call of the shared tool starts, with the name that its own tool would have. */
export function findChosen(
  byTool: ReadonlyMap<string, Subagent>,
  typed: unknown,
): [tool: string, subagent: Subagent] | undefined {
  return [...byTool].find(([, { name }]) => name === typed);
}

export function sharedTool(
  options: Options & { readonly searchSubagents: SearchSubagents },
  send: Send,
  { isListed, isOffered }: Visibility,
): SessionTool {
  const byTool = byToolName(options.subagents);
  const listed = [...byTool].flatMap(([tool, subagent]) => (isListed(tool) ? subagent : []));
  const subagent = {
    type: 'string',
    description: 'Its exact name. To find one, give a few words about the task instead: that starts none.',
  } as const;
  return defineTool<Input>(
    {
      name: SHARED_TOOL,
      description: escapeBody(
        `Hands work to one of these subagents.\n${listWithin(budgetOf(options), listed)}`,
      ),
      properties: { subagent, ...PROPERTIES },
      required: ['subagent', 'message'],
    },
    async (input, signal) => {
      const [, chosen] = findChosen(byTool, input.subagent) ?? [];
      if (chosen) return send(chosen, input, signal);
      const offered = [...byTool].flatMap(([tool, each]) => (isOffered(tool) ? each : []));
      const hits = options
        .searchSubagents(offered, input.subagent ?? '', MOST_HITS)
        .map((hit) => lineOf(hit, HIT_CHARACTERS));
      const hint =
        hits.length > 0
          ? `Call again with one of these:\n${hits.join('\n')}`
          : 'None matches those words. Try others, or do the work yourself.';
      throw new SkillkeepError('unknown-subagent', 'No subagent has that name, so none was started.', hint);
    },
  );
}

/** A small `budget` is meant for the skills, and takes no subagent's tool away. */
function budgetOf({ budget = 0 }: Options): number {
  return Math.max(budget, DEFAULT_BUDGET);
}

function describe({ name, description }: Subagent): string {
  return escapeBody(`Hands work to the subagent "${name}". ${description}`);
}

function lineOf(subagent: Subagent, most: number): string {
  return `- ${subagent.name}: ${shortened(subagent, most).description.replace(/\s+/g, ' ')}`;
}

/** The longest descriptions that fit all, or else as many names as fit. */
function listWithin(budget: number, subagents: readonly Subagent[]): string {
  const length = DESCRIPTION_LENGTHS.find(
    (most) => costUpTo(budget, subagents, (each) => estimateTokenCount(lineOf(each, most))) <= budget,
  );
  if (length !== undefined) return subagents.map((each) => lineOf(each, length)).join('\n');
  const names: string[] = [];
  let left = budget;
  for (const { name } of subagents) {
    left -= estimateTokenCount(`${name}, `);
    if (left < 0) return `${names.join(', ')}, and ${subagents.length - names.length} more.`;
    names.push(name);
  }
  return names.join(', ');
}
