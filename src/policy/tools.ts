import { sep } from 'node:path';
import { fileURLToPath } from 'node:url';
import { SkillkeepError } from '../core/errors.js';
import { isRecord } from '../core/records.js';
import { type Action, ANY_TEXT, type FileUse } from './action.js';
import { type BuiltInMapping, LIBRARY_TOOLS } from './library-tools.js';
import { skipOtherExtensions } from './search-filter.js';
import type { ToolKind, ToolMapping } from './types.js';

type Input = Readonly<Record<string, unknown>>;

export interface Tool extends Partial<BuiltInMapping> {
  readonly name: string;
  /** All that rules may call it, in lower case. */
  readonly names: readonly string[];
}

const PATH_FIELDS = ['file_path', 'filePath', 'path', 'notebook_path'];

function pathsIn(input: Input): unknown[] {
  const edits = Array.isArray(input.edits) ? input.edits.filter(isRecord) : [];
  return [input, ...edits].flatMap((holder) => PATH_FIELDS.flatMap((field) => holder[field] ?? []));
}

/** A pattern can lead out of the folder that is listed. */
function listedFolder(input: Input): unknown {
  const [folder = '.'] = pathsIn(input);
  const pattern = typeof input.pattern === 'string' ? input.pattern : '';
  const wildcard = pattern.search(/[*?[{]/);
  if (wildcard >= 0 && (pattern.includes('..', wildcard) || /[{,]\//.test(pattern))) return ANY_TEXT;
  const start = wildcard < 0 ? pattern : pattern.slice(0, pattern.lastIndexOf('/', wildcard) + 1);
  return /^[/~]/.test(start) ? start : `${folder || '.'}/${start}`;
}

const KINDS: Readonly<Record<ToolKind, Pick<ToolMapping, 'as' | 'field'>>> = {
  shell: { as: 'Bash', field: 'command' },
  read: { as: 'Read', field: pathsIn },
  search: { as: 'Grep', field: pathsIn },
  list: { as: 'Glob', field: listedFolder },
  write: { as: 'Write', field: pathsIn },
  fetch: { as: 'WebFetch', field: 'url' },
  agent: { as: ['Agent', 'Task'], field: 'subagent_type' },
  skill: { as: 'Skill', field: (input) => input.skill ?? input.name },
  inert: {},
};

const EDIT: ToolMapping = { kind: 'write', as: 'Edit' };
// biome-ignore format: a word list reads better packed
const INERT = [
  'AskUserQuestion', 'BashOutput', 'EnterPlanMode', 'ExitPlanMode', 'TaskCreate', 'TaskGet', 'TaskList',
  'TaskOutput', 'TaskUpdate', 'TodoRead', 'TodoWrite', 'ToolSearch', 'WebSearch',
];

export const CLAUDE_CODE_TOOLS: Readonly<Record<string, ToolMapping>> = {
  Bash: { kind: 'shell' },
  Monitor: { kind: 'shell' },
  PowerShell: { kind: 'shell', dialect: 'powershell' },
  Read: { kind: 'read' },
  NotebookRead: { kind: 'read' },
  Grep: { kind: 'search', globField: 'glob' },
  Glob: { kind: 'list' },
  LS: { kind: 'list' },
  Write: { kind: 'write' },
  Edit: EDIT,
  MultiEdit: EDIT,
  NotebookEdit: EDIT,
  WebFetch: { kind: 'fetch' },
  Agent: { kind: 'agent' },
  Task: { kind: 'agent' },
  Skill: { kind: 'skill' },
  ...Object.fromEntries(INERT.map((name) => [name, { kind: 'inert' }])),
};

/** With the tools that rules judge by name alone. */
// biome-ignore format: a word list reads better packed
export const CLAUDE_CODE_TOOL_NAMES: readonly string[] = [
  ...Object.keys(CLAUDE_CODE_TOOLS), 'Artifact', 'CronCreate', 'CronDelete', 'CronList', 'EnterWorktree',
  'ExitWorktree', 'KillBash', 'KillShell', 'ListMcpResourcesTool', 'LSP',
  'PushNotification', 'ReadMcpResourceTool', 'RemoteTrigger', 'ScheduleWakeup', 'SendMessage', 'SlashCommand',
  'TaskStop', 'TeamCreate', 'TeamDelete', 'Workflow',
];

/** What PowerShell code is to a rule, whichever tool runs it. */
export const POWERSHELL: Tool = { name: 'PowerShell', names: ['powershell'] };

export type ToolLookup = (name: string) => Tool;

/** Case is ignored, since skills say `bash` and `Bash` alike. */
export function toolLookup(own: Readonly<Record<string, ToolMapping>> = {}): ToolLookup {
  const tools = new Map<string, Tool>();
  for (const [name, mapping] of Object.entries({ ...LIBRARY_TOOLS, ...CLAUDE_CODE_TOOLS, ...own })) {
    if (!Object.hasOwn(KINDS, mapping.kind)) {
      const hint = `Give one of ${Object.keys(KINDS).join(', ')}.`;
      throw new SkillkeepError('invalid-option', `The tool "${name}" has no known kind.`, hint);
    }
    if (![undefined, 'bash', 'powershell'].includes(mapping.dialect)) {
      throw new SkillkeepError(
        'invalid-option',
        `The tool "${name}" has no known dialect.`,
        'Give bash or powershell.',
      );
    }
    const { as = KINDS[mapping.kind].as ?? [], field = KINDS[mapping.kind].field } = mapping;
    const { dialect = /^(?:powershell|pwsh)$/i.test(name) ? 'powershell' : undefined } = mapping;
    const names = [name, as, dialect === 'powershell' ? 'PowerShell' : []]
      .flat()
      .map((each) => each.toLowerCase());
    tools.set(name.toLowerCase(), { ...mapping, dialect, field, name, names });
  }
  return (name) => tools.get(name.toLowerCase()) ?? { name, names: [name.toLowerCase()] };
}

/** Whether the tool is there to show what files hold, and not only their names. A workspace's Grep is judged as a listing. */
export function showsContents({ kind, names }: Tool): boolean {
  return kind === 'read' || kind === 'search' || (kind === 'list' && names.includes('grep'));
}

/** A tool with no mapping, read by the usual names of its arguments. */
export function presumed(tool: Tool, kind: ToolKind): Tool {
  return { ...tool, kind, field: KINDS[kind].field };
}

export function fieldOf({ field }: Tool, input: Input): unknown {
  return typeof field === 'function' ? field(input) : field && input[field];
}

/** What a call of any tool but a shell does. An argument that is missing or no text is unknown. */
export function toolActions(tool: Tool, input: Input, folder: string, home: string): Action[] {
  const { kind, name } = tool;
  const given = [fieldOf(tool, input) ?? []].flat().filter((value) => value !== '');
  const values = given.length > 0 ? given : [kind === 'search' || kind === 'list' ? '.' : undefined];
  const glob = tool.globField && input[tool.globField];
  const using = (path: string): FileUse => ({
    word: { text: path.replace(sep === '/' ? /^~(?=\/|$)/ : /^~(?=[\\/]|$)/, () => home) },
    access: kind === 'write' ? 'write' : 'read',
    folders: [folder],
    below: kind === 'search' || tool.removes ? 'all' : undefined,
    skips: typeof glob === 'string' ? skipOtherExtensions([glob]) : undefined,
  });
  if (!kind) {
    const paths = pathsIn(input).filter((path) => typeof path === 'string');
    return [{ text: name, changes: true, files: paths.map((path) => ({ ...using(path), guessed: true })) }];
  }
  return values.map((value) => {
    const known = typeof value === 'string' ? value : undefined;
    const text = known === undefined ? name : `${name}(${known})`;
    if (kind === 'read' || kind === 'search' || kind === 'list' || kind === 'write') {
      const rooted =
        tool.mayBeRooted && known?.startsWith('/') ? [{ ...using(`.${known}`), guessed: true }] : [];
      return { text, changes: kind === 'write', files: [using(known ?? ANY_TEXT), ...rooted] };
    }
    if (kind !== 'fetch') {
      return { text, changes: kind !== 'inert' && kind !== 'skill', files: [], target: known };
    }
    return { text, changes: true, files: localFileOf(known).map(using), target: hostOf(known) };
  });
}

/** A fetch tool may open a `file:` URL too. */
function localFileOf(url = ''): string[] {
  if (!URL.canParse(url) || new URL(url).protocol !== 'file:') return [];
  try {
    return [fileURLToPath(url)];
  } catch {
    return [ANY_TEXT];
  }
}

export function hostOf(url = ''): string | undefined {
  return (URL.canParse(url) && new URL(url).hostname.replace(/\.$/, '')) || undefined;
}
