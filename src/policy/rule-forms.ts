import { SkillkeepError } from '../core/errors.js';
import { compileStars } from './globs.js';
import type { Tool } from './tools.js';

type Input = Readonly<Record<string, unknown>>;

/** The values of `${CLAUDE_PROJECT_DIR}` and the like, by name. */
export type RuleVariables = (name: string) => string | undefined;

/** The parameters of Claude Code's tools, by which `Read(limit:5)` is told from a path and a misspelling is noticed. */
const PARAMETERS = new Map(
  Object.entries({
    bash: 'run_in_background dangerouslyDisableSandbox timeout description',
    powershell: 'run_in_background dangerouslyDisableSandbox timeout description',
    read: 'offset limit pages',
    write: 'content',
    edit: 'old_string new_string replace_all',
    notebookedit: 'cell_id cell_type edit_mode new_source',
    grep: 'pattern glob type output_mode multiline head_limit offset context',
    glob: 'pattern',
    webfetch: 'prompt',
    agent: 'model isolation subagent_type description prompt run_in_background name mode team_name',
    skill: 'args',
  }).map(([tool, names]) => [tool, names.split(' ')]),
);
const MAIN_ARGUMENT = /^(?:command|file_path|path|notebook_path|url)$/;
const VARIABLE = /\$\{(\w+)\}|\$(CLAUDE_\w+)/g;

export function unusableRule(text: string, why: string, hint: string): SkillkeepError {
  return new SkillkeepError('invalid-rule', `The rule "${text}" cannot work: ${why}.`, hint);
}

export interface ParameterForm {
  readonly matches: (input: Input) => boolean;
  /** False when the text also has the tool's usual meaning, as `Bash(timeout:*)` and `Agent(plugin:name)` do. */
  readonly isSoleMeaning: boolean;
}

/** Reads the `name:value` in `Agent(model:opus)`. Throws if it can be neither that nor the tool's usual pattern. */
export function parameterForm(text: string, specifier: string, tool: Tool): ParameterForm | undefined {
  const [, name, space, value = ''] = /^([A-Za-z_]\w+)(\s*):\s*(.*)$/s.exec(specifier) ?? [];
  if (name === undefined || (tool.kind === 'fetch' && name === 'domain')) return undefined;
  const known = PARAMETERS.get(tool.name.toLowerCase().replace(/^task$/, 'agent'));
  const isKnown = known?.includes(name) ?? false;
  const isPrefix = tool.kind === 'shell' && value === '*';
  if (!isKnown && known && (isPrefix || space)) return undefined;
  const takesNames = tool.kind === 'agent' || tool.kind === 'skill';
  if (!isKnown && known && !takesNames) {
    throw MAIN_ARGUMENT.test(name)
      ? unusableRule(
          text,
          `${name} is not matched as a parameter`,
          'Write the pattern alone, as in Bash(rm *), Read(./path) or WebFetch(domain:example.com).',
        )
      : unusableRule(
          text,
          `${tool.name} has no parameter "${name}"`,
          `Its parameters are ${known.join(', ')}. Write a command as Bash(git push:*), a folder as Read(src/**) and a host as WebFetch(domain:example.com).`,
        );
  }
  const isValue = compileStars(value);
  return {
    matches: ({ [name]: given }) =>
      /^(?:string|number|boolean)$/.test(typeof given) && isValue(String(given)),
    isSoleMeaning: isPrefix ? isKnown && name !== 'timeout' : isKnown || !takesNames,
  };
}

/** Fills in Claude Code's variables. Throws on one of them that has no value here. */
export function withVariables(
  text: string,
  pattern: string,
  variables: RuleVariables,
  spell: (value: string) => string,
): string {
  return pattern.replace(VARIABLE, (written, braced: string | undefined, bare: string | undefined) => {
    const name = braced ?? bare ?? '';
    if (!name.startsWith('CLAUDE_')) return written;
    const value = variables(name);
    if (value !== undefined) return spell(value);
    throw unusableRule(
      text,
      `${written} has no value here`,
      'Any rule can use ${CLAUDE_PROJECT_DIR}, a skill ${CLAUDE_SKILL_DIR}, and a skill of a plugin ${CLAUDE_PLUGIN_ROOT} and ${CLAUDE_PLUGIN_DATA}.',
    );
  });
}
