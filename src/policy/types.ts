import type { SkillRestrictions } from '../format/skill.js';

export type Verdict = 'allow' | 'ask' | 'deny';

/** What decided. */
export type Basis =
  /** One of the host's rules: any verdict. */
  | 'rule'
  /** `tools`, `disallowed-tools` or `permissions`, or the protection that comes with them: `deny`. */
  | 'restriction'
  /** A deny or ask rule might apply, but that cannot be known beforehand: `ask`. Or past a limit: `deny`. */
  | 'unknown'
  /** It can change something, and is outside `allowed-tools`: `ask`. */
  | 'undeclared'
  /** No rule covers it: `ask`. */
  | 'uncovered'
  /** A trusted skill declares it: `allow`. */
  | 'grant'
  /** Nothing stands against it: `allow`. */
  | 'no-objection';

export interface Ruling {
  readonly verdict: Verdict;
  readonly basis: Basis;
  /** Written for the model: what was refused, by what, and what it can do instead. */
  readonly reason: string;
  /** The deciding rule, as written. */
  readonly rule?: string;
  /** The skill or subagent that decided. */
  readonly owner?: string;
}

interface CommandRuling extends Ruling {
  readonly command: string;
}

export interface Decision extends Ruling {
  /** For a shell line, the ruling on each of its commands. */
  readonly commands?: readonly CommandRuling[];
}

export interface ToolCall {
  readonly tool: string;
  readonly input?: unknown;
  /** Where this call's relative paths start. Default: the policy's `cwd`. */
  readonly cwd?: string;
}

/** What one loaded skill or running subagent restricts. Plain data: replace it, never change it. */
export interface Restriction extends Omit<SkillRestrictions, 'tools'> {
  readonly name: string;
  /** Default: `skill`. */
  readonly kind?: 'skill' | 'subagent';
  /** An empty list restricts nothing for a skill, and means no tools for a subagent. */
  readonly tools?: readonly string[] | null;
  /** The skill's folder: its files stay readable, and its scripts count as declared. */
  readonly dir?: string;
  /** What `${CLAUDE_PLUGIN_ROOT}` means in its rules. Default: the plugin that `dir` is in. */
  readonly pluginRoot?: string;
  /** The user trusts the skill, so `allowedTools` also allows calls that no host rule covers. */
  readonly trusted?: boolean;
}

/** `search` reads all files below a folder, `list` only their names; `inert` changes nothing. */
export type ToolKind = 'shell' | 'read' | 'search' | 'list' | 'write' | 'fetch' | 'agent' | 'skill' | 'inert';

/** The language of a shell's lines. */
export type Dialect = 'bash' | 'powershell';

export interface ToolMapping {
  readonly kind: ToolKind;
  /** The argument with the line, paths, URLs or name, or a function that finds them. */
  readonly field?: string | ((input: Readonly<Record<string, unknown>>) => unknown);
  /** What rules call the tool, besides its own name. The default follows `kind`: Bash, Read, Write… */
  readonly as?: string | readonly string[];
  /** The argument that names the call's working folder. */
  readonly cwdField?: string;
  /** For a search: the argument with a glob, such as `*.ts`, that it keeps to. */
  readonly globField?: string;
  /** For a shell. Default: `bash`, unless the tool is called `PowerShell` or `pwsh`. */
  readonly dialect?: Dialect;
  /** For a shell that is the only way to read: its read-only commands count as `Read`. */
  readonly reads?: boolean;
}

/** A policy's only view of the file system. Paths are absolute. */
export interface PathResolver {
  /** Follows links and `..` as the system would, as far as the path exists. It throws if it cannot tell. */
  realPath(path: string): string;
  /** The entries of a folder, or none for anything else. A link is not a file. */
  list(path: string): readonly { readonly name: string; isFile(): boolean; isSymbolicLink?(): boolean }[];
  /** The first `most` bytes of a regular file, or undefined for anything else. Without it, no script or git index is read. */
  read?(path: string, most: number): Uint8Array | undefined;
}

export interface PolicyOptions {
  readonly allow?: readonly string[];
  readonly ask?: readonly string[];
  readonly deny?: readonly string[];
  /** The verdict on a call that no rule covers. Default: `ask`. */
  readonly uncovered?: 'ask' | 'allow';
  /**
   * What ask and deny rules make of a script, inline code or a variable that shows nothing that they name.
   * Default: `ask`. With `leave` they do not object, for a host that has a gate of its own, as clients do.
   */
  readonly unseen?: 'ask' | 'leave';
  /** The folder that path rules start from. Default: the process's. */
  readonly cwd?: string;
  /** Further ask and deny rules whose paths start from another folder, such as a repository's root. */
  readonly inherited?: readonly Required<Pick<PolicyOptions, 'cwd' | 'ask' | 'deny'>>[];
  /** What `${CLAUDE_PROJECT_DIR}` means in a skill's rules. Default: `cwd`. */
  readonly projectDir?: string;
  /** What `~` means. Default: the user's home. */
  readonly home?: string;
  /** The host's own tools, by name. Claude Code's are known already. */
  readonly tools?: Readonly<Record<string, ToolMapping>>;
  /** Further files and folders that hold skills, subagents or settings. */
  readonly protect?: readonly string[];
  /** The files and folders that hold these rules and their hooks. A call that would change one is asked about. */
  readonly guard?: readonly string[];
  /** Default: the disk. */
  readonly resolver?: PathResolver;
}

/** What the rules in force say of single files. A file is given by its absolute path, and by where that leads. */
export interface FileRules {
  /** Whether any rule is about files. */
  readonly narrows: boolean;
  allows(access: 'read' | 'write', file: { readonly path: string; readonly real: string }): boolean;
  /** Whether the file is, or is in, a skill, a subagent, settings or hooks. */
  isProtected(file: { readonly path: string; readonly real: string }): boolean;
}

export interface Policy {
  readonly cwd: string;
  /** Judges a call under the host's rules and all of `active` together. */
  decide(call: ToolCall, active?: readonly Restriction[]): Promise<Decision>;
  /** Whether every call of the tool would be denied, so that the model need not see it. */
  hides(tool: string, active?: readonly Restriction[]): boolean;
  /** Those of `rules` that name none of the host's tools. */
  missingTools(rules: readonly string[], hostTools: readonly string[]): string[];
  /** The files that a call is known to read or write: absolute, with links as they are. */
  filesOf(call: ToolCall): Promise<string[]>;
  /** Whether the call is known to change something in one of the files or folders. */
  changes(call: ToolCall, paths: readonly string[]): Promise<boolean>;
  /** What the tool does; undefined if it has no mapping. */
  kindOf(tool: string): ToolKind | undefined;
  /** Whether a deny rule covers the skill of this name. Absent if none is about skills. */
  readonly deniesSkill?: (name: string) => boolean;
  /** For a call that has been admitted: the rules that its tool must apply to each file as it runs. */
  fileRules(call: ToolCall, active?: readonly Restriction[]): Promise<FileRules>;
  /** The same policy, with further tools and protected paths. Its own mappings win. */
  with(more: Pick<PolicyOptions, 'tools' | 'protect'>): Policy;
}
