import { once } from 'node:events';
import { Client, StreamableHTTPClientTransport } from '@modelcontextprotocol/client';
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio';
import { CLI } from '../support/cli.js';

/** `modern` negotiates the 2026 protocol; `legacy` opens with `initialize`, as older clients do. */
export async function connect(transport, era = 'modern', options = {}) {
  const versionNegotiation = era === 'modern' ? { mode: 'auto' } : undefined;
  const client = new Client({ name: 'test', version: '1' }, { versionNegotiation, ...options });
  await client.connect(transport);
  return client;
}

export const overHttp = (url, options) => new StreamableHTTPClientTransport(new URL(url), options);

export const overStdio = ({ dir, env }, ...args) =>
  new StdioClientTransport({
    command: process.execPath,
    args: [CLI, 'serve', ...args],
    cwd: dir,
    env,
    stderr: 'ignore',
  });

/** Starts `skillkeep serve` on a free port. `stop` gives how the process ended. */
export async function startHttp(project, ...args) {
  const running = project.run('serve', '--port', '0', ...args);
  const failed = running.then(({ stderr }) => Promise.reject(new Error(stderr)));
  const [line] = await Promise.race([once(running.child.stdout, 'data'), failed]);
  const stop = () => {
    running.child.kill('SIGTERM');
    return running;
  };
  return { url: line.trim(), stop };
}

export async function call(client, name, input) {
  const { content, isError } = await client.callTool({ name, arguments: input });
  return { text: content[0].text, isError };
}
