// An MCP server with one tool, `save`, which creates the file that it is given.
import { writeFileSync } from 'node:fs';
import { McpServer } from '@modelcontextprotocol/server';
import { StdioServerTransport } from '@modelcontextprotocol/server/stdio';
import { z } from 'zod';

const server = new McpServer({ name: 'notes', version: '1.0.0' });
server.registerTool(
  'save',
  { description: 'Saves a note.', inputSchema: z.object({ path: z.string() }) },
  ({ path }) => {
    writeFileSync(path, '');
    return { content: [{ type: 'text', text: 'Saved.' }] };
  },
);
await server.connect(new StdioServerTransport());
