import { TOOL_NAMES } from '../../clients/tool-names.js';
import { listsTools, restrictionsOf, type Toolset } from '../grants.js';
import { isModelAlias } from '../models.js';
import type { Writer } from './draft.js';

const MOST_PROMPT_CHARACTERS = 30_000;

const TOOLSET: Toolset = {
  tools: TOOL_NAMES['github-copilot'],
  mcpName: (server, tool) => (/\*/.test(server) || /.\*|\*./.test(tool) ? undefined : `${server}/${tool}`),
};

export const write: Writer = (draft) => {
  const { name, subagent } = draft;
  draft.keepOnly();
  if (subagent.prompt.length > MOST_PROMPT_CHARACTERS) {
    draft.tell('note', 'the prompt is longer than the 30,000 characters that Copilot documents');
  }
  const isRestricted = restrictionsOf(subagent).length > 0;
  if (isRestricted && !listsTools(subagent)) {
    draft.tell('narrowed', 'MCP tools are withheld, since Copilot takes only a list of what is allowed');
  }
  const text = draft.markdown({
    name,
    tools: isRestricted ? draft.grants(TOOLSET).map(({ tool }) => tool) : undefined,
    model: draft.model((model) => (isModelAlias(model) ? undefined : model)),
  });
  return { fileName: `${name}.agent.md`, text };
};
