import { once } from 'node:events';
import { createServer, type Server, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { setTimeout } from 'node:timers/promises';
import { createMcpHandler } from '@modelcontextprotocol/server';
import { messageOf, SkillkeepError } from '../../core/errors.js';
import { LIST, NUMBER, TEXT } from '../../core/options.js';
import { type AccessOptions, createGuard, DEFAULT_HOST, hostInUrl } from './http-guard.js';
import { checkMcpOptions, type McpOptions, serverFor } from './server.js';
import { type McpService, watchForChanges } from './service.js';

export interface HttpOptions extends McpOptions, AccessOptions {
  /** Default: any free port. */
  readonly port?: number;
}

export interface HttpService extends McpService {
  /** The MCP endpoint. */
  readonly url: string;
}

const MOST_REQUEST_BYTES = 1024 * 1024;
/** How long requests under way get to finish when the server closes. */
const GRACE_MS = 5000;
/** Longer than a load balancer's idle timeout, so that it never reuses a connection that the server is closing. */
const KEEP_ALIVE_MS = 75_000;

/**
 * Serves streamable HTTP at `/mcp`, and `/health`. No request depends on an earlier one.
 *
 * @example
 * const { url, close } = await serveHttp({ catalog: await loadCatalog(), port: 7545 });
 */
export async function serveHttp(options: HttpOptions): Promise<HttpService> {
  checkMcpOptions('serveHttp', options, { port: NUMBER, host: TEXT, token: TEXT, allowedHosts: LIST });
  const { host = DEFAULT_HOST, port = 0 } = options;
  const checkRequest = createGuard(options);
  const { toNodeHandler } = await import('@modelcontextprotocol/node').catch(throwMissingPeer);
  const handler = createMcpHandler(() => serverFor('remote', options));
  const answer = toNodeHandler(handler, { maxRequestBodySize: MOST_REQUEST_BYTES });
  const underWay = new Set<Promise<void>>();
  const server = createServer({ keepAliveTimeout: KEEP_ALIVE_MS }, (request, response) => {
    const path = request.url?.split('?')[0];
    if (path === '/health') return reply(response, 200, { status: 'ok' });
    const refusal = checkRequest(request.headers);
    if (refusal) return refuse(response, refusal.status, refusal.message);
    if (path !== '/mcp') return refuse(response, 404, 'The MCP endpoint is /mcp');
    const answered = answer(request, response).finally(() => underWay.delete(answered));
    // A subscription never finishes by itself.
    if (request.headers['mcp-method'] !== 'subscriptions/listen') underWay.add(answered);
  });
  await listen(server, host, port);
  const notify = (): void => {
    handler.notify.toolsChanged();
    handler.notify.promptsChanged();
    handler.notify.resourcesChanged();
  };
  const stopWatching = watchForChanges(options, notify);
  return {
    url: `http://${hostInUrl(host)}:${(server.address() as AddressInfo).port}/mcp`,
    notify,
    async close(): Promise<void> {
      const closed = new Promise((resolve) => server.close(resolve));
      const graceEnds = setTimeout(GRACE_MS, undefined, { ref: false });
      await Promise.race([Promise.all(underWay), graceEnds]);
      await handler.close();
      // `close` leaves open the connections that were busy when it was called.
      const sweeper = setInterval(() => server.closeIdleConnections(), 20);
      await Promise.race([closed, graceEnds]);
      clearInterval(sweeper);
      server.closeAllConnections();
      await stopWatching();
    },
  };
}

/** Only HTTP needs this optional peer, so the rest of `skillkeep/mcp` loads without it. */
function throwMissingPeer(cause: unknown): never {
  const message = 'serveHttp cannot load @modelcontextprotocol/node. Install it beside skillkeep.';
  throw new SkillkeepError('missing-peer', message, 'Run "npm install @modelcontextprotocol/node".', {
    cause,
  });
}

async function listen(server: Server, host: string, port: number): Promise<void> {
  try {
    await once(server.listen(port, host), 'listening');
  } catch (cause) {
    const message = `The server cannot start: ${messageOf(cause)}.`;
    throw new SkillkeepError('cannot-listen', message, 'Choose another port or address.', { cause });
  }
}

function refuse(response: ServerResponse, status: number, message: string): void {
  if (status === 401) response.setHeader('www-authenticate', 'Bearer');
  reply(response, status, { jsonrpc: '2.0', id: null, error: { code: -32000, message } });
}

function reply(response: ServerResponse, status: number, body: unknown): void {
  response.writeHead(status, { 'content-type': 'application/json' }).end(JSON.stringify(body));
}
