import { HOOK_CLIENTS, hookSupport } from '../clients/profiles.js';
import type { Diagnostic } from '../core/diagnostic.js';
import { didYouMean } from '../core/suggest.js';
import { parseRule } from '../format/rules.js';
import { CLAUDE_CODE_TOOL_NAMES, toolLookup } from '../policy/tools.js';
import { readEffectiveSettings } from '../project/effective-settings.js';
import type { Places } from '../project/places.js';

/** The settings' ask and deny rules that name no known tool. That is no error: clients add tools, and a host has its own. */
export function findUnknownTools(places: Places): Diagnostic[] {
  const { files, restrict } = readEffectiveSettings(places, { onError: () => undefined });
  const lists = [
    ...files.map(({ scope, settings: { policy } }) => ({
      scope,
      rules: [...(policy?.ask ?? []), ...(policy?.deny ?? [])],
    })),
    ...restrict.map(({ scope, limits }) => ({ scope, rules: limits.disallowedTools ?? [] })),
  ];
  return lists.flatMap(({ scope, rules }) =>
    rules.flatMap((rule) => {
      const tool = unknownToolOf(rule);
      if (tool === undefined) return [];
      return {
        code: 'unknown-tool',
        severity: 'warning',
        message: `The rule "${rule}" stops nothing, unless a tool is called "${tool}".`,
        path: scope.settingsPath,
        hint: `${didYouMean(tool, CLAUDE_CODE_TOOL_NAMES)}Write a program as Bash(name:*), and an MCP tool as mcp__server__tool.`,
      };
    }),
  );
}

function unknownToolOf(rule: string): string | undefined {
  let tool: string;
  try {
    ({ tool } = parseRule(rule));
  } catch {
    // The policy itself refuses such a rule.
    return undefined;
  }
  const isKnown =
    /^mcp__|\*/.test(tool) ||
    CLAUDE_CODE_TOOL_NAMES.some((name) => name.toLowerCase() === tool.toLowerCase()) ||
    HOOK_CLIENTS.some((client) => toolLookup(hookSupport(client).toolMap)(tool).kind);
  return isKnown ? undefined : tool;
}
