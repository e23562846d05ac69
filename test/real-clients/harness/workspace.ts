import { appendFileSync, existsSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { makeProject, runProgram } from '../../support/cli.js';
import { writeFiles } from '../../support/files.js';
import { NODE24, PORT, RIPGREP_DIR } from './clients.js';

const ISOLATED = [
  process.getuid() === 0 ? '-n' : '-rn',
  ...['sh', '-c', 'ip link set lo up && exec "$@"', 'sh'],
  ...[NODE24, join(import.meta.dirname, 'isolated-run.ts')],
];
const NOTES = { command: NODE24, args: [join(import.meta.dirname, 'notes-server.ts')] };

/** A scratch project and home in which `client` is set up, with nothing of the real user's in reach. */
export function makeWorkspace(client, files = {}, { withNotes = false } = {}) {
  if (!NODE24) throw new Error('Set SKILLKEEP_NODE24 to the path of Node 24.');
  if (!existsSync(client.program.at(-1))) throw new Error('Run scripts/install-clients.sh first.');
  const project = makeProject(files);
  writeFiles(project.home, client.homeFiles(project.dir, withNotes ? NOTES : undefined));

  /** Runs the client where only loopback exists, and gives its output and its requests to the model. */
  async function start(args, { cwd = project.dir, scripts = { main: [] }, env: more, bin, ...job } = {}) {
    const PATH = `${bin ? `${bin}:` : ''}${dirname(NODE24)}:${RIPGREP_DIR}:/usr/bin:/bin`;
    const env = { PATH, HOME: project.home, TMPDIR: process.env.TEST_ROOT, PWD: cwd, ...client.env, ...more };
    const command = [...client.program, ...args];
    const input = JSON.stringify({ command, cwd, env, port: PORT, scripts, timeoutMs: 100_000, ...job });
    const run = await runProgram('unshare', ISOLATED, { input, env: { PATH: `${PATH}:/usr/sbin:/sbin` } });
    if (run.code !== 0) throw new Error(`The network namespace failed: ${run.stderr}`);
    const result = JSON.parse(run.stdout);
    if (result.timedOut) throw new Error(`${client.id} did not finish.\n${result.stderr}`);
    return result;
  }

  return {
    ...project,
    start,
    /** One message from the user, which the model answers with `steps`. */
    async say(prompt, steps, { subagents, resume, allowed, args, ...options } = {}) {
      const scripts = { main: steps, ...subagents };
      const result = await start(args ?? client.args(prompt, { resume, allowed }), { scripts, ...options });
      if (result.code !== 0) {
        throw new Error(`${client.id} exited ${result.code}.\n${result.stdout}${result.stderr}`);
      }
      const main = result.requests.filter(({ script }) => script === 'main');
      return { ...result, main, heard: main.at(-1)?.text };
    },
  };
}

/** What a user does in Codex's `/hooks`. */
export async function trustHooks({ start, dir, home }) {
  const requests = [
    { id: 1, method: 'initialize', params: { clientInfo: { name: 'test', version: '1' } } },
    { id: 2, method: 'hooks/list', params: { cwds: [dir] } },
  ];
  const { stdout } = await start(['app-server'], {
    input: requests.map((each) => `${JSON.stringify(each)}\n`).join(''),
    until: '"id":2',
  });
  const { hooks } = JSON.parse(stdout.split('\n').find((line) => line.includes('"id":2'))).result.data[0];
  const tables = hooks.map(
    ({ key, currentHash }) => `[hooks.state."${key}"]\ntrusted_hash = "${currentHash}"\n`,
  );
  appendFileSync(join(home, '.codex/config.toml'), tables.join(''));
}
