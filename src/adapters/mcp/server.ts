import { McpServer, ProtocolError, ProtocolErrorCode, type Server } from '@modelcontextprotocol/server';
import { SkillsExtension } from '@modelcontextprotocol/server/ext/skills';
import type { SkillStore } from '../../catalog/types.js';
import { VERSION } from '../../core/build.js';
import type { Diagnostic } from '../../core/diagnostic.js';
import { SkillkeepError } from '../../core/errors.js';
import type { ListingOptions } from '../../session/listing.js';
import type { Session } from '../../session/session.js';
import { createSession } from '../create-session.js';
import { instructionsFor } from './instructions.js';
import { pageOf } from './pages.js';
import { StoreSource } from './skill-source.js';

export interface McpOptions extends ListingOptions {
  /** The most estimated tokens for a connection's start-up text. Default: as many as fit 4,096 characters. */
  readonly budget?: number;
  readonly catalog: SkillStore;
  /** Told of what goes wrong while serving. Default: nobody is. */
  readonly onDiagnostic?: (diagnostic: Diagnostic) => void;
}

/** A server for one connection or one request, on any transport of the SDK. */
export function createMcpServer({ catalog, onDiagnostic, ...listing }: McpOptions): McpServer {
  // The server cannot know what the client's model still remembers, so no request builds on another.
  const newSession = (): Session => createSession({ catalog, stateless: true });
  const mcp = new McpServer(
    { name: 'skillkeep', version: VERSION },
    {
      instructions: instructionsFor(catalog.skills, listing) || undefined,
      extensions: [new SkillsExtension({ source: new StoreSource(catalog, onDiagnostic) })],
    },
  );
  serveTools(mcp.server, newSession);
  servePrompts(mcp.server, newSession);
  return mcp;
}

function serveTools(server: Server, newSession: () => Session): void {
  server.registerCapabilities({ tools: { listChanged: true } });
  server.setRequestHandler('tools/list', () => ({
    tools: newSession()
      .tools()
      .map(({ name, description, inputSchema }) => ({
        name,
        description,
        inputSchema,
        annotations: { readOnlyHint: true, openWorldHint: false },
      })),
  }));
  server.setRequestHandler('tools/call', async ({ params }) => {
    const tool = newSession()
      .tools()
      .find(({ name }) => name === params.name);
    if (!tool)
      throw new ProtocolError(ProtocolErrorCode.InvalidParams, `There is no tool named "${params.name}".`);
    const { text, failed } = await tool.run(params.arguments);
    return { content: [{ type: 'text', text }], isError: failed };
  });
}

/** Clients show prompts as slash commands. Registering each would cost every request a pass over the catalog. */
function servePrompts(server: Server, newSession: () => Session): void {
  server.registerCapabilities({ prompts: { listChanged: true } });
  server.setRequestHandler('prompts/list', ({ params }) => {
    const { page, nextCursor } = pageOf(newSession().completions(), params?.cursor);
    const prompts = page.map(({ name, description, argumentHint = 'What the skill is to work on.' }) => ({
      name,
      description,
      arguments: [{ name: 'arguments', description: argumentHint, required: false }],
    }));
    return { prompts, nextCursor };
  });
  server.setRequestHandler('prompts/get', async ({ params }) => {
    try {
      const text = await newSession().load(params.name, {
        by: 'user',
        arguments: params.arguments?.arguments,
      });
      return { messages: [{ role: 'user', content: { type: 'text', text } }] };
    } catch (error) {
      if (!(error instanceof SkillkeepError)) throw error;
      throw new ProtocolError(ProtocolErrorCode.InvalidParams, `${error.message} ${error.hint}`);
    }
  });
}
