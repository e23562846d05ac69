import { hasCode, messageOf } from '../core/errors.js';
import { isRecord } from '../core/records.js';
import { parseRule } from '../format/rules.js';
import type { Action } from './action.js';
import { compileRules } from './compile-rules.js';
import { FileLocator, joined, type Location, tidy } from './file-locator.js';
import { fileRulesOf } from './file-rules.js';
import { guardOf } from './guard.js';
import { judge, judgeLine, judgeTrace, type RulesInForce, readsThroughShell, stricter } from './judge.js';
import type { PathPattern } from './path-pattern.js';
import type { ClientPaths } from './protection.js';
import { insideAny, protectedPaths } from './protection.js';
import {
  type CompiledRestriction,
  compileRestriction,
  compileToolLimits,
  kindsPresumedBy,
} from './restriction.js';
import {
  type CompiledRule,
  denying,
  type JudgedAction,
  type RuleContext,
  reaches,
  ruleHead,
  testRule,
} from './rule-list.js';
import { withGrepExclusions } from './search-filter.js';
import type { FileView } from './shell/trace.js';
import { fieldOf, presumed, showsContents, type Tool, toolActions, toolLookup } from './tools.js';
import type { Decision, FileRules, Policy, PolicyOptions, Restriction, ToolCall } from './types.js';

type Options = PolicyOptions &
  Required<Pick<PolicyOptions, 'cwd' | 'home' | 'resolver'>> &
  Pick<RuleContext, 'findPluginVariables'> & { readonly clientPaths: ClientPaths };

/** The bash parser takes longer to load than all else that a hook does. */
let shell: typeof import('./shell/analyse.js') | undefined;

/** Runs `work`, which analyses a call of the tool, with the parsers that it needs. */
async function withParsers<Result>({ kind }: Tool, work: () => Result): Promise<Result> {
  if (kind !== 'shell') return work();
  shell ??= await import('./shell/analyse.js');
  return shell.withReaders(work);
}

/** A policy that sees files only through `resolver`. It throws on a rule that cannot be read. */
export function buildPolicy(options: Options): Policy {
  const { cwd, resolver, uncovered = 'ask', unseen = 'ask' } = options;
  const place = (path: string): Location => new FileLocator(resolver).place(joined(cwd, path));
  const toolNamed = toolLookup(options.tools);
  const context: RuleContext = {
    root: place(cwd),
    home: place(options.home),
    toolNamed,
    resolver,
    projectDir: tidy(joined(cwd, options.projectDir ?? '.')),
    findPluginVariables: options.findPluginVariables,
  };
  const allow = compileRules(options.allow ?? [], 'allow', context);
  const compileRestricting = (list: 'ask' | 'deny'): CompiledRule[] =>
    [options, ...(options.inherited ?? [])].flatMap((rules) =>
      compileRules(rules[list] ?? [], 'deny', {
        ...context,
        root: place(rules.cwd),
        projectDir: place(rules.cwd).path,
      }),
    );
  const [ask, deny] = [compileRestricting('ask'), denying(compileRestricting('deny'))];
  const hasRules = allow.length + ask.length + deny.length > 0;
  const compiled = new WeakMap<Restriction, CompiledRestriction>();
  let protection: PathPattern | undefined;
  const isProtected: PathPattern = (location) => {
    protection ??= protectedPaths(options.clientPaths, (options.protect ?? []).map(place));
    return protection(location);
  };

  const guard = options.guard?.length ? guardOf(options.guard, place) : undefined;

  function actionsOf(tool: Tool, call: ToolCall, view?: FileView): Action[] {
    const input = inputOf(call);
    const start = call.cwd === undefined ? context.root.path : joined(cwd, call.cwd);
    const given = tool.cwdField && input[tool.cwdField];
    const folder = given && typeof given === 'string' ? joined(start, given) : start;
    if (shell && tool.kind === 'shell')
      return shell.analyse(fieldOf(tool, input), folder, context.home.path, view, tool.dialect);
    const actions = toolActions(tool, input, folder, context.home.path);
    const takesExclusions = unseen === 'leave' && tool.kind === 'search' && tool.globField === 'glob';
    return takesExclusions ? actions.map((action) => withGrepExclusions(action, input)) : actions;
  }

  function lineOf(tool: Tool, call: ToolCall): JudgedAction {
    const text = String(fieldOf(tool, inputOf(call)));
    const action = { text, changes: false, files: [], implied: true, isWholeLine: true };
    return { tool, action, input: inputOf(call), locator: new FileLocator(resolver) };
  }

  function judgeShell(inForce: RulesInForce, tool: Tool, call: ToolCall): Decision {
    const [line, actions] = [lineOf(tool, call), actionsOf(tool, call)];
    const decision = judgeLine(inForce, line, actions);
    const mayChange =
      actions.some(({ runsCode }) => runsCode) || (unseen === 'leave' && decision.basis === 'unknown');
    if (!mayChange || decision.verdict === 'deny') return decision;
    const rules = [...inForce.ask, ...inForce.deny, ...inForce.active.flatMap(({ denied }) => denied)];
    if (rules.length === 0) return decision;
    const isReadable = (file: Location): boolean =>
      !rules.some((rule) => rule.access !== 'write' && rule.path?.(file));
    const locator = new FileLocator(resolver);
    const traced = actionsOf(tool, call, { locator, isReadable });
    return judgeTrace(inForce, { ...line, locator }, actions, traced, decision);
  }

  function judgeCall(inForce: RulesInForce, tool: Tool, call: ToolCall): Decision {
    if (tool.kind !== 'shell') {
      const locator = new FileLocator(resolver);
      return actionsOf(tool, call)
        .map((action) => judge(inForce, { tool, action, locator, input: inputOf(call) }))
        .reduce(stricter);
    }
    try {
      return judgeShell(inForce, tool, call);
    } catch (error) {
      if (!hasCode(error, 'limit-exceeded')) throw error;
      return {
        verdict: 'deny',
        basis: 'unknown',
        reason: `${messageOf(error)} Make it smaller, or split it.`,
      };
    }
  }

  async function decide(call: ToolCall, restrictions: readonly Restriction[] = []): Promise<Decision> {
    const tool = toolNamed(call.tool);
    const active: CompiledRestriction[] = [];
    for (const source of restrictions) {
      try {
        const restriction = compiled.get(source) ?? (await compileRestriction(source, context));
        compiled.set(source, restriction);
        active.push(restriction);
      } catch (error) {
        const reason = `The restrictions of "${source.name}" cannot be read: ${messageOf(error)}`;
        return { verdict: 'deny', basis: 'restriction', owner: source.name, reason };
      }
    }
    const dirs = active.map(({ dir }) => dir).filter((dir) => dir !== undefined);
    const inForce: RulesInForce = { allow, ask, deny, uncovered, unseen, active, dirs, isProtected, guard };
    if (tool.kind === 'shell') {
      const hasNothingToCheck =
        !hasRules && !guard && !active.some(({ narrows, declared }) => narrows || declared.length > 0);
      if (hasNothingToCheck) return judge(inForce, lineOf(tool, call));
    }
    let decision = await withParsers(tool, () => judgeCall(inForce, tool, call));
    for (const restriction of tool.kind ? [] : active) {
      const alone: RulesInForce = {
        ...inForce,
        allow: [],
        ask: [],
        deny: [],
        uncovered: 'allow',
        active: [restriction],
        dirs: [],
      };
      for (const kind of kindsPresumedBy(restriction, tool)) {
        const asKind = presumed(tool, kind);
        decision = stricter(decision, await withParsers(asKind, () => judgeCall(alone, asKind, call)));
      }
    }
    return decision;
  }

  function hides(name: string, restrictions: readonly Restriction[] = []): boolean {
    const tool = toolNamed(name);
    const { subagent } = tool;
    const isAbout = (rule: CompiledRule): boolean =>
      rule.names(tool) && (subagent === undefined || (rule.target?.(subagent) ?? true));
    const isBarred = (rules: readonly CompiledRule[]): boolean =>
      rules.some((rule) =>
        rule.isBare
          ? rule.names(tool) || (rule.access === 'read' && showsContents(tool))
          : subagent !== undefined && !!rule.target && isAbout(rule),
      );
    const isLeftOut = (only: readonly CompiledRule[]): boolean =>
      !only.some(isAbout) && !readsThroughShell(tool, only);
    return (
      isBarred(deny) ||
      restrictions.some((source) => {
        if (tool.kind === 'skill' && source.kind !== 'subagent') return false;
        try {
          const { only, disallowed } = compiled.get(source) ?? compileToolLimits(source, context);
          return isBarred(disallowed) || (!!only && isLeftOut(only));
        } catch (error) {
          // Left in sight, the tool's denial tells the model which rule is at fault.
          if (hasCode(error, 'invalid-rule')) return false;
          throw error;
        }
      })
    );
  }

  function missingTools(rules: readonly string[], hostTools: readonly string[]): string[] {
    const tools = hostTools.map(toolNamed);
    return rules.filter((text) => {
      const head = ruleHead(text, parseRule(text).tool);
      return text !== '*' && !tools.some((tool) => head.names(tool) || readsThroughShell(tool, [head]));
    });
  }

  async function filesOf(call: ToolCall): Promise<string[]> {
    const tool = toolNamed(call.tool);
    if (tool.kind === 'search' || tool.kind === 'list') return [];
    const locator = new FileLocator(resolver);
    try {
      const actions = await withParsers(tool, () => actionsOf(tool, call));
      const files = actions.flatMap((action) => action.files.filter(({ guessed }) => !guessed));
      return [...new Set(files.flatMap((file) => locator.named(file) ?? []).map(({ path }) => path))];
    } catch (error) {
      if (hasCode(error, 'limit-exceeded')) return [];
      throw error;
    }
  }

  async function changes(call: ToolCall, paths: readonly string[]): Promise<boolean> {
    const tool = toolNamed(call.tool);
    if (paths.length === 0) return false;
    try {
      const actions = await withParsers(tool, () => actionsOf(tool, call));
      const writes = actions.flatMap(({ files }) => files.filter(({ access }) => access === 'write'));
      return (
        writes.length > 0 && reaches(writes, insideAny(paths.map(place)), new FileLocator(resolver)) === true
      );
    } catch (error) {
      if (hasCode(error, 'limit-exceeded')) return false;
      throw error;
    }
  }

  const skillDenials = deny.filter((rule) => rule.names(toolNamed('Skill')));
  const deniesSkill = (name: string): boolean =>
    skillDenials.some((rule) => rule.isBare || rule.target?.(name));

  /** A question names one rule, and its approval holds for each that the call is known to meet. */
  function askRulesMetBy(call: ToolCall): string[] {
    const [tool, locator] = [toolNamed(call.tool), new FileLocator(resolver)];
    const [actions, input] = [actionsOf(tool, call), inputOf(call)];
    const isMet = (rule: CompiledRule): boolean =>
      actions.some((action) => testRule(rule, { tool, action, locator, input }) === true);
    return ask.filter(isMet).map(({ text }) => text);
  }

  async function fileRules(call: ToolCall, restrictions: readonly Restriction[] = []): Promise<FileRules> {
    const decision = await decide(call, restrictions);
    const named = [decision, ...(decision.commands ?? [])].flatMap(({ rule }) => rule ?? []);
    const approved =
      decision.verdict === 'ask' && decision.basis === 'rule' ? [...named, ...askRulesMetBy(call)] : named;
    const active = await Promise.all(
      restrictions.map((source) => compiled.get(source) ?? compileRestriction(source, context)),
    );
    const dirs = active.flatMap(({ dir }) => dir ?? []);
    return fileRulesOf({ ask, deny, active, dirs, isProtected }, toolNamed(call.tool), approved);
  }

  return {
    cwd: tidy(cwd),
    fileRules,
    decide,
    hides,
    missingTools,
    filesOf,
    changes,
    kindOf: (name) => toolNamed(name).kind,
    deniesSkill: skillDenials.length > 0 ? deniesSkill : undefined,
    with: ({ tools, protect = [] }) =>
      buildPolicy({
        ...options,
        tools: { ...tools, ...options.tools },
        protect: [...protect, ...(options.protect ?? [])],
      }),
  };
}

function inputOf({ input }: ToolCall): Record<string, unknown> {
  return isRecord(input) ? input : {};
}
