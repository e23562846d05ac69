import { spawn } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import { join, relative } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { CLI, makeProject, waysToRun } from '../support/cli.js';
import { tempDir } from '../support/files.js';

const NODE = process.env.SKILLKEEP_WINDOWS_NODE;
const LAUNCHER = join(import.meta.dirname, 'launcher.cjs');

/** Wine 8's server sometimes dies of a segmentation fault when many processes run at once. */
export const SERVER_CRASHED = "Wine's server has crashed.";
const IS_ROOT = process.getuid() === 0;

/** Wine's server, in namespaces of its own, so that every Windows process ends with it. */
async function startServer(env) {
  const flags = [...(IS_ROOT ? [] : ['-r']), '--net', '--pid', '--mount-proc', '--kill-child'];
  const script = 'wineserver --persistent >/dev/null && echo ready && wineserver --wait';
  const child = spawn('unshare', [...flags, 'sh', '-c', script], {
    env,
    stdio: ['ignore', 'pipe', 'ignore'],
  });
  const ended = once(child, 'exit');
  const isReady = await Promise.race([once(child.stdout, 'data').then(() => true), ended.then(() => false)]);
  if (!isReady) throw new Error("Wine's server did not start. Is Wine installed?");
  return { pid: child.pid, ended, stop: () => child.kill('SIGKILL') && ended };
}

/** A new Windows, with a drive C: of its own and no network. */
export async function startWine() {
  if (!NODE || !fs.existsSync(NODE)) throw new Error('Set SKILLKEEP_WINDOWS_NODE to the path of a node.exe.');
  const prefix = tempDir();
  const drive = join(prefix, 'drive_c');
  const env = {
    PATH: process.env.PATH,
    HOME: tempDir(),
    LANG: 'C.UTF-8',
    WINEPREFIX: prefix,
    WINEDEBUG: '-all',
    // Otherwise a new prefix offers to download .NET and a browser engine.
    WINEDLLOVERRIDES: 'mscoree,mshtml=',
  };

  // The server saves the registry as it ends, and one that is started after a crash needs that.
  const setUp = 'wineboot --init && wine winecfg -v win10 && wineserver --wait';
  await once(spawn('unshare', [IS_ROOT ? '-n' : '-rn', 'sh', '-c', setUp], { env, stdio: 'ignore' }), 'exit');
  let server = await startServer(env);

  /** A path as Windows spells it. Z: is the whole of Linux. */
  const spell = (path) =>
    (path.startsWith(drive) ? `C:/${relative(drive, path)}` : `Z:${path}`).replaceAll('/', '\\');
  const newFolder = (name) => fs.mkdtempSync(join(drive, name));

  /** Has the launcher run a job under Wine, and gives its results. */
  async function launch(job) {
    const file = join(tempDir(), 'job.json');
    fs.writeFileSync(file, JSON.stringify(job));
    const user = IS_ROOT ? [] : ['--user', '--preserve-credentials'];
    const pids = `--pid=/proc/${server.pid}/ns/pid_for_children`;
    const args = [
      '--target',
      `${server.pid}`,
      ...user,
      '--net',
      '--mount',
      pids,
      'wine',
      NODE,
      spell(LAUNCHER),
      spell(file),
    ];
    const [code] = await once(spawn('nsenter', args, { env, stdio: 'ignore' }), 'exit');
    // Only the results prove that the launcher ran to its end, whatever its exit code.
    const { platform, results } = JSON.parse(fs.readFileSync(file, 'utf8') || '{}');
    if (platform === 'win32') return results;
    // A crash ends the launcher a moment before the server's own end is seen.
    const hasCrashed = await Promise.race([server.ended.then(() => true), sleep(10_000, false)]);
    if (!hasCrashed) throw new Error(`The launcher exited ${code}. Is ${NODE} Node for Windows?`);
    server = await startServer(env);
    throw new Error(SERVER_CRASHED);
  }

  /** What `makeProject` gives, but on C: and with the CLI under Windows Node. */
  function makeWindowsProject(files = {}) {
    const project = makeProject(files, { dir: newFolder("Zoë's project "), home: newFolder('home ') });
    const home = spell(project.home);
    const env = { USERPROFILE: home, APPDATA: `${home}\\Roaming`, LOCALAPPDATA: `${home}\\Local` };
    /** `job` may have the launcher's `input` and `hold`. */
    function runAtOnce(commands, job = {}) {
      const all = commands.map((args) => [spell(CLI), ...args]);
      return launch({ commands: all, cwd: spell(project.dir), env, ...job });
    }
    const runWith = async (job, ...args) => (await runAtOnce([args], job))[0];
    return { ...project, ...waysToRun(runWith), runAtOnce };
  }

  return { spell, newFolder, makeProject: makeWindowsProject, stop: () => server.stop() };
}
