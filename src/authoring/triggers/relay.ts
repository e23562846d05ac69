// Carries a client's hook events to the `skillkeep test` that started the client, and the replies back.
import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { type AddressInfo, connect, createServer, type Socket } from 'node:net';
import { join } from 'node:path';
import type { HookClient } from '../../clients/profiles.js';
import { readTextIfExists, writeAtomically } from '../../disk/files.js';
import { formatReply } from '../../enforce/hook/events.js';

/** In the hook's state folder, which only the user can read. It holds a port and a secret. */
const ADDRESS_FILE = 'relay';
const LOOPBACK = '127.0.0.1';

/** Answers the hooks that have `stateDir` as their state folder. Gives the function that stops it. */
export async function listenToHooks(
  stateDir: string,
  answer: (event: string) => Promise<string>,
): Promise<() => void> {
  const secret = randomUUID();
  const sockets = new Set<Socket>();
  const server = createServer({ allowHalfOpen: true }, (socket) => {
    sockets.add(socket);
    // A hook that is ended with its client breaks the connection, and needs no reply.
    socket.on('error', () => {});
    readToEnd(socket)
      .then(async (message) =>
        message.startsWith(secret) ? secret + (await answer(message.slice(secret.length))) : '',
      )
      .then(
        (reply) => socket.end(reply),
        () => socket.destroy(),
      );
  });
  await once(server.listen(0, LOOPBACK), 'listening');
  writeAtomically(join(stateDir, ADDRESS_FILE), `${(server.address() as AddressInfo).port} ${secret}`);
  return () => {
    server.close();
    for (const socket of sockets) socket.destroy();
  };
}

/** What the hook prints. If the test does not answer, as when it has been killed, every call is denied. */
export async function relayEvent(client: HookClient, event: string, stateDir: string): Promise<string> {
  try {
    const [port, secret] = readTextIfExists(join(stateDir, ADDRESS_FILE))?.split(' ') ?? [];
    const reply = await readToEnd(connect(Number(port), LOOPBACK).end(secret + event));
    if (secret && reply.startsWith(secret)) return reply.slice(secret.length);
  } catch {
    // The denial below is the answer to every failure.
  }
  return formatRefusal(client);
}

export function formatRefusal(client: HookClient): string {
  return formatReply(client, undefined, { verdict: 'deny', reason: 'skillkeep: this test is over. Stop.' });
}

/** A stream's own iterator would close the socket before the reply is written. */
async function readToEnd(socket: Socket): Promise<string> {
  let text = '';
  socket.setEncoding('utf8').on('data', (part) => {
    text += part;
  });
  await once(socket, 'end');
  return text;
}
