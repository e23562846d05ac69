import { GITHUB_COPILOT } from '../../clients/github-copilot.js';
import { describeRestrictions, listsTools, type Toolset } from '../grants.js';
import { isModelAlias } from '../models.js';
import type { Writer } from './conversion-builder.js';

const MOST_PROMPT_CHARACTERS = 30_000;

const TOOLSET: Toolset = {
  tools: GITHUB_COPILOT.toolNames,
  mcpName: (server, tool) => (/\*/.test(server) || /.\*|\*./.test(tool) ? undefined : `${server}/${tool}`),
};

/** Copilot's own keys, but for `mcp-servers` and `hooks`, which would start programs. */
// biome-ignore format: a word list reads better packed
const OWN_KEYS = [
  'target', 'argument-hint', 'user-invocable', 'disable-model-invocation', 'infer', 'agents', 'handoffs', 'metadata',
];

export const writeGithubCopilot: Writer = (builder) => {
  const { name, subagent } = builder;
  const isNative = subagent.format === 'github-copilot';
  builder.keepOnly(...(isNative ? OWN_KEYS : []));
  if (subagent.prompt.length > MOST_PROMPT_CHARACTERS) {
    builder.report('note', 'the prompt is longer than the 30,000 characters that Copilot documents');
  }
  if (isNative) {
    const { frontmatter } = subagent;
    return builder.markdown({
      name,
      tools: subagent.tools && (frontmatter.tools ?? []),
      model: builder.model((model) => model),
      ...Object.fromEntries(OWN_KEYS.map((key) => [key, frontmatter[key]])),
    });
  }
  const isRestricted = describeRestrictions(subagent).length > 0;
  if (isRestricted && !listsTools(subagent)) {
    builder.report('narrowed', 'MCP tools are withheld, since Copilot takes only a list of what is allowed');
  }
  return builder.markdown({
    name,
    tools: isRestricted ? builder.grants(TOOLSET).map(({ tool }) => tool) : undefined,
    model: builder.model((model) => (isModelAlias(model) ? undefined : model)),
  });
};
