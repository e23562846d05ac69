import type { LoadedSkill } from '../../catalog/types.js';
import { SkillkeepError } from '../../core/errors.js';
import { isRecord } from '../../core/records.js';
import type { Decision, Restriction, ToolCall } from '../../policy/types.js';
import type { Subagent } from '../../subagents/subagent.js';
import { byToolName, findChosen, SHARED_TOOL, sharesOneTool } from '../tools/subagent-tools.js';
import {
  findEvadable,
  unmappedQuestion,
  unmappedWarning,
  unseenSubagentQuestion,
} from '../unmapped-tools.js';
import { refusalToStart } from './delegation.js';
import type { ConversationContext } from './state.js';

const SHARED_FILES: Decision = {
  verdict: 'deny',
  basis: 'restriction',
  rule: 'writableSkills: false',
  reason:
    'This would change a skill, subagent or command that other conversations use, so it is denied. Write to another folder, or tell the user.',
};

const SEARCH_ONLY: Decision = { verdict: 'allow', basis: 'no-objection', reason: 'It starts no subagent.' };

/** Judges calls under the host's policy and the restrictions in force in one conversation. */
export class Guard {
  readonly #context: ConversationContext;
  readonly #subagents: ReadonlyMap<string, Subagent>;
  readonly #sharesOneTool: boolean;

  constructor(context: ConversationContext) {
    this.#context = context;
    this.#subagents = byToolName(context.options.subagents);
    this.#sharesOneTool = sharesOneTool(context.options);
  }

  active(): Restriction[] {
    return this.#context.state.restrictions.active();
  }

  hides(tool: string): boolean {
    if (this.#isShared(tool)) return [...this.#subagents.keys()].every((own) => this.hides(own));
    return (
      this.#delegationRefusal(tool) !== undefined || this.#context.options.policy.hides(tool, this.active())
    );
  }

  async decide(call: ToolCall): Promise<Decision> {
    if (this.#isShared(call.tool)) {
      // Judged as a call of the subagent's own tool, so that no rule depends on how many subagents there are.
      const [tool] = findChosen(this.#subagents, isRecord(call.input) && call.input.subagent) ?? [];
      return tool ? this.decide({ ...call, tool }) : SEARCH_ONLY;
    }
    const { policy, trust, writableSkills } = this.#context.options;
    const reason = this.#delegationRefusal(call.tool);
    if (reason) return { verdict: 'deny', basis: 'restriction', reason };
    const decision = await this.#context.state.restrictions.decide(
      policy,
      call,
      trust && (({ name }) => this.#loadIfTrusted(name)),
    );
    if (decision.verdict === 'deny') return decision;
    if (!writableSkills && (await policy.changesShared(call))) return SHARED_FILES;
    return (
      this.#questionIfUnmapped(call.tool) ??
      unseenSubagentQuestion(policy, call.tool, this.active()) ??
      decision
    );
  }

  /** Throws if the host's rules forbid what a skill tool is about to do, such as reading a file. */
  async requireHostConsent(call: ToolCall): Promise<void> {
    const { policy, approve } = this.#context.options;
    const decision = await policy.decide(call);
    if (decision.verdict === 'allow' || decision.basis === 'uncovered') return;
    if (decision.verdict === 'ask' && (await approve?.(call, decision)) === true) return;
    this.#context.emit({ type: 'denial', call, decision: { ...decision, verdict: 'deny' } });
    throw new SkillkeepError('denied', decision.reason, 'Nothing was done.');
  }

  #isShared(tool: string): boolean {
    return this.#sharesOneTool && tool === SHARED_TOOL;
  }

  #questionIfUnmapped(tool: string): Decision | undefined {
    const { policy, onEvent } = this.#context.options;
    const restriction = findEvadable(policy, tool, this.active());
    if (!restriction) return undefined;
    const warning = onEvent && unmappedWarning(tool, onEvent);
    if (warning) this.#context.emit(warning);
    return unmappedQuestion(tool, restriction);
  }

  #delegationRefusal(tool: string): string | undefined {
    const subagent = this.#subagents.get(tool);
    return subagent && refusalToStart(subagent.name, this.#context.lineage.running);
  }

  async #loadIfTrusted(name: string): Promise<LoadedSkill | undefined> {
    const { catalog, trust } = this.#context.options;
    // A skill that is gone, or no longer loads, is not trusted.
    const skill = await catalog.load(name).catch(() => undefined);
    return skill && !skill.untrusted && (await trust?.(skill)) === true ? skill : undefined;
  }
}
