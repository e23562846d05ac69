import type { CatalogSkill, LoadedSkill, SkillStore } from '../catalog/types.js';
import type { SlashCommand } from '../items/parse-command.js';
import type { Decision, FileRules, Policy, Restriction, ToolCall, ToolMapping } from '../policy/types.js';
import type { Subagent } from '../subagents/subagent.js';
import type { ListingOptions } from './prompt/listing.js';
import type { RestrictUntil } from './restrictions.js';
import type { Completion } from './slash.js';

/** Who asks for a skill. The model may load those offered to it, the user those with a slash command, the host any. */
export type Invoker = 'model' | 'user' | 'host';

/** One conversation: what is listed, promoted, loaded and allowed in it. */
export interface Session extends HostApi, AdapterApi {}

/** What a host calls on a session. */
interface HostApi {
  /** The names of the skills that are loaded and not released. */
  readonly loaded: string[];
  /** Text to append to the host's system prompt. It stays the same until `reset`. */
  systemPrompt(): string;
  /** The session's own tools, including those that `hides` would hide. */
  tools(): SessionTool[];
  /** Whether every call of the tool would be denied, so that the model need not see it. */
  hides(tool: string): boolean;
  /** Ends the last turn, expands `/name args` and adds hints. Send the result as the user's message. */
  userMessage(text: string): Promise<string>;
  /** The slash commands whose names start with what the user has typed. */
  completions(typed?: string): Completion[];
  /** Puts a skill's restrictions in force and returns its instructions. If it throws, nothing has changed. */
  load(name: string, options?: LoadOptions): Promise<string>;
  /** Judges a call under the host's rules and every loaded skill's. */
  decide(call: ToolCall): Promise<Decision>;
  /** Runs the calls of one model response in order. A skill loaded among them restricts them all. `execute` runs the host's own tools. */
  runStep(
    calls: readonly ToolCall[],
    execute?: (call: ToolCall) => string | Promise<string>,
    signal?: AbortSignal,
  ): Promise<ToolResult[]>;
  /** Text to append to the result of a call that ran: the skills whose `paths` match its files, or `''`. */
  afterCall(call: ToolCall): Promise<string>;
  /** Ends the restrictions of one skill, or of all. The model has no way to do this. */
  release(name?: string): void;
  /** What the model must be told again after the host has compacted its history, or `''`. */
  reinject(): Promise<string>;
  /** The conversation's state as JSON, for the `snapshot` option of a later session. */
  snapshot(): SessionSnapshot;
  /** Starts a new conversation. */
  reset(): void;
}

/** What an adapter calls when a framework runs the tool loop. `approved` means that a person approved the call. */
interface AdapterApi {
  /** Tells the session which tools the framework has, and how it runs a subagent. */
  connect(host: Pick<SessionOptions, 'hostTools' | 'runSubagent'>): void;
  /** An earlier message of the user's with its slash command expanded again, for a history that holds it as typed. */
  recall(text: string): Promise<string>;
  /** Call before each request. It notices a new user message, and loads that the session missed. */
  follow(history: readonly HistoryItem[]): void;
  /** If the call will load a skill, applies its restrictions now, so that they cover the step's other calls. */
  announce(call: ToolCall, approved?: boolean): void;
  /** The decision on a call, once the skills that its step loads are in force. It emits no event. */
  preview(call: ToolCall, approved?: boolean): Promise<Decision>;
  /** The reason to put a call through the framework's approval flow, if there is one. */
  question(call: ToolCall): Promise<string | undefined>;
  /** Call just before a tool runs. It returns the reason if the call must not run. */
  admit(call: ToolCall, approved?: boolean): Promise<string | undefined>;
  /** The subagents that wait for approvals. A new message from the user ends them. */
  paused(): PausedSubagent[];
  /** Records that a person approved a paused subagent's question. */
  grant(questionId: string): void;
  /** Continues a paused subagent, refusing what was not granted. The result replaces that of the call that started it. */
  resume(id: string, signal?: AbortSignal): Promise<ToolResult>;
}

export interface SessionOptions extends ListingOptions {
  readonly catalog: SkillStore;
  /** Only the skills for which this returns true exist in the session. */
  readonly filter?: (skill: CatalogSkill) => boolean;
  /** Lets the model change skills, subagents and commands, which other conversations read too. Default: false. */
  readonly writableSkills?: boolean;
  /** The host's own rules. Without it, only skills restrict. */
  readonly policy?: Policy | undefined;
  /** Gives the model file and shell tools: `createWorkspace()`, from `skillkeep/tools`. */
  readonly workspace?: Workspace | undefined;
  /** Continues the conversation that `session.snapshot()` saved. */
  readonly snapshot?: SessionSnapshot | undefined;
  /** Signs snapshots, and refuses any that this secret did not sign. */
  readonly secret?: string | undefined;
  readonly commands?: readonly SlashCommand[];
  /** Each becomes a `WorkWith<Name>` tool. Many share the one tool `WorkWith`. */
  readonly subagents?: readonly Subagent[];
  /** Goes before the prompt of each subagent with `codingAgent`. */
  readonly codingPrompt?: string;
  /** Whether `userMessage` suggests skills that the listing does not describe. Default: true. */
  readonly hints?: boolean;
  /**
   * For a server that sees neither the conversation nor its files. The search tool is always offered, and
   * finds skills with `paths` too, since nothing could promote them.
   */
  readonly stateless?: boolean;
  /** The names of the host's tools. A skill whose `tools` names any other does not load. Adapters fill this in. */
  readonly hostTools?: readonly string[];
  /** Default: `release`. */
  readonly restrictUntil?: RestrictUntil;
  /** Whether a skill's `allowed-tools` may allow calls that no rule covers. By default none may. */
  readonly trust?: (skill: LoadedSkill) => boolean | Promise<boolean>;
  /** Answers each `ask` on the spot, in place of a framework's approval flow. */
  readonly approve?: (call: ToolCall, decision: Decision) => boolean | Promise<boolean>;
  /** Runs a subagent's tool loop. Without it there are no delegation tools. Adapters fill this in. */
  readonly runSubagent?: (run: SubagentRun) => Promise<SubagentAnswer>;
  readonly onEvent?: (event: SessionEvent) => void;
}

export type SessionEvent = {
  /** The name of the subagent in which the event happened. */
  readonly subagent?: string;
} & (
  | { readonly type: 'load'; readonly skill: LoadedSkill; readonly by: Invoker }
  | { readonly type: 'promotion'; readonly skills: readonly CatalogSkill[]; readonly path: string }
  | { readonly type: 'denial'; readonly call: ToolCall; readonly decision: Decision }
  | { readonly type: 'subagent-start'; readonly subagent: string; readonly resumed: boolean }
  | {
      readonly type: 'subagent-end';
      readonly subagent: string;
      readonly outcome: SubagentOutcome;
      readonly usage: TokenUsage;
    }
  | { readonly type: 'warning'; readonly code: string; readonly message: string }
);

export type SubagentOutcome = 'done' | 'paused' | 'out-of-turns' | 'failed';

export interface TokenUsage {
  readonly inputTokens: number;
  readonly outputTokens: number;
}

/** A subagent's call that needs a person's approval. */
export interface SubagentQuestion {
  readonly id: string;
  readonly call: ToolCall;
  readonly reason: string;
}

export interface PausedSubagent {
  readonly id: string;
  readonly subagent: string;
  readonly questions: readonly SubagentQuestion[];
}

/** One message to a subagent. `session` has its own rules and its parent's together. */
export interface SubagentRun {
  readonly name: string;
  readonly session: Session;
  /** The subagent's prompt and preloaded skills; `session.systemPrompt()` goes after them. */
  readonly instructions: string;
  /** Absent when the subagent uses its parent's model. */
  readonly model?: string;
  readonly maxTurns: number;
  /** The `history` that this subagent's previous run returned. */
  readonly history: readonly unknown[];
  readonly message: string;
  /** Set when a paused run continues, with no new message: the ids of its `questions` that were approved. */
  readonly approved?: readonly string[];
  readonly signal?: AbortSignal;
  /** Adds to the tokens that the `subagent-end` event reports. */
  count(usage: Partial<TokenUsage>): void;
  /** Emits a `warning` event, for a setting that the run cannot honour. */
  warn(code: string, message: string): void;
}

export interface SubagentAnswer {
  /** Absent when the subagent used up its turns. */
  readonly text?: string;
  /** Pauses the run until a person has answered these. */
  readonly questions?: readonly SubagentQuestion[];
  /** All of the subagent's messages so far, or whatever a paused run needs to continue, as JSON. */
  readonly history: readonly unknown[];
}

export interface LoadOptions {
  /** Default: `model`. */
  readonly by?: Invoker;
  /** The text for `$ARGUMENTS`. */
  readonly arguments?: string;
}

export interface ToolResult {
  readonly text: string;
  readonly failed: boolean;
  /** An image for the model to see after the text. `data` is base64. */
  readonly image?: { readonly mediaType: string; readonly data: string };
}

/** One of the session's own tools, independent of any framework. */
export interface SessionTool {
  readonly name: string;
  readonly description: string;
  readonly inputSchema: {
    readonly type: 'object';
    readonly properties: Record<string, { type: 'string' | 'integer' | 'boolean'; description: string }>;
    readonly required: string[];
  };
  /** A mistake by the model, such as an unknown name, returns a failed result and does not throw. */
  run(input: unknown, signal?: AbortSignal): Promise<ToolResult>;
}

/** A message of the conversation. `skill` is a result of the skill tool; all others are `other`. */
export interface HistoryItem {
  readonly role: 'user' | 'skill' | 'other';
  readonly text: string;
}

/** What a conversation remembers about one skill or command. */
export interface LoadRecord {
  /** A hash of the instructions that the model was given last. */
  readonly digest?: string;
  /** Whether those instructions are still in the model's history. */
  readonly inContext?: boolean;
  readonly arguments?: string;
  readonly by?: Invoker;
  /** Loaded for a user message that is yet to be sent. That message must not end the skill's turn. */
  readonly early?: boolean;
  readonly released?: boolean;
  /** The user has called it as a slash command. */
  readonly called?: boolean;
}

/** A subagent's conversation, kept for the next time that it is called. */
export interface SubagentConversation {
  readonly snapshot: SessionSnapshot;
  /** The framework's own messages, as JSON. */
  readonly history: readonly unknown[];
}

/** A subagent's run that waits for approvals. */
export interface PausedRun extends PausedSubagent, SubagentConversation {
  /** The skill with `context: fork` that it carries out. */
  readonly fork?: Pick<LoadedSkill, 'name' | 'agent'>;
  /** `idInRun` is the id that the run gave. A model's ids can repeat, so each question has another of its own. */
  readonly questions: readonly (SubagentQuestion & {
    readonly idInRun: string;
    readonly granted?: boolean;
  })[];
}

/** All of a session's state, as JSON. Store it as it is: only `version` is promised. */
export interface SessionSnapshot {
  readonly version: 1;
  readonly prompt?: string;
  readonly loads: readonly (readonly [name: string, LoadRecord])[];
  readonly held: readonly Restriction[];
  readonly promoted: readonly string[];
  readonly hinted: readonly string[];
  readonly requested: readonly string[];
  readonly delegates: readonly (readonly [name: string, SubagentConversation])[];
  readonly paused?: readonly PausedRun[];
  readonly signature?: string;
}

/** A working folder with tools for it, from `createWorkspace`. All members but `cwd` are for the session to use. */
export interface Workspace {
  readonly cwd: string;
  readonly mappings: Readonly<Record<string, ToolMapping>>;
  /** The folder in an executor that holds the skills. */
  readonly skillsDir?: string;
  /** Where the tools find a skill's files. It is what the model is told. */
  folderOf(skill: Pick<CatalogSkill, 'name' | 'dir' | 'plugin'>): string | undefined;
  tools(user: WorkspaceUser): SessionTool[];
}

export interface SkillsInReach {
  readonly visible: readonly CatalogSkill[];
  /** Those whose files may be read wherever they lie. */
  readonly loaded: readonly CatalogSkill[];
  /** The folders of the plugins whose skills, commands or subagents are at work. What they share may be read too. */
  readonly plugins?: readonly string[];
  /** Those that the filter or the policy keeps from the conversation. */
  readonly withheld: readonly CatalogSkill[];
}

/** What a workspace's tools need of the conversation that calls them. */
export interface WorkspaceUser {
  readonly catalog: SkillStore;
  skills(): SkillsInReach;
  /** The rules for the files of a call that has been admitted. */
  fileRules(call: ToolCall): Promise<FileRules>;
  warn(code: string, message: string): void;
}
