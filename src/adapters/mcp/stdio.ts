import type { McpServer } from '@modelcontextprotocol/server';
import { StdioServerTransport, serveStdio as serve } from '@modelcontextprotocol/server/stdio';
import { checkMcpOptions, createMcpServer, type McpOptions } from './server.js';
import { type McpService, watchForChanges } from './service.js';

/**
 * Serves one client over the process's standard input and output, until that input ends.
 *
 * @example
 * serveStdio({ catalog: await loadCatalog() });
 */
export function serveStdio(options: McpOptions): McpService {
  checkMcpOptions('serveStdio', options, {});
  let server: McpServer | undefined;
  const notify = (): void => {
    server?.sendToolListChanged();
    server?.sendPromptListChanged();
    server?.sendResourceListChanged();
  };
  const stopWatching = watchForChanges(options, notify);
  // The SDK overwrites `onclose`, and a watcher left open would keep the process alive.
  class Transport extends StdioServerTransport {
    override async close(): Promise<void> {
      await super.close();
      await stopWatching();
    }
  }
  const connection = serve(
    () => {
      server = createMcpServer(options);
      return server;
    },
    { transport: new Transport() },
  );
  return { notify, close: () => connection.close() };
}
