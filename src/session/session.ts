import { messageOf, SkillkeepError } from '../core/errors.js';
import { checkOptions, checkValue, TEXT } from '../core/options.js';
import type { SlashCommand } from '../items/parse-command.js';
import type { Decision, ToolCall } from '../policy/types.js';
import { CallChecker } from './conversation/call-checker.js';
import { Delegation, type RunnableSubagent, refusalToStart } from './conversation/delegation.js';
import { Disclosure } from './conversation/disclosure.js';
import { Guard } from './conversation/guard.js';
import { LoadedSkills, renderCommand } from './conversation/loaded-skills.js';
import { type ConversationParts, SkillLoader } from './conversation/skill-loader.js';
import {
  type ConversationContext,
  type ConversationState,
  type Lineage,
  restoreState,
  toSnapshot,
} from './conversation/state.js';
import { LOAD_OPTIONS, SESSION_OPTIONS } from './options.js';
import { escapeBody } from './prompt/markup.js';
import { restrictionOf } from './restrictions.js';
import { findSkill } from './skill-names.js';
import { type Completion, findCompletions, parseSlash } from './slash.js';
import { openSnapshot, sealSnapshot } from './snapshot.js';
import { toToolResult } from './tools/define-tool.js';
import { SKILL_TOOL, toolNameTaken } from './tools/skill-tools.js';
import type {
  HistoryItem,
  LoadOptions,
  PausedSubagent,
  Session,
  SessionOptions,
  SessionSnapshot,
  SessionTool,
  ToolResult,
} from './types.js';

/** `reset` replaces all of these, so that work still under way cannot reach the new conversation. */
interface Conversation extends ConversationParts {
  readonly state: ConversationState;
  readonly loader: SkillLoader;
  readonly checker: CallChecker;
}

/** Assembles the parts of a conversation, and passes each call of `Session` to the part that does the job. */
export class SkillSession implements Session {
  readonly #options: ConversationContext['options'];
  readonly #lineage: Lineage;
  #conversation: Conversation;
  /** Whether the host passes messages through `userMessage`, and so wants slash commands. */
  #takesSlash = false;

  constructor(
    { snapshot, ...options }: ConversationContext['options'],
    lineage: Lineage = { running: [], inherited: () => [] },
  ) {
    this.#options = options;
    this.#lineage = lineage;
    this.#conversation = this.#startConversation(
      snapshot === undefined ? undefined : openSnapshot(snapshot, options.secret),
    );
  }

  get loaded(): string[] {
    return [...this.#conversation.state.loads]
      .filter(([, load]) => load.by && !load.released)
      .map(([name]) => name);
  }

  systemPrompt(): string {
    const prompt = this.#conversation.disclosure.prompt();
    return this.hides(SKILL_TOOL) ? '' : prompt;
  }

  tools(): SessionTool[] {
    return this.#conversation.loader.tools();
  }

  hides(tool: string): boolean {
    return this.#conversation.guard.hides(tool);
  }

  async load(name: string, options: LoadOptions = {}): Promise<string> {
    checkOptions('session.load', options, LOAD_OPTIONS);
    const { by = 'model', arguments: given } = options;
    const { loader } = this.#conversation;
    return loader.inOrder(async () =>
      loader.activate(await loader.fetch(name, by), { by, arguments: given, early: true }),
    );
  }

  decide(call: ToolCall): Promise<Decision> {
    return this.#conversation.checker.decide(call);
  }

  async userMessage(text: string): Promise<string> {
    checkValue('text', text, { ...TEXT, expected: "the message's text, and add its other parts yourself" });
    const { loader, loadedSkills, disclosure } = this.#conversation;
    const { catalog, hints = true } = this.#options;
    this.#takesSlash = true;
    const { name = '', given = '' } = parseSlash(text) ?? {};
    return loader.inOrder(async () => {
      const command = this.#findCommand(name);
      // A denied skill is refused with its rule. One that the filter leaves out is not known to exist.
      const isSkill = findSkill(catalog, name) !== undefined || catalog.withheldBy(name) === 'policy';
      const skill = !command && isSkill && (await loader.fetch(name, 'user'));
      loadedSkills.endTurn();
      if (command) return loadedSkills.runCommand(command, given);
      if (!skill) return hints && !this.hides(SKILL_TOOL) ? text + (await disclosure.hints(text)) : text;
      if (skill.context !== 'fork')
        return loader.activate(skill, { by: 'user', arguments: given, early: true });
      loadedSkills.request(skill.name);
      return `Call the \`skill\` tool with ${escapeBody(JSON.stringify({ name: skill.name, arguments: given }))}.`;
    });
  }

  async recall(text: string): Promise<string> {
    const { loader, loadedSkills } = this.#conversation;
    const { name, given = '' } = parseSlash(text) ?? {};
    if (name === undefined || this.#lineage.running.length > 0) return text;
    const command = this.#findCommand(name);
    const known = command ? `/${name}` : findSkill(this.#options.catalog, name)?.name;
    if (known === undefined || !(this.#takesSlash || loadedSkills.wasCalled(known))) return text;
    if (command) return renderCommand(command, given);
    return loader.inOrder(async () => {
      try {
        const skill = await this.#options.catalog.load(known);
        return skill.context === 'fork' || !skill.userInvocable ? text : loadedSkills.recall(skill, given);
      } catch (error) {
        if (!(error instanceof SkillkeepError)) throw error;
        return escapeBody(`The user called ${text.trim()}, which cannot be shown. ${error.message}`);
      }
    });
  }

  completions(typed = ''): Completion[] {
    return findCompletions(this.#options.catalog, this.#options.commands ?? [], typed);
  }

  async runStep(
    calls: readonly ToolCall[],
    execute: (call: ToolCall) => string | Promise<string> = noSuchTool,
    signal?: AbortSignal,
  ): Promise<ToolResult[]> {
    for (const call of calls) this.announce(call);
    const results: ToolResult[] = [];
    for (const call of calls) {
      const refusal = await this.admit(call);
      const own = this.tools().find(({ name }) => name === call.tool);
      try {
        if (refusal !== undefined) results.push({ text: refusal, failed: true });
        else {
          const result = own
            ? await own.run(call.input, signal)
            : { text: await execute(call), failed: false };
          results.push(
            result.failed ? result : { ...result, text: result.text + (await this.afterCall(call)) },
          );
        }
      } catch (error) {
        results.push({ text: messageOf(error), failed: true });
      }
    }
    return results;
  }

  async afterCall(call: ToolCall): Promise<string> {
    const { disclosure } = this.#conversation;
    const promoted = (await this.#options.policy.filesOf(call)).flatMap((file) => disclosure.promote(file));
    return promoted.length > 0 && !this.hides(SKILL_TOOL) ? `\n\n${disclosure.announcement(promoted)}` : '';
  }

  release(name?: string): void {
    this.#conversation.loadedSkills.release(name);
  }

  reset(): void {
    this.#conversation = this.#startConversation(undefined);
  }

  reinject(): Promise<string> {
    const { loader, loadedSkills, disclosure } = this.#conversation;
    return loader.inOrder(async () =>
      [...(await loadedSkills.reinject()), disclosure.reinject()].filter(Boolean).join('\n'),
    );
  }

  snapshot(): SessionSnapshot {
    return sealSnapshot(toSnapshot(this.#conversation.state), this.#options.secret);
  }

  connect(host: Pick<SessionOptions, 'hostTools' | 'runSubagent'>): void {
    const { hostTools, runSubagent } = SESSION_OPTIONS;
    checkOptions('session.connect', host, { hostTools, runSubagent });
    Object.assign(this.#options, host);
    const clash = this.tools().find(({ name }) => host.hostTools?.includes(name));
    if (clash) throw toolNameTaken(clash.name);
  }

  follow(history: readonly HistoryItem[]): void {
    this.#conversation.loadedSkills.follow(history);
  }

  announce(call: ToolCall, approved = false): void {
    this.#conversation.loader.announce(call, approved);
  }

  preview(call: ToolCall, approved = false): Promise<Decision> {
    return this.#conversation.checker.preview(call, approved);
  }

  question(call: ToolCall): Promise<string | undefined> {
    return this.#conversation.checker.question(call);
  }

  admit(call: ToolCall, approved = false): Promise<string | undefined> {
    return this.#conversation.checker.admit(call, approved);
  }

  paused(): PausedSubagent[] {
    return this.#conversation.delegation.paused();
  }

  grant(questionId: string): void {
    this.#conversation.delegation.grant(questionId);
  }

  resume(id: string, signal?: AbortSignal): Promise<ToolResult> {
    return toToolResult(() => this.#conversation.delegation.resume(id, signal));
  }

  #findCommand(name: string): SlashCommand | undefined {
    return this.#options.commands?.find((each) => each.name === name && each.userInvocable);
  }

  #startConversation(snapshot: SessionSnapshot | undefined): Conversation {
    const options = this.#options;
    const subagent = this.#lineage.running.at(-1);
    const context: ConversationContext = {
      options,
      lineage: this.#lineage,
      state: restoreState(snapshot, options, this.#lineage),
      emit: (event) => options.onEvent?.(subagent === undefined ? event : { subagent, ...event }),
    };
    const guard = new Guard(context);
    const parts: ConversationParts = {
      guard,
      disclosure: new Disclosure(context),
      loadedSkills: new LoadedSkills(context),
      delegation: new Delegation(
        context,
        (tool) => guard.hides(tool),
        (...spawned) => this.#spawn(guard, ...spawned),
      ),
    };
    const loader = new SkillLoader(context, parts);
    return { ...parts, state: context.state, loader, checker: new CallChecker(context, guard, loader) };
  }

  #spawn(parent: Guard, subagent: RunnableSubagent, snapshot?: SessionSnapshot, isResumed = false): Session {
    const { running } = this.#lineage;
    const refusal = refusalToStart(subagent.name, running);
    if (refusal) throw new SkillkeepError('delegation-refused', refusal, 'No subagent was started.');
    const own = restrictionOf(subagent, 'subagent');
    const lineage = { running: [...running, subagent.name], inherited: () => [...parent.active(), own] };
    // The parent's signature covers its subagents' snapshots.
    const child = new SkillSession({ ...this.#options, snapshot, secret: undefined }, lineage);
    // The parent's message counts as a user message, so it ends the subagent's previous turn.
    if (!isResumed) child.#conversation.loadedSkills.endTurn();
    return child;
  }
}

function noSuchTool({ tool }: ToolCall): never {
  throw new Error(escapeBody(`There is no tool "${tool}".`));
}
