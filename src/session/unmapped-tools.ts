import { parseRule } from '../format/rules.js';
import type { Decision, Restriction } from '../policy/types.js';
import type { SessionPolicy } from './session-policy.js';
import type { SessionEvent } from './types.js';

/** A server makes a session for each request, so the tools that a listener has been warned of are kept by listener. */
const warned = new WeakMap<object, Set<string>>();

/** The first restriction that a tool could get around because nothing says what the tool does. */
export function findEvadable(
  policy: SessionPolicy,
  tool: string,
  active: readonly Restriction[],
): Restriction | undefined {
  if (policy.kindOf(tool)) return undefined;
  const isAboutAnAbility = (name: string): boolean =>
    ![undefined, 'inert', 'skill'].includes(policy.kindOf(name));
  return active.find(({ tools, allowedTools = [], disallowedTools = [], permissions = {} }) => {
    // An author who lists the tool beside the limits means it to be used.
    const listed = [...(tools ?? []), ...allowedTools].filter((rule) => rule !== '*');
    if (policy.missingTools(listed, [tool]).length < listed.length) return false;
    const limited = [...disallowedTools.map((rule) => parseRule(rule).tool), ...Object.keys(permissions)];
    return limited.some(isAboutAnAbility);
  });
}

/** The question about deepagents' `task`, whose subagent calls its tools out of the session's sight. */
export function unseenSubagentQuestion(
  policy: SessionPolicy,
  tool: string,
  active: readonly Restriction[],
): Decision | undefined {
  if (tool !== 'task' || policy.kindOf(tool) !== 'agent') return undefined;
  const limited = active.find(
    ({ tools, disallowedTools, permissions = {} }) =>
      tools?.length || disallowedTools?.length || Object.keys(permissions).length,
  );
  if (!limited) return undefined;
  const { name, kind = 'skill' } = limited;
  const reason = `\`task\` starts a subagent that the limits of the ${kind} "${name}" do not reach, so it needs the user's approval.`;
  return { verdict: 'ask', basis: 'unknown', owner: name, reason };
}

export function unmappedQuestion(tool: string, { name, kind = 'skill' }: Restriction): Decision {
  const reason = `\`${tool}\` may do what the ${kind} "${name}" rules out, since nothing says what this tool does. It needs the user's approval.`;
  return { verdict: 'ask', basis: 'unknown', owner: name, reason };
}

/** The warning about a tool, unless the listener has had it. */
export function unmappedWarning(tool: string, listener: object): SessionEvent | undefined {
  const tools = warned.get(listener) ?? new Set();
  if (tools.has(tool)) return undefined;
  warned.set(listener, tools.add(tool));
  const message =
    `The tool "${tool}" has no mapping, so each call needs approval while a skill rules out other tools. Map it with ` +
    `createPolicy({ tools: { ${JSON.stringify(tool)}: { kind, field } } }). The kind is "shell", "read", "search", "list", ` +
    '"write", "fetch" or "agent", or "inert" for a tool that does none of these.';
  return { type: 'warning', code: 'unmapped-tool', message };
}
