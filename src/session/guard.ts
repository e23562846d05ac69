import type { LoadedSkill } from '../catalog/types.js';
import { SkillkeepError } from '../core/errors.js';
import type { Decision, Restriction, ToolCall } from '../policy/types.js';
import type { Subagent } from '../subagents/subagent.js';
import { byToolName, refusalToStart } from './delegation.js';
import type { Context } from './state.js';

/** Judges calls under everything that holds in one conversation. */
export class Guard {
  readonly #context: Context;
  readonly #subagents: ReadonlyMap<string, Subagent>;

  constructor(context: Context) {
    this.#context = context;
    this.#subagents = byToolName(context.options.subagents);
  }

  active(): Restriction[] {
    return this.#context.state.restraints.active();
  }

  hides(tool: string): boolean {
    return this.#refusalOf(tool) !== undefined || this.#context.options.policy.hides(tool, this.active());
  }

  async decide(call: ToolCall): Promise<Decision> {
    const { policy, trust } = this.#context.options;
    const reason = this.#refusalOf(call.tool);
    if (reason) return { verdict: 'deny', basis: 'restriction', reason };
    return this.#context.state.restraints.decide(policy, call, trust && (({ name }) => this.#trusted(name)));
  }

  reported(call: ToolCall, decision: Decision): Decision {
    if (decision.verdict === 'deny') this.#context.emit({ type: 'denial', call, decision });
    return decision;
  }

  /** Throws if a rule of the host stands against something that a skill tool does on its way. */
  async requireHostConsent(call: ToolCall): Promise<void> {
    const { policy, approve } = this.#context.options;
    const decision = await policy.decide(call);
    if (decision.verdict === 'allow' || decision.basis === 'uncovered') return;
    if (decision.verdict === 'ask' && (await approve?.(call, decision)) === true) return;
    this.reported(call, { ...decision, verdict: 'deny' });
    throw new SkillkeepError('denied', decision.reason, 'Nothing was done.');
  }

  #refusalOf(tool: string): string | undefined {
    const subagent = this.#subagents.get(tool);
    return subagent && refusalToStart(subagent.name, this.#context.lineage.running);
  }

  async #trusted(name: string): Promise<LoadedSkill | undefined> {
    const { catalog, trust } = this.#context.options;
    // A skill that is gone, or no longer loads, is not trusted.
    const skill = await catalog.load(name).catch(() => undefined);
    return skill && !skill.untrusted && (await trust?.(skill)) === true ? skill : undefined;
  }
}
