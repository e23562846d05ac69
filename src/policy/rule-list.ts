import { sep } from 'node:path';
import { type Access, type Action, type FileUse, isUnclear } from './action.js';
import type { CommandPattern } from './command-pattern.js';
import { FileLocator } from './file-locator.js';
import { findReached } from './git-files.js';
import { compileStars } from './globs.js';
import { type Anchors, allowedPaths, deniedPaths, type PathPattern } from './path-pattern.js';
import { POWERSHELL, showsContents, type Tool, type ToolLookup } from './tools.js';
import type { PathResolver } from './types.js';
import { plainWindowsPattern } from './windows-paths.js';

/** What rules are compiled against. */
export interface RuleContext extends Anchors {
  readonly toolNamed: ToolLookup;
  readonly resolver: PathResolver;
  /** What `${CLAUDE_PROJECT_DIR}` stands for. */
  readonly projectDir: string;
  /** The folder of the plugin whose rules are being compiled, if that is known. */
  readonly pluginRoot?: string;
  readonly findPluginVariables?: (skillDir: string) => Readonly<Record<string, string>>;
}

export type Side = 'allow' | 'deny';

/** A rule ready for matching. One with no pattern is bare: it covers every call of its tool. */
export interface CompiledRule {
  readonly text: string;
  readonly names: (tool: Tool) => boolean;
  /** `Read`, `Write` and `Edit` apply to every tool that does the same, the shell included. */
  readonly access?: Access;
  readonly isBare?: boolean;
  readonly path?: PathPattern;
  readonly command?: CommandPattern;
  readonly target?: (target: string) => boolean;
  readonly parameter?: (input: Readonly<Record<string, unknown>>) => boolean;
  /** As in Claude Code, a path that is denied for reading is denied to the tools that edit too. */
  readonly barsEdits?: boolean;
}

/** One action under judgement. */
export interface JudgedAction {
  readonly tool: Tool;
  readonly action: Action;
  readonly locator: FileLocator;
  readonly input: Readonly<Record<string, unknown>>;
  /** The shell line that the action is part of. */
  readonly line?: string;
}

/** A rule that applies to an action or, if `doubt` says why that cannot be known, might apply. */
export interface RuleMatch {
  readonly rule: string;
  readonly doubt?: string;
}

const ACCESS = new Map<string, Access>([
  ['read', 'read'],
  ['write', 'write'],
  ['edit', 'write'],
]);

/** The part of a rule that says which tools it is about. */
export function ruleHead(text: string, toolName: string): CompiledRule {
  const name = toolName.toLowerCase();
  const isNamed = compileStars(name);
  const server = /^mcp__(?!.*__)/.test(name) ? `${name}__` : undefined;
  const matches = (each: string): boolean => isNamed(each) || (!!server && each.startsWith(server));
  const names: CompiledRule['names'] =
    server || name.includes('*') ? (tool) => tool.names.some(matches) : (tool) => tool.names.includes(name);
  // Every key is set, so that all rules have one shape, which the engine matches much faster.
  const patterns = {
    isBare: false,
    path: undefined,
    command: undefined,
    target: undefined,
    parameter: undefined,
    barsEdits: false,
  };
  return { text, names, access: ACCESS.get(name), ...patterns };
}

export function pathPattern(glob: string, side: Side, context: RuleContext): PathPattern {
  const compile = side === 'allow' ? allowedPaths : deniedPaths;
  const plain = sep === '/' ? glob : plainWindowsPattern(glob);
  // Windows has a top for each drive.
  const onAnyDrive = sep !== '/' && side === 'deny' ? plain.replace(/^\/\/(?=\*\*\/)/, '') : plain;
  return compile(
    onAnyDrive.replace(/^\$(?:HOME|\{HOME\})(?=\/|$)/, '~'),
    context,
    new FileLocator(context.resolver),
  );
}

export function appliesTo(rule: CompiledRule, tool: Tool, file: FileUse): boolean {
  return rule.access === file.access || rule.names(tool) || (tool.kind === 'write' && !!rule.barsEdits);
}

/** The rules of a deny list, as opposed to an ask list. */
export function denying(rules: readonly CompiledRule[]): CompiledRule[] {
  return rules.map((rule) => ({ ...rule, barsEdits: rule.access === 'read' }));
}

/** The first rule of a deny or ask list that applies, or else the first that might. */
export function findMatchingRule(
  rules: readonly CompiledRule[],
  subject: JudgedAction,
): RuleMatch | undefined {
  let possible: RuleMatch | undefined;
  for (const rule of rules) {
    const found = testRule(rule, subject);
    if (found === true) return { rule: rule.text };
    if (found) possible ??= { rule: rule.text, doubt: found };
  }
  return possible;
}

/** Whether a deny or ask rule applies: true, false, or why that cannot be known. */
export function testRule(rule: CompiledRule, subject: JudgedAction): boolean | string {
  const { tool, action } = subject;
  const isNamed = rule.names(tool) || (action.isPowerShell === true && rule.names(POWERSHELL));
  if (rule.parameter) return isNamed && rule.parameter(subject.input);
  const reachesShell = tool.kind === 'shell' && (isNamed || rule.access !== undefined);
  const unclear = reachesShell && isUnclear(action) && (action.doubt?.why ?? false);
  if (rule.isBare) {
    const isUsed = (file: FileUse): boolean => file.access === rule.access && !file.guessed;
    const opensFiles = reachesShell || showsContents(tool) || tool.kind === 'fetch';
    return isNamed || (opensFiles && action.files.some(isUsed)) || unclear;
  }
  if (rule.path) {
    if (action.files.length === 0) return unclear;
    const files = action.files.filter((file) => appliesTo(rule, tool, file));
    return reaches(files, rule.path, subject.locator) || unclear;
  }
  if (!isNamed) return false;
  if (rule.command) {
    if (action.isWholeLine) return rule.command.spans?.(action.text) ?? false;
    const match = action.words && rule.command.testDenial(action.words, action, subject.locator);
    if (action.isMention) return !!match && 'its code or its values name that command';
    return match === 'yes' || (action.doubt?.why ?? (!!match && 'its arguments may amount to the same'));
  }
  return action.target === undefined ? 'its target is not known' : (rule.target?.(action.target) ?? false);
}

/** Whether any of the files matches: true, false, or why it cannot be known. */
export function reaches(
  files: readonly FileUse[],
  matches: PathPattern,
  locator: FileLocator,
): boolean | string {
  let doubt: string | false = false;
  for (const file of files) {
    const named = locator.named(file);
    const match = named?.find(matches);
    if (match && !file.isMentioned) return true;
    if (match) doubt ||= `its code or its values name ${match.path}`;
    const isUnknown = file.git ? !file.folders : !named && (!file.guessed || file.below);
    if (isUnknown && !file.isMentioned) doubt ||= 'which file it uses is not known beforehand';
    const inside = findReached(file, locator);
    if (!inside.isComplete)
      doubt ||= file.git ? "git's index cannot be read" : 'the folder holds too many files to check';
    const held = inside.found.find(matches);
    if (held && file.access === 'write' && !file.isMentioned) return true;
    if (held) doubt ||= `the ${file.git ? 'repository' : 'folder'} holds ${held.path}`;
  }
  return doubt;
}

/** The rule of an allow list that covers the action, whatever its unknown parts turn out to be. */
export function findCoveringRule(
  rules: readonly CompiledRule[],
  subject: JudgedAction,
): CompiledRule | undefined {
  const { tool, action, locator, line } = subject;
  const { words, target, files } = action;
  const spelt = action.doubt?.level === 'blind' ? undefined : line;
  const whole = rules.find(
    (rule) => (rule.isBare || (spelt && rule.command?.line === spelt)) && rule.names(tool),
  );
  if (whole || isUnclear(action)) return whole;
  if (action.implied) return rules.find((rule) => rule.names(tool));
  if (words) return rules.find((rule) => rule.command?.covers(words, action, locator) && rule.names(tool));
  if (target !== undefined) return rules.find((rule) => rule.target?.(target) && rule.names(tool));
  const [file] = files;
  if (!file || file.guessed) return undefined;
  const isRedirection = tool.kind === 'shell';
  return rules.find((rule) =>
    rule.path
      ? appliesTo(rule, tool, file) && locator.named(file)?.every(rule.path)
      : isRedirection && rule.isBare && rule.access === file.access,
  );
}

/** The first file that leaves the paths to which `rules` confine its kind of access. */
export function findFileOutside(
  rules: readonly CompiledRule[],
  { tool, action, locator }: JudgedAction,
): FileUse | undefined {
  return action.files.find((file) => {
    const bounds = file.guessed ? [] : rules.filter((rule) => appliesTo(rule, tool, file));
    if (bounds.length === 0) return false;
    return !locator.named(file)?.every((location) => bounds.some((rule) => rule.path?.(location)));
  });
}
