// The script through which other clients run a plugin's hooks and servers as Claude Code would. It is written into
// the project, and needs only Node, so it works for a teammate who does not have skillkeep.
import { sha256 } from '../disk/tree.js';

const HEADER = /^\/\/ Written by skillkeep, which keeps it current while this checksum holds: (\w+)\n/;

export function launcherSource(data: object, ending: string): string {
  const body = `${IMPORTS}\nconst PLUGIN = ${JSON.stringify(data, null, 2)};\n${RUNTIME}${ending}`;
  return `// Written by skillkeep, which keeps it current while this checksum holds: ${checksum(body)}\n${body}`;
}

/** True for an unedited launcher, whichever version of skillkeep or of the plugin it is from. */
export function isIntactLauncher(text: string): boolean {
  const [header = '', sum] = HEADER.exec(text) ?? [];
  return sum === checksum(text.slice(header.length));
}

function checksum(body: string): string {
  return sha256(body).slice(0, 16);
}

const IMPORTS = `import { spawn } from 'node:child_process';
import { existsSync, mkdirSync, readFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { dirname, join, resolve, sep } from 'node:path';
import { exit } from 'node:process';
import { fileURLToPath } from 'node:url';
`;

const RUNTIME = String.raw`
const here = dirname(fileURLToPath(import.meta.url));
const root = resolve(here, PLUGIN.root);
const absence = 'The plugin ' + PLUGIN.name + ' is not installed. Run "skillkeep install".';

function variables(cwd) {
  const data = join(process.env.SKILLKEEP_HOME || join(homedir(), '.skillkeep'), 'plugin-data', PLUGIN.name);
  if (JSON.stringify(PLUGIN).includes('PLUGIN_DATA')) mkdirSync(data, { recursive: true });
  const project = PLUGIN.project ? resolve(here, PLUGIN.project) : cwd;
  return { CLAUDE_PLUGIN_ROOT: root, PLUGIN_ROOT: root, CLAUDE_PLUGIN_DATA: data, PLUGIN_DATA: data, CLAUDE_PROJECT_DIR: project };
}

function expand(value, env) {
  const fill = (whole, name, fallback) => (fallback === undefined ? (env[name] ?? whole) : env[name] || fallback);
  return JSON.parse(JSON.stringify(value), (_, each) => (typeof each === 'string' ? each.replace(/\$\{(\w+)(?::-([^}]*))?\}/g, fill) : each));
}

function serverSettings(key, cwd) {
  const own = variables(cwd);
  const { args = [], env, ...settings } = expand(PLUGIN.servers[key], { ...process.env, ...own });
  return { ...settings, args, env: { ...own, ...env }, cwd: resolve(cwd, settings.cwd ?? '.') };
}

function matches(matcher, name) {
  if (!matcher || matcher === '*' || name === undefined) return true;
  if (/^[\w|, ]+$/.test(matcher)) return matcher.split(/[|, ]+/).includes(name);
  try {
    return new RegExp(matcher).test(name);
  } catch {
    return false;
  }
}

// The event as Claude Code would send it to this hook: none if the matcher says no, and one for each file of a patch.
function asClaudeEvents({ event, matcher }, sent) {
  const base = { ...sent, hook_event_name: event };
  if (sent.tool_name === undefined) return matches(matcher, sent.source ?? sent.reason ?? sent.trigger) ? [base] : [];
  const names = PLUGIN.tools[sent.tool_name] ?? [sent.tool_name.replace(/^mcp_([^_]+)_/, 'mcp__$1__')];
  const tool_name = names.find((name) => matches(matcher, name));
  if (!tool_name) return [];
  const snake = ([key, value]) => [key.replace(/[A-Z]/g, (letter) => '_' + letter.toLowerCase()), value];
  const given = sent.tool_input ?? {};
  const input = PLUGIN.tools[sent.tool_name] ? Object.fromEntries(Object.entries(given).map(snake)) : given;
  const inputs = sent.tool_name === 'apply_patch' ? patchedFiles(input.command ?? input.patch_text ?? '') : [input];
  const placed = (each) => (typeof each.file_path === 'string' ? { ...each, file_path: resolve(sent.cwd ?? '.', each.file_path) } : each);
  return inputs.map((each) => ({ ...base, tool_name, tool_input: placed(each) }));
}

function patchedFiles(patch) {
  return patch.split(/^\s*\*\*\* (?:(?:Add|Update|Delete) File|Move to):/m).slice(1).map((part) => {
    const [path, ...lines] = part.split(/\r?\n/);
    const side = (sign) => lines.filter((line) => line[0] === sign).map((line) => line.slice(1)).join('\n');
    return { file_path: path.trim(), content: side('+'), old_string: side('-'), new_string: side('+') };
  });
}

function runHook(hook, event) {
  const cwd = event.cwd ?? process.cwd();
  const env = { ...process.env, ...variables(cwd) };
  const child = hook.args
    ? spawn(expand(hook.command, env), expand(hook.args, env), { cwd, env })
    : spawn(hook.command, { cwd, env, shell: process.platform === 'win32' ? 'bash' : true });
  const output = { stdout: '', stderr: '' };
  for (const name of Object.keys(output)) child[name].setEncoding('utf8').on('data', (text) => (output[name] += text));
  child.stdin.on('error', () => {}).end(JSON.stringify(event));
  return new Promise((done) => {
    const end = (reply) => (clearTimeout(timer), child.stdout.destroy(), child.stderr.destroy(), done(reply));
    const timer = setTimeout(() => (child.kill(), end({ message: 'A hook of ' + PLUGIN.name + ' timed out.' })), hook.timeout * 1000);
    child.on('error', (error) => end({ message: error.message }));
    child.on('close', (code) => end(readReply(hook, code, output)));
  });
}

// An "allow" is dropped, so a plugin grants nothing here. These clients cannot ask, so "ask" refuses.
function readReply(hook, code, { stdout, stderr }) {
  const refusal = (reason) => (hook.async ? {} : { refusal: reason || 'A hook of ' + PLUGIN.name + ' refused this.' });
  if (code !== 0) return code === 2 ? refusal(stderr.trim()) : { message: stderr.trim() };
  let reply;
  try {
    reply = Object(JSON.parse(stdout));
  } catch {
    return /^(SessionStart|UserPromptSubmit)$/.test(hook.event) ? { context: stdout.trim() } : {};
  }
  const { permissionDecision, permissionDecisionReason, additionalContext } = reply.hookSpecificOutput ?? {};
  if (reply.decision === 'block') return refusal(reply.reason);
  if (permissionDecision === 'deny' || permissionDecision === 'ask') return refusal(permissionDecisionReason ?? reply.systemMessage);
  if (reply.continue === false && hook.event !== 'Stop') return refusal(reply.stopReason);
  return { context: additionalContext, message: reply.systemMessage };
}

async function runHooks(name, sent) {
  if (!existsSync(root)) return { message: absence };
  const hooks = PLUGIN.hooks.filter(({ event }) => event === name);
  const replies = await Promise.all(hooks.flatMap((hook) => asClaudeEvents(hook, sent).map((event) => runHook(hook, event))));
  const all = (key) => [...new Set(replies.map((reply) => reply[key]).filter(Boolean))].join('\n') || undefined;
  return { refusal: all('refusal'), context: all('context'), message: all('message') };
}
`;

/** The ending of a launcher that is started as `hook <event>` or `server <name>`. */
export const COMMAND_LINE = String.raw`
const [job, name] = process.argv.slice(2);
if (job === 'hook') {
  const sent = JSON.parse(readFileSync(0, 'utf8'));
  const { refusal, context, message } = await runHooks(name, sent);
  const added = context && { hookSpecificOutput: { hookEventName: sent.hook_event_name, additionalContext: context } };
  console.log(JSON.stringify(refusal ? { decision: 'block', reason: refusal } : { systemMessage: message, ...added }));
} else {
  if (!existsSync(root)) throw new Error(absence);
  const { command, args, env, cwd } = serverSettings(name, process.cwd());
  // On Windows these are batch files, which only a shell starts.
  const isBatch = process.platform === 'win32' && /^(npx|npm|pnpm|yarn)$|\.(cmd|bat)$/i.test(command);
  const [program, ...words] = isBatch ? ['cmd', '/d', '/c', command, ...args] : [command, ...args];
  const child = spawn(program, words, { cwd, env: { ...process.env, ...env }, stdio: 'inherit' });
  for (const signal of ['SIGINT', 'SIGTERM']) process.on(signal, () => child.kill(signal));
  child.on('exit', (code) => exit(code ?? 1));
}
`;
