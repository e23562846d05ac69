import { McpServer, ProtocolError, ProtocolErrorCode, type Server } from '@modelcontextprotocol/server';
import { SkillsExtension } from '@modelcontextprotocol/server/ext/skills';
import type { Catalog, SkillStore } from '../../catalog/types.js';
import { VERSION } from '../../core/build.js';
import type { Diagnostic } from '../../core/diagnostic.js';
import { SkillkeepError } from '../../core/errors.js';
import { CALLBACK, checkOptions, checkValue, type OptionTypes } from '../../core/options.js';
import { createSession } from '../../session/create-session.js';
import { SESSION_OPTIONS } from '../../session/options.js';
import type { ListingOptions } from '../../session/prompt/listing.js';
import { FILE_TOOL } from '../../session/tools/skill-tools.js';
import type { Session, SessionTool } from '../../session/types.js';
import { fileAccessNote, isKeyedName, keyedFileTool } from './hidden-files.js';
import { instructionsFor } from './instructions.js';
import { paginate } from './pages.js';
import { type Audience, sharedStore } from './shared-store.js';
import { StoreSource } from './skill-source.js';

export interface McpOptions extends ListingOptions {
  /** The most estimated tokens for a connection's start-up text. Default: as many as fit 4,096 characters. */
  readonly budget?: number;
  /** A store with `roots` and `reload`, as a catalog has, is reloaded when those folders change. */
  readonly catalog: SkillStore & Partial<Pick<Catalog, 'reload' | 'settingsFiles' | 'diagnostics'>>;
  /** Called with each problem that comes up while serving. By default they are dropped. */
  readonly onDiagnostic?: (diagnostic: Diagnostic) => void;
}

const { catalog: CATALOG, budget, pinned } = SESSION_OPTIONS;
const MCP_OPTIONS: OptionTypes<McpOptions> = { catalog: CATALOG, budget, pinned, onDiagnostic: CALLBACK };

/** `further` has the options that only this way of serving takes. */
export function checkMcpOptions<Options extends McpOptions>(
  owner: string,
  options: Options,
  further: OptionTypes<Omit<Options, keyof McpOptions>>,
): void {
  checkOptions<McpOptions>(owner, options, { ...MCP_OPTIONS, ...further });
  checkValue('catalog', options.catalog, CATALOG);
}

/**
 * A server for one connection or one request, on any transport of the SDK.
 *
 * @example
 * await createMcpServer({ catalog: await loadCatalog() }).connect(transport);
 */
export function createMcpServer(options: McpOptions): McpServer {
  checkMcpOptions('createMcpServer', options, {});
  return serverFor('local', options);
}

export function serverFor(
  audience: Audience,
  { catalog: store, onDiagnostic, ...listing }: McpOptions,
): McpServer {
  const catalog = sharedStore(store, audience);
  const mcp = new McpServer(
    { name: 'skillkeep', version: VERSION },
    {
      instructions: instructionsFor(catalog, listing) || undefined,
      extensions: [new SkillsExtension({ source: new StoreSource(catalog, onDiagnostic) })],
    },
  );
  serveTools(mcp.server, catalog);
  servePrompts(mcp.server, catalog);
  return mcp;
}

/** The server cannot know what the client's model still remembers, so each request gets a new session. */
function newSession(catalog: SkillStore): Session {
  return createSession({ catalog, stateless: true });
}

/** If every skill is hidden from the model, it still needs the file tool, for a skill that the user has picked. */
function toolsFor(catalog: SkillStore): SessionTool[] {
  const tools = newSession(catalog).tools();
  return tools.length === 0 && catalog.skills.length > 0 ? [keyedFileTool(catalog)] : tools;
}

function serveTools(server: Server, catalog: SkillStore): void {
  server.registerCapabilities({ tools: { listChanged: true } });
  server.setRequestHandler('tools/list', () => ({
    tools: toolsFor(catalog).map(({ name, description, inputSchema }) => ({
      name,
      description,
      inputSchema,
      annotations: { readOnlyHint: true, openWorldHint: false },
    })),
  }));
  server.setRequestHandler('tools/call', async ({ params }) => {
    const isKeyed = params.name === FILE_TOOL && isKeyedName(params.arguments?.name);
    const tool = isKeyed
      ? keyedFileTool(catalog)
      : toolsFor(catalog).find(({ name }) => name === params.name);
    if (!tool) {
      throw new ProtocolError(ProtocolErrorCode.InvalidParams, `There is no tool named "${params.name}".`);
    }
    const { text, failed } = await tool.run(params.arguments);
    return { content: [{ type: 'text', text }], isError: failed };
  });
}

/** Clients show prompts as slash commands. Registering each would cost every request a pass over the catalog. */
function servePrompts(server: Server, catalog: SkillStore): void {
  server.registerCapabilities({ prompts: { listChanged: true } });
  server.setRequestHandler('prompts/list', ({ params }) => {
    const { page, nextCursor } = paginate(newSession(catalog).completions(), params?.cursor);
    const prompts = page.map(({ name, description, argumentHint = 'What the skill is to work on.' }) => ({
      name,
      description,
      arguments: [{ name: 'arguments', description: argumentHint, required: false }],
    }));
    return { prompts, nextCursor };
  });
  server.setRequestHandler('prompts/get', async ({ params }) => {
    try {
      const given = params.arguments?.arguments;
      const instructions = await newSession(catalog).load(params.name, { by: 'user', arguments: given });
      const text = instructions + fileAccessNote(await catalog.load(params.name));
      return { messages: [{ role: 'user', content: { type: 'text', text } }] };
    } catch (error) {
      if (!(error instanceof SkillkeepError)) throw error;
      throw new ProtocolError(ProtocolErrorCode.InvalidParams, `${error.message} ${error.hint}`);
    }
  });
}
