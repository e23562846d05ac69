export { type HttpOptions, type HttpService, serveHttp } from './adapters/mcp/http.js';
export { createMcpServer, type McpOptions } from './adapters/mcp/server.js';
export type { McpService } from './adapters/mcp/service.js';
export { serveStdio } from './adapters/mcp/stdio.js';
