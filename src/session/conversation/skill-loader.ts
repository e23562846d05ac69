import { resolve } from 'node:path';
import type { CatalogSkill, LoadedSkill } from '../../catalog/types.js';
import { SkillkeepError } from '../../core/errors.js';
import { isRecord } from '../../core/records.js';
import type { ToolCall } from '../../policy/types.js';
import { readNearest } from '../near-miss.js';
import { escapeBody } from '../prompt/markup.js';
import { canonicalName, findFileOwner, findSkill } from '../skill-names.js';
import { FILE_TOOL, fileTool, SKILL_TOOL, searchTool, skillTool } from '../tools/skill-tools.js';
import type { Invoker, SessionTool } from '../types.js';
import type { Delegation } from './delegation.js';
import type { Disclosure } from './disclosure.js';
import type { Guard } from './guard.js';
import type { LoadedSkills } from './loaded-skills.js';
import type { ConversationContext } from './state.js';
import { workspaceTools } from './workspace-tools.js';

export interface ConversationParts {
  readonly disclosure: Disclosure;
  readonly loadedSkills: LoadedSkills;
  readonly guard: Guard;
  readonly delegation: Delegation;
}

/** Loads skills for the model, the user and the host. Loads take effect one by one, in the order asked. */
export class SkillLoader {
  readonly #context: ConversationContext;
  readonly #parts: ConversationParts;
  #settled: Promise<unknown> = Promise.resolve();

  constructor(context: ConversationContext, parts: ConversationParts) {
    this.#context = context;
    this.#parts = parts;
  }

  /** Resolves when the loads that have begun are done. No call is judged before then. */
  get settled(): Promise<unknown> {
    return this.#settled;
  }

  inOrder<Result>(work: () => Promise<Result>): Promise<Result> {
    const done = this.#settled.then(work);
    this.#settled = done.catch(() => undefined);
    return done;
  }

  tools(): SessionTool[] {
    const { options, state } = this.#context;
    const { disclosure, delegation } = this.#parts;
    if (state.loads.size === 0 && !options.catalog.skills.some(({ modelInvocable }) => modelInvocable)) {
      return [...workspaceTools(this.#context), ...delegation.tools()];
    }
    return [
      skillTool((name, given, signal) => this.#runSkillTool(name, given, signal)),
      fileTool((name, path) => this.#readFile(name, path)),
      ...(disclosure.needsSearch() ? [searchTool((query) => disclosure.search(query))] : []),
      ...workspaceTools(this.#context),
      ...delegation.tools(),
    ];
  }

  /** Reads a skill by any of its names, if `by` may load it and the host has its tools. It changes no state. */
  async fetch(typed: string, by: Invoker): Promise<LoadedSkill> {
    const { catalog, policy, hostTools } = this.#context.options;
    if (catalog.withheldBy(typed) === 'policy') await this.#requireUndenied(typed);
    const { name } = this.#requireOffered(typed, findSkill(catalog, typed), by);
    await this.#requireUndenied(name);
    const skill = await catalog.load(name);
    // The file may have changed since the catalog listed it.
    this.#requireOffered(typed, skill, by);
    if (!hostTools || !skill.tools) return skill;
    const tools = [...new Set([...hostTools, SKILL_TOOL, ...this.tools().map((tool) => tool.name)])];
    const missing = policy.missingTools(skill.tools, tools);
    if (missing.length === 0) return skill;
    const message = `The skill "${name}" needs tools that this program lacks: ${missing.join(', ')}.`;
    throw new SkillkeepError('missing-tools', message, `The tools here are: ${tools.join(', ')}.`);
  }

  /** Puts a fetched skill in force, and returns the text to send to the model. */
  activate(skill: LoadedSkill, how: { by: Invoker; arguments?: string; early?: true }): string {
    const text = this.#parts.loadedSkills.load(skill, how);
    this.#context.emit({ type: 'load', skill, by: how.by });
    return text ?? escapeBody(`The skill "${skill.name}" is loaded already. Follow its instructions above.`);
  }

  /** If the call will load a skill, puts that skill's restrictions in force before the call runs. */
  announce(call: ToolCall, approved: boolean): void {
    const name = isRecord(call.input) ? call.input.name : undefined;
    if (![SKILL_TOOL, FILE_TOOL].includes(call.tool) || typeof name !== 'string') return;
    const { guard, loadedSkills } = this.#parts;
    // An error is dropped here, because the call reports it when it runs.
    void this.inOrder(async () => {
      const { verdict } = await guard.decide(call);
      if (verdict === 'deny' || (verdict === 'ask' && !approved)) return;
      if (call.tool === FILE_TOOL) {
        const { catalog } = this.#context.options;
        const path = isRecord(call.input) && typeof call.input.path === 'string' ? call.input.path : '';
        return this.#holdForReading(canonicalName(catalog, findFileOwner(catalog, name, path).name));
      }
      const skill = await this.fetch(name, 'model');
      if (!this.#runsInSubagent(skill)) loadedSkills.hold(skill);
    });
  }

  async #requireUndenied(name: string): Promise<void> {
    const { verdict, reason } = await this.#context.options.policy.decide({
      tool: SKILL_TOOL,
      input: { name },
    });
    if (verdict === 'deny') throw new SkillkeepError('denied', reason, 'Carry on without it.');
  }

  #requireOffered(name: string, skill: CatalogSkill | undefined, by: Invoker): CatalogSkill {
    const { disclosure } = this.#parts;
    if (!skill || (by === 'model' && !disclosure.isAvailable(skill))) throw disclosure.unknownSkill(name);
    if (by !== 'user' || skill.userInvocable) return skill;
    const hint = 'Describe the task instead, and the model can load it.';
    throw new SkillkeepError('not-user-invocable', `The skill "${name}" has no slash command.`, hint);
  }

  #runsInSubagent({ name, context }: LoadedSkill): boolean {
    const { options, lineage, state } = this.#context;
    const isThatSubagent = lineage.running.length > 0 && state.loads.get(name)?.by === 'host';
    return context === 'fork' && options.runSubagent !== undefined && !isThatSubagent;
  }

  async #runSkillTool(
    name: string,
    given: string | undefined,
    signal: AbortSignal | undefined,
  ): Promise<string> {
    const { delegation, guard } = this.#parts;
    const outcome = await this.inOrder(async () => {
      const skill = await this.fetch(name, 'model');
      return this.#runsInSubagent(skill) ? skill : this.activate(skill, { by: 'model', arguments: given });
    });
    if (typeof outcome === 'string') return outcome;
    await guard.requireHostConsent({
      tool: 'Agent',
      input: { subagent_type: delegation.subagentFor(outcome).name },
    });
    return delegation.fork(outcome, given, signal);
  }

  async #readFile(typed: string, given: string): Promise<Uint8Array> {
    const { catalog } = this.#context.options;
    const owner = findFileOwner(catalog, typed, given);
    const skill = findSkill(catalog, owner.name);
    // A sibling that is hidden from the model gets the answer that a missing one would.
    const isOffered = skill && this.#parts.disclosure.isAvailable(skill);
    const [name, path] = isOffered ? [skill.name, owner.path] : [canonicalName(catalog, typed), given];
    await this.inOrder(() => this.#holdForReading(name));
    return readNearest(catalog, name, path, async (found) => {
      const dir = catalog.find(name)?.dir;
      if (!dir) return;
      await this.#parts.guard.requireHostConsent({ tool: 'Read', input: { file_path: resolve(dir, found) } });
    });
  }

  /** Reading a skill's file applies its restrictions. Otherwise a model could read SKILL.md to avoid them. */
  async #holdForReading(name: string): Promise<void> {
    const isHeld = this.#context.state.restrictions.held.some((held) => held.name === name);
    if (!isHeld) this.#parts.loadedSkills.hold(await this.fetch(name, 'model'));
  }
}
