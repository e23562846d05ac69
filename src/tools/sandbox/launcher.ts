// A program, which `launch` starts in an empty folder. It takes one request, runs it in the sandbox, and replies.
import { spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import { constants } from 'node:os';
import { delimiter, join } from 'node:path';
import type { Duplex, Readable } from 'node:stream';
import { text as readText } from 'node:stream/consumers';
import type { SandboxRuntimeConfig } from '@anthropic-ai/sandbox-runtime';
import { hasCode, messageOf, SkillkeepError } from '../../core/errors.js';
import { shellWord } from '../../core/shell-word.js';
import type { LaunchReply, LaunchRequest, Outcome } from './launch.js';
import { watchForMoves } from './mounts.js';

type Runtime = typeof import('@anthropic-ai/sandbox-runtime');

const INSTALL_RUNTIME = 'Run "npm install @anthropic-ai/sandbox-runtime@0.0.84".';
const ALLOW_NAMESPACES =
  'Allow user namespaces. On Ubuntu, load an AppArmor profile for bwrap, or run "sysctl -w ' +
  'kernel.apparmor_restrict_unprivileged_userns=0". In a container or another sandbox, run outside it, or use an executor.';
/** The runtime lets every sandbox write to these, so they would lead from one conversation to another. */
const SHARED_FOLDERS = ['/tmp/claude', '/private/tmp/claude'];
/** Granted variables pass under this prefix, so that one such as `BASH_ENV` acts only inside the sandbox. */
const GRANTED = 'SKILLKEEP_GRANTED_';
const LOOPBACK_HOST = /^(?:localhost|127\.[\d.]+|\[::1\])(?::|$)/i;

const scratch = process.argv[2] ?? '';
const isLinux = process.platform === 'linux';

function refuse(message: string, hint: string): never {
  throw new SkillkeepError('no-sandbox', message, hint);
}

function findProgram(name: string): string | undefined {
  const places = (process.env.PATH ?? '').split(delimiter).map((folder) => join(folder, name));
  return places.find((path) => fs.existsSync(path));
}

function checkPrograms({ hosts }: LaunchRequest): void {
  const needed = {
    bash: 'bash',
    ...(isLinux && { bwrap: 'bubblewrap', ...(hosts.length > 0 && { socat: 'socat' }) }),
  };
  const missing = Object.entries(needed).flatMap(([program, pack]) => (findProgram(program) ? [] : pack));
  if (missing.length > 0) {
    const hint = `Install ${missing.length > 1 ? 'them' : 'it'}, as with "apt-get install ${missing.join(' ')}".`;
    refuse(`It needs ${missing.join(' and ')}.`, hint);
  }
  const bwrap = isLinux && findProgram('bwrap');
  if (!bwrap) return;
  // A command that can make a user namespace can take the read-only mounts away in it.
  const isSetuid = (fs.statSync(bwrap).mode & 0o4000) !== 0;
  if (isSetuid || !spawnSync(bwrap, ['--help']).stdout?.includes('--disable-userns')) {
    refuse(`${bwrap} is too old, or is setuid.`, 'Install bubblewrap 0.8 or later, without the setuid bit.');
  }
}

async function loadRuntime(): Promise<Runtime> {
  const runtime = await import('@anthropic-ai/sandbox-runtime').catch((error) => {
    if (!hasCode(error, 'ERR_MODULE_NOT_FOUND')) throw error;
    return refuse('@anthropic-ai/sandbox-runtime is not installed.', INSTALL_RUNTIME);
  });
  // Older versions would take a path with `*` or `[` in it for a pattern, and hide nothing.
  const paths = { denyRead: [literal('/')], allowWrite: [], denyWrite: [] };
  if (runtime.FilesystemConfigSchema.safeParse(paths).success) return runtime;
  return refuse('@anthropic-ai/sandbox-runtime is too old.', INSTALL_RUNTIME);
}

function literal(path: string): { path: string; literal: true } {
  return { path, literal: true };
}

function configOf(
  request: LaunchRequest,
  own: { readable: string[]; writable: string[] },
): SandboxRuntimeConfig {
  const writable = [...request.writable, ...own.writable];
  return {
    // On Linux, the host's sockets are hidden with its folders. Those that a command makes for itself may work.
    network: { allowedDomains: [...request.hosts], deniedDomains: [], allowAllUnixSockets: isLinux },
    filesystem: {
      // The runtime mounts a readable folder over a writable one inside it, unless the inner one is hidden first.
      denyRead: [...request.hidden, ...request.blank, ...(isLinux ? writable : [])].map(literal),
      allowRead: [...request.readable, ...own.readable, ...writable].map(literal),
      allowWrite: writable.map(literal),
      denyWrite: request.readOnly.map(literal),
    },
    credentials: {
      files: [
        ...SHARED_FOLDERS.filter(
          (folder) => ![request.cwd, scratch].some((path) => `${path}/`.startsWith(`${folder}/`)),
        ).map((path) => ({ path, mode: 'deny' as const })),
        ...request.blank.map((path) => ({ path, mode: 'mask' as const, injectHosts: [] })),
      ],
    },
    // The runtime would search this empty folder with ripgrep, and look for a socket filter that is not used.
    ripgrep: { command: 'true' },
    seccomp: { argv0: 'unused', applyPath: '/dev/null' },
  };
}

/** The shell script inside the sandbox. On descriptor 3 it says that it has started, and waits. 4 is the real stderr. */
function innerScript(
  { cwd, env, hosts, joinsOutput }: LaunchRequest,
  commandFile: string,
  temp: string,
): string {
  // The runtime keeps local addresses from its proxy, where a granted one could never be reached.
  const direct = hosts.some((host) => LOOPBACK_HOST.test(host)) ? '' : 'localhost,127.0.0.1,::1';
  return [
    `cd ${shellWord(cwd)} || exit`,
    `printf . >&3; read -ru 3 || exit; exec 3>&- 2>&${joinsOutput ? 1 : 4} 4>&-`,
    `export TMPDIR=${shellWord(temp)}`,
    ...(hosts.length > 0 ? [`export NO_PROXY=${direct} no_proxy=${direct} NODE_USE_ENV_PROXY=1`] : []),
    ...Object.keys(env).map((name) => `export ${name}="$${GRANTED}${name}"; unset ${GRANTED}${name}`),
    `eval "$(<${shellWord(commandFile)})"`,
  ].join('; ');
}

async function wrap(request: LaunchRequest, { SandboxManager: manager }: Runtime): Promise<string> {
  const commandFile = join(scratch, 'command');
  fs.writeFileSync(commandFile, request.command);
  // On Linux, a hidden folder is an empty one in memory, which ends with the command.
  const temp = isLinux ? '/tmp' : fs.mkdtempSync(join(scratch, 'tmp-'));
  const own = { readable: [commandFile], writable: isLinux ? [] : [temp] };
  // Only `initialize` starts the proxy. Without it there is no network at all.
  if (request.hosts.length > 0) await manager.initialize(configOf(request, own));
  own.readable.push(
    ...[manager.getLinuxHttpSocketPath() ?? [], manager.getLinuxSocksSocketPath() ?? []].flat(),
  );
  manager.updateConfig(configOf(request, own));
  const wrapped = await manager.wrapWithSandbox(innerScript(request, commandFile, temp), 'bash');
  // The runtime masks a file with a made-up token, at which readers of `.env` files would stumble.
  const masks = manager.getMaskedFileStore().dirPath;
  if (masks) for (const name of fs.readdirSync(masks)) fs.truncateSync(join(masks, name));
  return wrapped;
}

async function run(request: LaunchRequest): Promise<Outcome> {
  checkPrograms(request);
  const runtime = await loadRuntime();
  const { root, hidden, blank, writable, readOnly } = request;
  const findMoved = watchForMoves(root, isLinux ? [...hidden, ...blank, ...writable, ...readOnly] : []);
  const wrapped = await wrap(request, runtime);
  const granted = Object.entries(request.env).map(([name, value]) => [GRANTED + name, value]);
  // Node's own pipes are sockets, which a command cannot open as /dev/stdout.
  const line = request.joinsOutput ? `set -o pipefail; ${wrapped} | cat 3>&- 4>&-` : `exec ${wrapped}`;
  const child = spawn('bash', ['--norc', '-c', line], {
    env: { PATH: process.env.PATH, ...Object.fromEntries(granted) },
    stdio: [0, 1, 'pipe', 'pipe', 2],
  });
  const ended = Promise.all([readText(child.stdio[2] as Readable), once(child, 'exit')]);
  const control = child.stdio[3] as Duplex;
  const hasStarted = await Promise.race([once(control, 'data').then(() => true), ended.then(() => false)]);
  const moved = findMoved();
  if (moved !== undefined) return { moved };
  if (hasStarted) control.end('\n');
  const [complaint] = await ended;
  if (hasStarted)
    return { exitCode: child.exitCode ?? 128 + constants.signals[child.signalCode ?? 'SIGKILL'] };
  const isForbidden = /namespace|uid map|not permitted|mount proc/i.test(complaint);
  return refuse(complaint.trim(), isForbidden ? ALLOW_NAMESPACES : 'Mend that, or use an executor.');
}

/** Ends the launcher's process group, which holds the sandbox and the proxy's relay. */
function end(): void {
  try {
    fs.rmSync(scratch, { recursive: true, force: true });
  } finally {
    process.kill(-process.pid, 'SIGKILL');
  }
}

function replyTo(error: unknown): LaunchReply {
  const hint = error instanceof SkillkeepError ? error.hint : 'Mend that, or use an executor.';
  return { message: messageOf(error), hint };
}

if (!process.send) throw new Error('This program is started by skillkeep.');
// The channel closes when the host dies, however it does.
process.on('disconnect', end).once('message', async (request: LaunchRequest) => {
  const reply = await run(request).catch(replyTo);
  process.send?.(reply, end);
});
if (!process.connected) end();
