import { hasCode } from '../core/errors.js';
import { splitGlobs } from '../format/globs.js';
import { parseRule } from '../format/rules.js';
import { commandPattern } from './command-pattern.js';
import { FileLocator, joined } from './file-locator.js';
import { compileStars } from './globs.js';
import { isRelativeGlob, withExceptions } from './path-pattern.js';
import { parameterForm, type RuleVariables, unusableRule, withVariables } from './rule-forms.js';
import { type CompiledRule, pathPattern, type RuleContext, ruleHead, type Side } from './rule-list.js';
import { hostOf, type Tool } from './tools.js';

/** A rule that still has the path pattern that it was written with. */
type Draft = CompiledRule & { readonly glob?: string };

/** The rules of one list from one source. `dir` is the folder of the skill that has them. Throws on a rule that cannot work. */
export function compileRules(
  texts: readonly string[],
  side: Side,
  context: RuleContext,
  dir?: string,
): CompiledRule[] {
  const drafts = texts.flatMap((text) => compileRule(text, side, context, dir));
  const isException = ({ glob }: Draft): boolean => glob?.[0] === '!';
  const carves = (exception: Draft, { glob, text, access }: Draft): boolean =>
    glob !== undefined &&
    glob[0] !== '!' &&
    isRelativeGlob(glob) &&
    (access ? access === exception.access : parseRule(text).tool === parseRule(exception.text).tool);
  return drafts.flatMap((draft, at) => {
    if (isException(draft)) {
      if (drafts.slice(0, at).some((earlier) => carves(draft, earlier))) return [];
      throw unusableRule(
        draft.text,
        'no rule before it in the same list has a relative path that it could be an exception to',
        'Write it after such a rule, as in Read(.env*), Read(!.env.example).',
      );
    }
    const { glob = '', path, ...rule } = draft;
    const later = path ? drafts.slice(at).filter((each) => isException(each) && carves(each, draft)) : [];
    const exceptions = later.map((each) => each.glob?.slice(1) ?? '');
    return {
      ...rule,
      path: path && later.length > 0 ? withExceptions(path, glob, exceptions, context) : path,
    };
  });
}

/** For a skill's `tools` and `allowed-tools`. As in Claude Code, an entry that cannot work allows nothing, and the rest hold. */
export function compileGrants(texts: readonly string[], context: RuleContext, dir?: string): CompiledRule[] {
  return texts.flatMap((text) => {
    const head = ruleHead(text, parseRule(text).tool);
    try {
      return compileRules([text], 'allow', context, dir);
    } catch (error) {
      if (!hasCode(error, 'invalid-rule')) throw error;
      return { ...head, access: undefined, names: () => false };
    }
  });
}

function compileRule(text: string, side: Side, context: RuleContext, dir?: string): Draft[] {
  const { tool: name, specifier = '*' } = parseRule(text);
  const head = ruleHead(text, name);
  if (specifier === '*' || specifier === ':*') return [{ ...head, isBare: true }];
  const tool = context.toolNamed(name);
  const form = parameterForm(text, specifier, tool);
  const byParameter = form && side === 'deny' ? [{ ...head, parameter: form.matches }] : [];
  if (!form?.isSoleMeaning || (side === 'allow' && !tool.kind && !name.startsWith('mcp__'))) {
    const variables: RuleVariables = (variable) => findVariable(variable, context, dir);
    return [...byParameter, ...compilePattern(head, specifier, tool, side, context, variables)];
  }
  if (side === 'deny') return byParameter;
  throw unusableRule(text, 'a parameter cannot allow a call', 'Use it in an ask or a deny list.');
}

function findVariable(name: string, context: RuleContext, dir?: string): string | undefined {
  if (name === 'CLAUDE_PROJECT_DIR') return context.projectDir;
  if (name === 'CLAUDE_SKILL_DIR') return dir;
  if (name === 'CLAUDE_PLUGIN_ROOT' && context.pluginRoot) return context.pluginRoot;
  const inPlugin = dir ?? context.pluginRoot;
  return inPlugin && context.findPluginVariables?.(inPlugin)[name];
}

function compilePattern(
  head: CompiledRule,
  specifier: string,
  { kind, name }: Tool,
  side: Side,
  context: RuleContext,
  variables: RuleVariables,
): Draft[] {
  const { text } = head;
  if (kind === 'inert' || (!kind && name.startsWith('mcp__'))) {
    throw unusableRule(text, `${name} takes no pattern`, 'Remove the parentheses.');
  }
  switch (kind) {
    case 'shell': {
      if (/^![^\s]/.test(specifier)) {
        throw unusableRule(text, 'only paths have exceptions', 'List the commands that are meant.');
      }
      const fill = (part: string): string => withVariables(text, part, variables, (value) => value);
      return specifier
        .split(/(?<=\*),\s*/)
        .map((each) => ({ ...head, command: commandPattern(each, context, fill, name === 'PowerShell') }));
    }
    case 'read':
    case 'search':
    case 'list':
    case 'write':
      return splitGlobs(specifier).map((written) => {
        const glob = checkedGlob(text, written, side, context, variables);
        return { ...head, glob, path: glob[0] === '!' ? undefined : pathPattern(glob, side, context) };
      });
    case 'fetch':
      return [{ ...head, target: domainPattern(text, specifier, side) }];
    default: {
      const names = (kind === 'skill' ? specifier.replace(/^skill\s*:(?!\*)/, '') : specifier).split(',');
      if (names.some((each) => each.trim()[0] === '!')) {
        throw unusableRule(text, 'only paths have exceptions', 'List the names that are meant.');
      }
      // `a:*` is `a` with any arguments, and also each part of the plugin `a`.
      const tests = names
        .map((each) => each.trim().toLowerCase())
        .flatMap((each) => [each.replace(/[: ]\*$/, ''), ...(each.endsWith(':*') ? [each] : [])])
        .map((each) => compileStars(each));
      return [{ ...head, target: (each) => tests.some((test) => test(each.toLowerCase())) }];
    }
  }
}

function checkedGlob(
  text: string,
  written: string,
  side: Side,
  context: RuleContext,
  variables: RuleVariables,
): string {
  if (written[0] === '!' && side === 'allow') {
    throw unusableRule(text, 'an allow list has no exceptions', 'Deny the path instead.');
  }
  if (/^!(?:$|~(?:\/|$)|\/\/|\$)/.test(written)) {
    throw unusableRule(text, 'an exception is a relative path', 'Write it as in Read(!.env.example).');
  }
  const [variable] = /\$\{(?!CLAUDE_|HOME\})\w+\}|^\$(?!CLAUDE_|HOME\b)[A-Z_]+\b/.exec(written) ?? [];
  if (variable) throw unusableRule(text, `${variable} is not expanded`, 'Write the path itself.');
  return withVariables(text, written, variables, (value) => {
    const { path } = new FileLocator(context.resolver).place(joined(context.root.path, value));
    return `//${path.replace(/^\//, '').replace(/[\\*?[\]{}]/g, '\\$&')}`;
  });
}

/** Denying a domain denies those below it. To allow, only a leading `*` spans dots, so `example.*` is not `example.evil.com`. */
function domainPattern(text: string, specifier: string, side: Side): (host: string) => boolean {
  const [, written] = /^(?:domain:\s*)?([^\s/:]+|\[[^\]]*\])$/.exec(specifier) ?? [];
  const domain = written && hostOf(`http://${written}`);
  if (!domain) {
    throw unusableRule(text, 'only a domain can be named', 'Write it as WebFetch(domain:example.com).');
  }
  const matches = compileStars(domain);
  if (side === 'deny') return (host) => matches(host) || host.endsWith(`.${domain}`);
  const spansDots = /^\*(?:\.|$)/.test(domain);
  const labels = domain.split('.').map(compileStars).reverse();
  return (host) => {
    const given = host.split('.').reverse();
    const fits = spansDots ? given.length >= labels.length : given.length === labels.length;
    return fits && labels.every((test, at) => test(given[at] ?? ''));
  };
}
