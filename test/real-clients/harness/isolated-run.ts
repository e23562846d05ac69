// Runs inside a network namespace, under Node 24: one client command against the scripted model.
// It reads the job from stdin and prints what happened, both as JSON.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { networkInterfaces } from 'node:os';
import { json } from 'node:stream/consumers';
import { serveModel } from './model-server.ts';

if (Object.keys(networkInterfaces()).join() !== 'lo') throw new Error('Only loopback may be reachable.');

const { command, cwd, env, port, scripts, input, until, timeoutMs } = await json(process.stdin);
const result = { requests: [], stdout: '', stderr: '' };
await serveModel(port, scripts, result.requests);

const stdio = [input ? 'pipe' : 'ignore', 'pipe', 'pipe'];
const child = spawn(command[0], command.slice(1), { cwd, env, stdio, detached: true });
const stop = () => {
  try {
    process.kill(-child.pid, 'SIGKILL');
  } catch {
    // The client and all that it started have ended already.
  }
};
for (const name of ['stdout', 'stderr']) {
  child[name].setEncoding('utf8').on('data', (text) => {
    result[name] += text;
    if (until && result.stdout.includes(until) && result.stdout.endsWith('\n')) stop();
  });
}
child.stdin?.write(input);
child.on('exit', stop);
setTimeout(() => {
  result.timedOut = true;
  stop();
}, timeoutMs);
[result.code] = await once(child, 'close');
process.stdout.write(JSON.stringify(result), () => process.exit(0));
