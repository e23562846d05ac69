import { setImmediate as nextTask } from 'node:timers/promises';
import type { Decision, ToolCall } from '../../policy/types.js';
import { escapeBody } from '../prompt/markup.js';
import type { Guard } from './guard.js';
import type { SkillLoader } from './skill-loader.js';
import type { ConversationContext } from './state.js';

/** Takes a tool call through its checks: waits for the skills being loaded, asks the guard, and gets approval. */
export class CallChecker {
  readonly #context: ConversationContext;
  readonly #guard: Guard;
  readonly #loader: SkillLoader;

  constructor(context: ConversationContext, guard: Guard, loader: SkillLoader) {
    this.#context = context;
    this.#guard = guard;
    this.#loader = loader;
  }

  async decide(call: ToolCall): Promise<Decision> {
    await this.#loader.settled;
    const decision = await this.#guard.decide(call);
    if (decision.verdict === 'deny') this.#context.emit({ type: 'denial', call, decision });
    return decision;
  }

  async preview(call: ToolCall, approved: boolean): Promise<Decision> {
    this.#loader.announce(call, approved);
    // Frameworks start the calls of a step together, so after one task every load among them is announced.
    await nextTask();
    await this.#loader.settled;
    return this.#guard.decide(call);
  }

  async question(call: ToolCall): Promise<string | undefined> {
    const { verdict, reason } = await this.preview(call, false);
    // A host with `approve` answers in `admit`.
    return verdict === 'ask' && !this.#context.options.approve ? reason : undefined;
  }

  async admit(call: ToolCall, approved: boolean): Promise<string | undefined> {
    let decision = await this.preview(call, approved);
    if (decision.verdict === 'ask' && !approved) {
      if ((await this.#context.options.approve?.(call, decision)) === true) return this.admit(call, true);
      decision = { ...decision, verdict: 'deny', reason: `${decision.reason} It was not approved.` };
    }
    if (decision.verdict !== 'deny') return undefined;
    this.#context.emit({ type: 'denial', call, decision });
    return escapeBody(decision.reason);
  }
}
