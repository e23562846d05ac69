import { TOOL_NAMES } from '../../clients/tool-names.js';
import { restrictionsOf, type Toolset } from '../grants.js';
import { isModelAlias } from '../models.js';
import type { Writer } from './draft.js';

// Its subagents cannot delegate.
const { invoke_agent: _, ...tools } = TOOL_NAMES['gemini-cli'];

/** One tool name that Gemini CLI cannot parse makes it reject the file. */
const TOOLSET: Toolset = {
  tools,
  mcpName(server, tool): string | undefined {
    if (server === '*') return tool === '*' ? 'mcp_*' : undefined;
    const isValid =
      /^[a-z\d][\w.:-]*$/i.test(server) &&
      (tool === '*' ? !server.includes('_') : /^[a-z\d][\w.:-]*$/i.test(tool));
    return isValid ? `mcp_${server}_${tool}` : undefined;
  },
};

export const write: Writer = (draft) => {
  const { subagent } = draft;
  draft.keepOnly('maxTurns');
  const prompt = subagent.prompt.replace(/\$\{(\w+)\}/g, '${ $1 }');
  if (prompt !== subagent.prompt) {
    draft.tell(
      'note',
      'each ${NAME} in the prompt is written ${ NAME }, or Gemini CLI would fail to fill it in',
    );
  }
  // Other letters would make it reject the file.
  const name = draft.name.replace(/[^a-z\d-]/gu, (letter) => `_${letter.codePointAt(0)?.toString(16)}`);
  const isRestricted = restrictionsOf(subagent).length > 0;
  const frontmatter = {
    name,
    tools: isRestricted ? draft.grants(TOOLSET).map(({ tool }) => tool) : undefined,
    model: draft.model(geminiModel),
    max_turns: subagent.maxTurns,
  };
  return { fileName: `${draft.name}.md`, text: draft.markdown(frontmatter, prompt) };
};

function geminiModel(model: string): string | undefined {
  if (isModelAlias(model)) return model === 'haiku' ? 'flash' : 'pro';
  return /^(gemini-|flash|pro$|auto)/.test(model) ? model : undefined;
}
