import { hookCommand } from '../../clients/hook-command.js';
import { isRecord } from '../../core/records.js';
import { parseRule } from '../../format/rules.js';
import { isModelAlias } from '../models.js';
import type { Draft, Writer } from './draft.js';

const HOOK = {
  hooks: [{ type: 'command', command: hookCommand({ client: 'claude-code', flags: [] }) }],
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
  return rule.includes('(');
}

/** Claude Code takes `Write(src/**)` for all of `Write`, so such a subagent brings the hook that holds it. */
function withOurHook(draft: Draft, hooks: unknown): unknown {
  const { tools = [], permissions = {} } = draft.subagent;
  const limits = [
    ...tools.filter(hasPattern),
    ...Object.keys(permissions).map((tool) => `permissions of ${tool}`),
  ];
  if (limits.length === 0) return hooks;
  draft.tell(
    'note',
    `Claude Code itself ignores ${limits.join(', ')}. A hook in the file holds that where skillkeep is on the PATH and the folder is trusted; "skillkeep enforce" holds it always`,
  );
  const events = isRecord(hooks) ? hooks : {};
  const others = [events.PreToolUse ?? []]
    .flat()
    .filter((group) => JSON.stringify(group) !== JSON.stringify(HOOK));
  return { ...events, PreToolUse: [...others, HOOK] };
}
