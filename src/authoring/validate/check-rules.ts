import { clientNamed } from '../../clients/names.js';
import { PROFILES } from '../../clients/profiles.js';
import type { Fields } from '../../format/fields.js';
import { parseRule, type Rule } from '../../format/rules.js';
import type { SkillRestrictions } from '../../format/skill.js';
import { CLAUDE_CODE_TOOL_NAMES, CLAUDE_CODE_TOOLS } from '../../policy/tools.js';
import type { ToolKind } from '../../policy/types.js';
import { misspeltWord } from './check-keys.js';
import type { FileReport, Span } from './file-report.js';

const FILE_KINDS: readonly (ToolKind | undefined)[] = ['read', 'write', 'search', 'list'];

const FOREIGN_NAME = /^(?:shell(?:\(.*)?|[a-z]+(?:_[a-z]+)+|[\w.-]+\/[\w*-]+)$/;

type Fault = readonly [message: string, hint: string];

/** Finds rules that name no tool or can never match. In a deny list that is an error: it denies nothing. */
export function checkRules(report: FileReport, fields: Fields, restrictions: SkillRestrictions): void {
  const { tools, allowedTools, disallowedTools = [], permissions = {} } = restrictions;
  const owner = clientNamed(/[\\/]\.([\w-]+)[\\/]skills[\\/]/.exec(report.path)?.[1] ?? '');
  const isForOthers = owner !== undefined && owner !== 'claude-code';
  const lists = { tools, 'allowed-tools': allowedTools, 'disallowed-tools': disallowedTools };
  for (const [key, rules = []] of Object.entries(lists)) {
    const denies = rules === disallowedTools;
    const unknownTools: string[] = [];
    const line = fields.lineOf(key);
    // A grant in another client's or a host's names serves there, and costs nothing elsewhere.
    const isOthersGrant =
      rules === allowedTools &&
      report.target === 'all' &&
      (isForOthers || rules.some((rule) => FOREIGN_NAME.test(rule)));
    for (const rule of rules.map(parseRule)) {
      const at = report.spanOf(rule.text, line);
      if (!isOthersGrant && !checkToolName(report, rule.tool, at, denies)) unknownTools.push(rule.tool);
      const fault = patternFault(rule) ?? (denies ? undefined : overruled(rule, disallowedTools));
      if (fault) addDeadRule(report, at, rule.text, fault, denies);
    }
    reportUnknownTools(report, unknownTools, line, denies);
  }
  for (const [tool, entry] of Object.entries(permissions)) {
    const line = fields.lineOf('permissions');
    const at = report.spanOf(tool, line);
    if (!checkToolName(report, tool, at, true)) reportUnknownTools(report, [tool], line, false);
    const kind = kindOf(tool);
    for (const list of kind === undefined || kind === 'shell' ? [] : Object.keys(entry)) {
      if (list.endsWith('paths') && FILE_KINDS.includes(kind)) continue;
      const fault: Fault = [
        `${tool} has no ${list.split('_')[1]}`,
        'Move the list to the tool that it is for.',
      ];
      addDeadRule(report, at, `${tool}.${list}`, fault, true);
    }
  }
}

/** `paths` is matched against paths from the project's root. */
export function checkPaths(report: FileReport, fields: Fields, globs: readonly string[] = []): void {
  for (const glob of globs.filter((each) => /^(~\/|\.\.\/|[a-z]:[\\/])|\\[*\w]/i.test(each))) {
    const fault: Fault = ['it is no path inside a project', 'Start from the project\'s root, and use "/".'];
    addDeadRule(report, report.spanOf(glob, fields.lineOf('paths')), glob, fault, false);
  }
}

function addDeadRule(report: FileReport, at: Span, rule: string, [why, hint]: Fault, denies: boolean): void {
  const message = `"${rule}" can never match: ${why}.`;
  report.add('dead-rule', { at, message, hint, severity: denies ? 'error' : undefined });
}

/** False for a name that is neither a tool's nor close to one. */
function checkToolName(report: FileReport, tool: string, at: Span, denies: boolean): boolean {
  if (CLAUDE_CODE_TOOL_NAMES.includes(tool) || tool.includes('*') || tool.startsWith('mcp__')) return true;
  const native = Object.values(PROFILES)
    .map(({ toolNames }) => toolNames)
    .find((names) => Object.hasOwn(names, tool));
  const meant =
    misspeltWord(tool, CLAUDE_CODE_TOOL_NAMES) ??
    native?.[tool]?.[0] ??
    (/^shell$/i.test(tool) ? 'Bash' : undefined);
  if (meant === undefined) return false;
  report.add('misspelt-tool', {
    at: { ...at, length: at.length && tool.length },
    message: `Claude Code has no tool "${tool}". Did you mean "${meant}"?`,
    hint: `Write "${meant}"; skillkeep translates it for other clients.`,
    severity: denies ? 'error' : undefined,
  });
  return true;
}

function reportUnknownTools(
  report: FileReport,
  tools: readonly string[],
  line: number,
  denies: boolean,
): void {
  const [first] = tools;
  if (first === undefined) return;
  report.add('unknown-tool', {
    at: report.spanOf(first, line),
    message: `Claude Code has no tool called ${[...new Set(tools)].map((tool) => `"${tool}"`).join(' or ')}.`,
    hint: 'Write a program as Bash(name:*), and an MCP tool as mcp__server__tool.',
    severity: denies ? 'error' : undefined,
  });
}

function kindOf(tool: string): ToolKind | undefined {
  return Object.hasOwn(CLAUDE_CODE_TOOLS, tool) ? CLAUDE_CODE_TOOLS[tool]?.kind : undefined;
}

function patternFault({ tool, specifier = '*' }: Rule): Fault | undefined {
  if (specifier === '*') return undefined;
  const kind = kindOf(tool);
  if (kind === 'shell') {
    if (/&&|\|\||;(\s|$)|\s\|\s/.test(specifier.replace(/"[^"]*"|'[^']*'|\\./g, ''))) {
      return ['each command of a line is matched by itself', 'Write one rule for each command.'];
    }
    if (/:\*\s+\S/.test(specifier)) return ['":*" counts only at the end', 'Write " *" there instead.'];
    if (/^\^/.test(specifier)) return ['it is not read as a regular expression', 'Use "*" as the wildcard.'];
  }
  if (kind === 'fetch' && !/^domain:\s*[^\s/:]+$/.test(specifier)) {
    return ['only a domain can be named', 'Write it as WebFetch(domain:example.com).'];
  }
  if (FILE_KINDS.includes(kind) && specifier.endsWith(':*')) {
    return ['":*" is for commands, and this is a path', 'End it with "/**" for all that is in a folder.'];
  }
  if (kind === 'inert' || tool.startsWith('mcp__')) {
    return [`${tool} takes no pattern`, 'Remove the parentheses.'];
  }
  return undefined;
}

function overruled({ text, tool }: Rule, denied: readonly string[]): Fault | undefined {
  const rule = denied.find((each) => each === text || each === tool);
  return rule === undefined
    ? undefined
    : [`"${rule}" is disallowed, and that wins`, 'Remove one of the two.'];
}
