import { type Permissions, readPermissionLists } from '../format/permission-lists.js';
import { isPlainCommand } from '../format/rules.js';
import { type CommandPattern, commandPattern, regexPattern } from './command-pattern.js';
import { compileGrants, compileRules } from './compile-rules.js';
import { FileLocator, type Location } from './file-locator.js';
import { type CompiledRule, denying, pathPattern, type RuleContext, ruleHead } from './rule-list.js';
import type { Tool } from './tools.js';
import type { Restriction } from './types.js';

/** The keys of a restriction that only narrow, as lists of rules. */
interface ToolLimits {
  /** Undefined when any tool may be used. */
  readonly only?: readonly CompiledRule[];
  readonly disallowed: readonly CompiledRule[];
}

export interface CompiledRestriction extends ToolLimits {
  readonly name: string;
  /** Such as `the skill "audit"`. */
  readonly title: string;
  readonly isSkill: boolean;
  readonly trusted: boolean;
  readonly dir?: Location;
  /** `disallowed`, with the deny lists of `permissions`. */
  readonly denied: readonly CompiledRule[];
  /** Lists of commands and of paths, each of which a call must stay within. */
  readonly commandBounds: readonly (readonly CompiledRule[])[];
  readonly pathBounds: readonly (readonly CompiledRule[])[];
  readonly declared: readonly CompiledRule[];
  /** Whether `tools`, `disallowed-tools` or `permissions` say anything. */
  readonly narrows: boolean;
}

export function compileToolLimits(source: Restriction, shared: RuleContext): ToolLimits {
  const { tools, disallowedTools = [], kind, dir, pluginRoot } = source;
  const context = { ...shared, pluginRoot };
  const restricts = tools && (tools.length > 0 || kind === 'subagent');
  return {
    only: restricts ? compileGrants(tools, context, dir) : undefined,
    disallowed: denying(compileRules(disallowedTools, 'deny', context, dir)),
  };
}

/** Throws if any part cannot be read. */
export async function compileRestriction(
  source: Restriction,
  context: RuleContext,
): Promise<CompiledRestriction> {
  const { name, kind = 'skill', dir, pluginRoot, allowedTools = [] } = source;
  const limits = compileToolLimits(source, context);
  const permissions = await compilePermissions(readPermissionLists(source.permissions ?? {}), context);
  const denied = [...limits.disallowed, ...permissions.denied];
  // With `tools: Bash, Write(src/**)`, the shell may write only there too.
  const scoped = (limits.only ?? []).filter(
    ({ path, access }, _, all) =>
      path && access && !all.some((rule) => rule.isBare && rule.access === access),
  );
  const pathBounds = [...permissions.pathBounds, ...(scoped.length > 0 ? [scoped] : [])];
  return {
    ...limits,
    ...permissions,
    name,
    title: `the ${kind} "${name}"`,
    isSkill: kind === 'skill',
    trusted: source.trusted === true,
    dir: dir === undefined ? undefined : new FileLocator(context.resolver).place(dir),
    denied,
    pathBounds,
    declared: compileGrants(allowedTools, { ...context, pluginRoot }, dir).map(withEditsInWrite),
    narrows: !!limits.only || denied.length + pathBounds.length + permissions.commandBounds.length > 0,
  };
}

/** For a tool with no mapping: it is taken for a shell if `permissions` list commands for it, and for a reader if paths. */
export function kindsPresumedBy(
  { denied, commandBounds, pathBounds }: CompiledRestriction,
  tool: Tool,
): ('shell' | 'read')[] {
  const rules = [...denied, ...commandBounds.flat(), ...pathBounds.flat()].filter((rule) => rule.names(tool));
  return (['shell', 'read'] as const).filter((kind) =>
    rules.some((rule) => (kind === 'shell' ? rule.command : rule.path)),
  );
}

function withEditsInWrite(rule: CompiledRule): CompiledRule {
  if (!/^write\b/i.test(rule.text)) return rule;
  return { ...rule, names: (tool) => rule.names(tool) || tool.kind === 'write' };
}

async function compilePermissions(
  permissions: Permissions,
  context: RuleContext,
): Promise<Pick<CompiledRestriction, 'denied' | 'commandBounds' | 'pathBounds'>> {
  const denied: CompiledRule[] = [];

  const commandBounds: CompiledRule[][] = [];
  const pathBounds: CompiledRule[][] = [];
  for (const [tool, lists] of Object.entries(permissions)) {
    const head = (key: string, entry: string): CompiledRule => ruleHead(`${tool}.${key}: ${entry}`, tool);
    const commandRule = async (key: string, entry: string): Promise<CompiledRule> => ({
      ...head(key, entry),
      command: await entryPattern(entry, context),
    });
    for (const entry of lists.denied_commands ?? []) {
      denied.push(await commandRule('denied_commands', entry));
    }
    for (const glob of lists.denied_paths ?? []) {
      denied.push({ ...head('denied_paths', glob), path: pathPattern(glob, 'deny', context) });
    }
    const commands = (lists.allowed_commands ?? []).map((entry) => commandRule('allowed_commands', entry));
    if (commands.length > 0) commandBounds.push(await Promise.all(commands));
    const paths = (lists.allowed_paths ?? []).map((glob) => ({
      ...head('allowed_paths', glob),
      // Here, unlike in a rule, one leading slash means the top of the file system.
      path: pathPattern(glob.replace(/^\/(?!\/)/, '//'), 'allow', context),
    }));
    if (paths.length > 0) pathBounds.push(paths);
  }
  return { denied, commandBounds, pathBounds };
}

async function entryPattern(entry: string, context: RuleContext): Promise<CommandPattern> {
  if (isPlainCommand(entry)) return commandPattern(`${entry} *`, context);
  const { RE2JS } = await import('re2js');
  return regexPattern(RE2JS.compile(entry));
}
