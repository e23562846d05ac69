import { SkillkeepError } from '../core/errors.js';
import { isRecord } from '../core/records.js';
import { type Fields, readFlag } from '../format/fields.js';
import type { Permissions } from '../format/permission-lists.js';
import { readPermissions } from '../format/permissions.js';
import { parseRule, readRules } from '../format/rules.js';
import { translateCopilotTools } from './copilot-tools.js';
import type { Subagent, SubagentFormat } from './subagent.js';

type Restrictions = Pick<Subagent, 'tools' | 'disallowedTools' | 'permissions'>;

/** What SwarmSDK gives an agent that lists no tools. */
const SWARM_DEFAULT_TOOLS = ['Read', 'Grep', 'Glob'];

/** The key that lists the tools. Authors who know skills write `allowed-tools`, and mean the same. */
export function toolsKey(fields: Fields): string {
  return fields.get('tools') === undefined ? 'allowed-tools' : 'tools';
}

export function readSubagentRestrictions(
  fields: Fields,
  format: SubagentFormat,
  hasCopilotNames: boolean,
): Restrictions {
  fields.refuseMisspeltRestrictions();
  const key = toolsKey(fields);
  const shared = fields.restriction('permissions', (value) => readPermissions(value ?? {}));
  const listed = fields.restriction(key, (value) => readToolList(value, shared));
  if (listed) warnAboutList(fields, key, listed.tools);
  if (listed && !hasCopilotNames) warnOfOddNames(fields, key, listed.tools);
  const named = listed && (hasCopilotNames ? translateCopilotTools(listed.tools) : listed.tools);
  const own = named ?? (format === 'swarm-sdk' ? swarmDefaults(fields) : undefined);
  const delegates = fields.restriction('delegates_to', readRules) ?? [];
  return {
    tools: delegates.length > 0 ? [...(own ?? ['*']), `Agent(${delegates.join(', ')})`] : own,
    disallowedTools: fields.restriction('disallowedTools', readRules),
    permissions: listed?.permissions ?? shared,
  };
}

/** SwarmSDK lets an entry carry its own permissions: `- Write: {allowed_paths: [src/**]}`. */
function readToolList(value: unknown, shared?: Permissions): { tools: string[]; permissions?: Permissions } {
  if (!Array.isArray(value)) return { tools: readRules(value) };
  const inline = value.filter(isRecord).flatMap((entry) => Object.entries(readPermissions(entry)));
  const entries = [...Object.entries(shared ?? {}), ...inline];
  const permissions = Object.fromEntries(entries);
  if (Object.keys(permissions).length < entries.length) {
    throw new SkillkeepError('invalid-permissions', 'A tool is given permissions twice.', 'Keep one set.');
  }
  return {
    tools: readRules(value.flatMap((entry) => (isRecord(entry) ? Object.keys(entry) : [entry]))),
    ...(inline.length > 0 && { permissions }),
  };
}

function swarmDefaults(fields: Fields): string[] {
  const without = (value: unknown): string[] => {
    const flag = readFlag(value);
    const disabled = flag === undefined ? readRules(value) : [];
    return flag ? [] : SWARM_DEFAULT_TOOLS.filter((tool) => !disabled.includes(tool));
  };
  return fields.restriction('disable_default_tools', without) ?? [...SWARM_DEFAULT_TOOLS];
}

function warnAboutList(fields: Fields, key: string, tools: readonly string[]): void {
  if (key !== 'tools') {
    const message = `"${fields.spelling(key)}" is taken as "tools"; Claude Code ignores it and gives every tool.`;
    fields.report('warning', 'tools-key', key, message, 'Rename it to "tools".');
  }
  if (tools.length === 0 && !Array.isArray(fields.get(key))) {
    const hint = 'Write "tools: []" if you mean that, or remove the key to inherit every tool.';
    fields.report(
      'warning',
      'empty-tools',
      key,
      `"${key}" has no value, so the subagent has no tools.`,
      hint,
    );
  }
}

function warnOfOddNames(fields: Fields, key: string, tools: readonly string[]): void {
  for (const rule of tools.filter((text) => /[^\w*-]/.test(parseRule(text).tool))) {
    fields.report('warning', 'unknown-tool', key, `"${rule}" is no tool's name, so it allows nothing.`);
  }
}
