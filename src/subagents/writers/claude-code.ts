import { hookHandler, isOurCommand } from '../../clients/hook-command.js';
import { isRecord } from '../../core/records.js';
import { parseRule } from '../../format/rules.js';
import { isWhole } from '../grants.js';
import { isModelAlias } from '../models.js';
import type { Draft, Writer } from './draft.js';

const HOOK = {
  hooks: [hookHandler({ client: 'claude-code', flags: [] }, 'PreToolUse')],
};

export const write: Writer = (draft) => {
  const {
    format,
    frontmatter,
    ignoredKeys,
    tools,
    disallowedTools = [],
    permissions,
    skills,
    maxTurns,
  } = draft.subagent;
  const isNative = format === 'claude-code';
  const ownKeys = isNative ? ignoredKeys : [];
  draft.keepOnly('skills', 'maxTurns', ...ownKeys);
  const own = Object.fromEntries(ownKeys.map((key) => [key, frontmatter[key]]));
  for (const { tool, text } of disallowedTools.filter(hasPattern).map(parseRule)) {
    draft.tell('narrowed', `Claude Code withholds all of ${tool} for disallowedTools: ${text}`);
  }
  const text = draft.markdown({
    name: draft.name,
    tools: tools && (tools.join(', ') || []),
    disallowedTools: disallowedTools.join(', ') || undefined,
    permissions,
    model: draft.model((model) =>
      isNative || isModelAlias(model) || /^claude-/.test(model) ? model : undefined,
    ),
    skills: skills.length > 0 ? skills : undefined,
    maxTurns,
    ...own,
    hooks: withOurHook(draft, own.hooks),
  });
  return { fileName: `${draft.name}.md`, text };
};

function hasPattern(rule: string): boolean {
  return !isWhole(parseRule(rule));
}

/**
 * Claude Code takes `Write(src/**)` for all of `Write`. The file brings a hook that holds it, but that is no
 * promise: it needs skillkeep on the PATH, and is skipped in silence in a folder that was never trusted.
 */
function withOurHook(draft: Draft, hooks: unknown): unknown {
  const { tools = [], permissions = {} } = draft.subagent;
  const limits = [
    ...tools.filter(hasPattern),
    ...Object.keys(permissions).map((tool) => `permissions of ${tool}`),
  ];
  if (limits.length === 0) return hooks;
  draft.lost.push(...limits);
  const events = isRecord(hooks) ? hooks : {};
  const others = [events.PreToolUse ?? []].flat().filter((group) => !isOurGroup(group));
  return { ...events, PreToolUse: [...others, HOOK] };
}

function isOurGroup(group: unknown): boolean {
  return (
    isRecord(group) && [group.hooks].flat().every((entry) => isRecord(entry) && isOurCommand(entry.command))
  );
}
