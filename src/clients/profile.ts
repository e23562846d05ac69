import type { ToolCall, ToolMapping } from '../policy/types.js';
import type { HookEvent, HookPayload, HookPhase, VerdictReply } from './hook-protocol.js';
import type { ToolNames } from './tools.js';

/** A path below the project's root, and its counterpart below the user's home. */
export type ScopePaths = readonly [project: string, user: string];

/**
 * All that skillkeep knows of one client. To add a client, write a file with its profile and list it in
 * `profiles.ts`. Every run of the hook loads every profile, so a profile imports no parser.
 */
export interface ClientProfile {
  /** Other names that people type for it. */
  readonly nicknames: readonly string[];
  /** The folders of its settings, hooks and subagents, which a restricted model may not change. */
  readonly configFolders: ScopePaths;
  /** Other files and folders that hold its settings, protected in the same way. */
  readonly configPaths: readonly string[];
  /** The variable with which users move its folder: it names that folder, or a home that holds it. */
  readonly movedBy?: { readonly variable: string; readonly names: 'folder' | 'home' };
  /** Where skills are installed for it. */
  readonly skillFolders: ScopePaths;
  /** Unless its hook lists them as roots: where else in a project it finds skills. */
  readonly furtherSkillFolders?: readonly string[];
  readonly skillFormat: SkillFormat;
  readonly subagents: SubagentSupport;
  /** Empty if it uses Claude Code's names, or if skillkeep never names its tools. */
  readonly toolNames: ToolNames;
  /** Absent if skillkeep has no hook for it. */
  readonly hooks?: HookSupport;
  /** Absent if `skillkeep test` cannot run it. */
  readonly headless?: HeadlessSupport;
}

/** How it runs one turn without a terminal. It takes the message on stdin, and a model as `--model`. */
export interface HeadlessSupport {
  readonly program: string;
  /**
   * They have it run the scratch project's hook, for this run only. They approve no call, so its own permissions
   * stand behind the hook. A variable that is undefined is removed.
   */
  launch(hook: InstalledHook, settings: SettingsReader): { args: string[]; env?: ClientPlaces['env'] };
  /** Settings to the same end, by their path in the project. */
  readonly files?: Readonly<Record<string, string>>;
  /** Reads a line of its stdout, where that is JSON. Otherwise all that it prints there is the model's answer. */
  readonly readEvent?: (event: HookPayload) => OutputEvent;
}

export interface OutputEvent {
  /** What the model says. */
  readonly answer?: string;
  /** What the client says, such as an error. */
  readonly notice?: string;
  /** The skills that a reply asks for. A client that makes one call at a time shows the hook only the first. */
  readonly skills?: readonly string[];
}

/** Faults in a SKILL.md that some clients were seen to put up with. */
export type SkillFault =
  | 'linked-file'
  | 'not-utf8'
  | 'utf-16'
  | 'byte-order-mark'
  | 'dashes-in-frontmatter'
  | 'duplicate-key'
  | 'missing-name'
  | 'description-too-long'
  /** An unquoted sentence with a colon in it. */
  | 'colon-in-prose'
  /** Unquoted prose that starts with a sign of YAML's. */
  | 'sign-before-prose'
  /** `argument-hint: [a] [b]`. */
  | 'unquoted-argument-hint'
  /** More than three hyphens end the frontmatter. */
  | 'long-closing-fence'
  /** A name or description that YAML reads as a number or the like. */
  | 'non-text-value';

/** How it reads a SKILL.md, for `validate --target`. */
export interface SkillFormat {
  /** The keys that it acts on, besides those of the specification that only describe a skill. */
  readonly keys: readonly string[];
  readonly tolerates: readonly SkillFault[];
  /** For a key that it ignores, its own way to the same effect. */
  readonly keyAlternatives?: Readonly<Record<string, string>>;
  /** It skips a skill whose `metadata` is not a map. */
  readonly needsMetadataMap?: boolean;
  /** It skips a skill whose name is not ASCII. */
  readonly needsAsciiName?: boolean;
  /** It replaces `$0`, `$1`… in the body. */
  readonly expandsPositionals?: boolean;
  /** It runs the body's `` !`commands` `` as any skill loads, and its hook hears of the load first. */
  readonly runsLoadCommands?: boolean;
}

export interface SubagentSupport {
  readonly folders: ScopePaths;
  /** What follows the name in a subagent's file name. */
  readonly fileEnding: string;
  /** It reads the format in which subagents are published, so its files are sources too. */
  readonly readsSourceFormat: boolean;
  /** Why it would reject a Markdown subagent that is put in its folder unconverted. */
  findProblems(file: SubagentFile): SubagentProblem[];
}

export interface SubagentFile {
  readonly frontmatter: Readonly<Record<string, unknown>>;
  /** Its `model`, if that is one of Claude Code's short names. */
  readonly modelAlias?: string;
}

export interface SubagentProblem {
  /** The key at fault; absent if the whole file is. */
  readonly key?: string;
  readonly message: string;
}

export interface HookSupport {
  /** The files that hold our hook: the shared one, and the user's. */
  readonly files: ScopePaths;
  /** Other files, below a project or home, with settings that can turn the hook or the sandbox off. */
  readonly switchFiles?: readonly string[];
  readonly setup: SettingsSetup | PluginSetup;
  /** It reads a project's hooks only when it is started at the project's root. */
  readonly needsProjectRoot: boolean;
  /** The steps that the user must still take before it runs a hook that is installed. */
  findObstacles(hook: InstalledHook, settings: SettingsReader): string[];
  /** What happens in it without the hook being told. */
  readonly unseen: readonly string[];
  /** The hook follows the client's documentation, and no test runs the client. */
  readonly isUntested?: boolean;

  /** If it also runs the hooks in another client's settings: whether an event that reaches those is its own. */
  isSenderOf?(payload: HookPayload, env: ClientPlaces['env']): boolean;
  /** Puts an event in the form that Claude Code defined. Undefined for one that is to get no answer. */
  normalizeEvent?(payload: HookPayload): HookPayload | undefined;
  /** A subagent's events name only its parent, which may be another subagent, and not the conversation. */
  readonly namesOnlyParent?: boolean;
  /** The events to hook, each with a pattern for the tools that matter, if not all do. */
  readonly events: Readonly<Record<string, { readonly phase: HookPhase; readonly matcher?: string }>>;
  /** The variable that names the folder in which it was started, whatever an event's `cwd` says. */
  readonly startFolderVariable?: string;
  /** How a prompt starts when the client sends it, not the user. */
  readonly notificationPrefix?: string;
  /** Whether the hook can have the user asked, or approve a call. If not, it can only deny. */
  readonly canAsk: boolean;
  formatVerdict(reply: VerdictReply, event: Pick<HookEvent, 'phase' | 'name'>): object;

  /** What its tools do, where a policy cannot tell from Claude Code's tool of the same name. */
  readonly toolMap: Readonly<Record<string, ToolMapping>>;
  /** Gives a tool of an event the name that rules use, such as `mcp__server__tool`. */
  normalizeTool(name: string, payload: HookPayload, places: ClientPlaces): string;
  /** Spells out what skillkeep itself told the model to write, where the judge could not know what that means. */
  normalizeInput?(input: HookPayload, places: ClientPlaces): HookPayload;
  /** The profile's `toolNames`, if its events name tools otherwise than its subagents' files do. */
  readonly toolNames?: ToolNames;
  /** Tools that only keep the client itself going. No skill lists them, so they are never judged. */
  readonly housekeepingTools: readonly string[];
  /** For `explain`: the call that it makes for `Tool(value)`, where renaming the tool is not enough. */
  readonly exampleCalls: Readonly<Record<string, (value: string) => ToolCall>>;

  readonly skills: SkillLoading;
  /** Whether the hook holds a subagent to its own rules. `if-trusted`: the client may skip the hook in silence. */
  readonly holdsSubagents: 'yes' | 'if-trusted' | 'no';
  /** It loads a subagent's `skills` when the subagent starts, and sends no event for them. */
  readonly preloadsSkills: boolean;
}

/** The hook is a shell line under `hooks` in a JSON file. */
export interface SettingsSetup {
  readonly kind: 'settings';
  readonly allowsComments: boolean;
  /** Handlers stand directly in each event's list, not in groups, and the file says `"version": 1`. */
  readonly isFlat?: boolean;
  readonly windowsShell: 'posix' | 'powershell';
  /** The fields of a handler that make the client refuse a call if the hook times out. */
  readonly failClosedFields?: Readonly<Record<string, string>>;
}

/** The hook is a script of its own, which starts skillkeep. */
export interface PluginSetup {
  readonly kind: 'plugin';
  /** `constants` is code that defines `COMMAND`, `ENV` and `WARNING`. */
  source(constants: string): string;
}

export interface SearchedFolders {
  /** `project` is each folder from the one in which it was started up to the repository's root; `start` is the first. */
  readonly in: 'user' | 'project' | 'start';
  readonly folders: readonly string[];
}

export interface PluginFolder {
  readonly dir: string;
  /** What it was installed as. Default: the folder's name. */
  readonly name?: string;
  /** Its entry in a marketplace, which may say where its skills are. */
  readonly entry?: Readonly<Record<string, unknown>>;
}

/** How it finds and loads skills. */
export interface SkillLoading {
  /** Where it looks, in order of precedence. */
  readonly roots: readonly SearchedFolders[];
  /** Further folders of skills, which its settings name. */
  findFurtherRoots?(places: ClientPlaces): string[];
  /** Where it finds command files, which load as skills do. */
  readonly commandRoots?: readonly SearchedFolders[];
  /** The plugins that it has installed, besides those in `.agents/plugins` and among its skills. */
  findPlugins?(places: ClientPlaces): PluginFolder[];
  /** Where it loads a plugin of `.agents/plugins` from, if it is given a link to the whole folder or a copy of it. */
  pluginCopy?(name: string): ScopePaths;
  /** A plugin's skill also goes by its name alone, without `plugin:`. */
  readonly takesBareNames?: boolean;
  /** It lists a plugin's skill in place of a project's skill of that name. */
  readonly pluginsShadow?: boolean;
  /** It takes `--plugin-dir`, and finds skills in a folder that `--add-dir` names. */
  readonly takesFolderFlags?: boolean;
  /** It finds the skills of a subfolder once it works there, and calls them `name` or `subfolder:name`. */
  readonly searchesSubfolders?: boolean;
  /** The skills that come with it, which have no file. */
  readonly builtIn?: readonly string[];
  /** Whether the first copy of a name wins. If not, every copy's restrictions hold. */
  readonly firstCopyWins: boolean;
  /** Whether a skill also goes by its folder's name. */
  readonly matchesFolderName: boolean;
  /** The tool with which the model loads a skill, and its argument. Without one, the model reads the SKILL.md. */
  readonly tool?: { readonly name: string; readonly field: string };
  /** The folder of the copy that it loaded, if that tool's response says. */
  loadedFolder?(response: HookPayload): string | undefined;
  /** When a load counts only once the client reports it as done. Otherwise the attempt counts. */
  readonly awaitsConfirmation: 'always' | 'if-several-copies' | 'never';
  /** Finds the skills that a user's message calls. */
  readonly mention?: RegExp;
  /** Whether it runs a skill with `context: fork` in a subagent. */
  readonly forks: boolean;
  /**
   * When the hook tells the model of a `paths` skill, and what it adds to that text, which speaks of a `skill`
   * tool. Absent if the client promotes skills itself.
   */
  readonly promotion?: { readonly phase: 'before' | 'after'; readonly note: string };
}

/** Where a client runs. */
export interface ClientPlaces {
  readonly cwd: string;
  readonly env: Readonly<Record<string, string | undefined>>;
  readonly projectRoot?: string;
  readonly projectFolders: readonly string[];
  /** The place of a path such as `.claude/skills` in the user's scope. */
  userPath(path: string): string;
  /** What a file of the client's holds. One that is missing or damaged is empty, as it is to the client. */
  peekJson(path: string): Record<string, unknown>;
}

/** What a profile needs to read its client's settings. A missing file is empty, and a damaged one throws. */
export interface SettingsReader extends ClientPlaces {
  /** JSON or TOML, by the file's ending. */
  readConfig(path: string): Record<string, unknown>;
  sha256(text: string): string;
}

export interface InstalledHook {
  readonly path: string;
  readonly isShared: boolean;
  /** Empty for a plugin. */
  readonly handlers: readonly HookHandler[];
}

/** One of our handlers in a client's settings: `hooks[event][group].hooks[index]`, or in a flat file `hooks[event][group]`. */
export interface HookHandler {
  readonly event: string;
  readonly group: number;
  readonly index?: number;
  readonly entry: Readonly<Record<string, unknown>>;
}
