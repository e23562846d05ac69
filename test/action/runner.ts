// Runs a job of the workflows in docs/ci.md, and the steps of action.yml within it, as GitHub's runner would.
import fs from 'node:fs';
import { join, resolve } from 'node:path';
import { pathToFileURL } from 'node:url';
import { parse } from 'yaml';
import { runProgram } from '../support/cli.js';
import { ROOT, read, readBlocks } from '../support/docs.js';
import { tempDir, writeFiles } from '../support/files.js';
import { git } from '../support/git.js';
import { REPOSITORY, TOKEN } from './github.js';

export const ACTION = parse(read('action.yml'));
export const WORKFLOWS = readBlocks('docs/ci.md')
  .filter(({ language }) => language === 'yaml')
  .map(({ text }) => text);
const JOBS = Object.assign({}, ...WORKFLOWS.map((text) => parse(text).jobs));

/** The expressions that action.yml uses: values of a context, compared with text, and joined by `&&`. */
function evaluate(expression, context) {
  const terms = expression.split('&&').map((term) => {
    const [, path, operator, text] = /^([\w.-]+)(?: ([=!]=) '(.*)')?$/.exec(term.trim());
    const value = path.split('.').reduce((object, key) => object?.[key], context) ?? '';
    return operator ? (value === text) === (operator === '==') : value;
  });
  return terms.reduce((all, term) => all && term);
}

const expand = (text, context) =>
  String(text).replace(/\$\{\{(.*?)\}\}/g, (_, inner) => evaluate(inner, context));
const expandAll = (values, context) =>
  Object.fromEntries(Object.entries(values ?? {}).map(([key, text]) => [key, expand(text, context)]));

/** The workflow commands that the runner would act on: `::` at a line's start, or `##[` anywhere in it. */
function commandsIn(log) {
  let resume = '';
  return log.split(/[\r\n]+/).filter((line) => {
    const wasStopped = resume !== '';
    if (wasStopped && line === `::${resume}::`) resume = '';
    else resume ||= /^::stop-commands::(.+)/.exec(line)?.[1] ?? '';
    return !wasStopped && resume === '' && /^\s*::|##\[/.test(line);
  });
}

/** `ref` is what the event is about, in the repository that `hub` serves. The job's permissions become the token's. */
export async function runJob(hub, name, options = {}) {
  const {
    event = 'push',
    ref = 'refs/heads/trunk',
    actionPath = ROOT,
    cacheStore = tempDir(),
    isFork,
  } = options;
  const job = JOBS[name];
  const [checkout, use] = job.steps;
  hub.permissions = Object.fromEntries(
    Object.entries(job.permissions).map(([scope, level]) => [scope, isFork ? 'read' : level]),
  );
  const [workspace, temp] = [tempDir(), tempDir()];
  const depth = options.depth ?? checkout.with['fetch-depth'] ?? 1;
  git(workspace, 'init', '-q', '--template=');
  git(workspace, 'fetch', '-q', `--depth=${depth}`, pathToFileURL(hub.dir).href, ref);
  const branch = /^refs\/heads\/(.*)/.exec(ref)?.[1];
  git(workspace, 'checkout', '-q', ...(branch ? ['-B', branch] : ['--detach']), 'FETCH_HEAD');
  options.prepare?.(workspace);

  const head = { sha: git(hub.dir, 'rev-parse', branch ? ref : `${ref}^2`) };
  writeFiles(temp, {
    event: JSON.stringify(branch ? {} : { pull_request: { number: 7, head } }),
    path: '',
    summary: '',
  });
  const env = {
    PATH: process.env.PATH,
    HOME: tempDir(),
    GIT_CONFIG_NOSYSTEM: '1',
    GITHUB_API_URL: hub.url,
    GITHUB_REPOSITORY: REPOSITORY,
    GITHUB_EVENT_NAME: event,
    GITHUB_EVENT_PATH: join(temp, 'event'),
    GITHUB_SHA: git(hub.dir, 'rev-parse', ref),
    GITHUB_WORKSPACE: workspace,
    GITHUB_PATH: join(temp, 'path'),
    GITHUB_STEP_SUMMARY: join(temp, 'summary'),
    GITHUB_OUTPUT: join(temp, 'output'),
    RUNNER_OS: 'Linux',
    RUNNER_TEMP: temp,
    ...options.env,
  };
  const context = { github: { token: TOKEN, action_path: actionPath }, runner: { temp }, steps: {} };
  const defaults = Object.entries(ACTION.inputs).map(([key, input]) => [key, input.default]);
  context.inputs = expandAll({ ...Object.fromEntries(defaults), ...use.with, ...options.inputs }, context);

  const actions = {
    'actions/cache/restore': ({ path, key }) => {
      if (!fs.existsSync(join(cacheStore, key))) return {};
      fs.cpSync(join(cacheStore, key), path, { recursive: true });
      return { 'cache-hit': 'true' };
    },
    'actions/cache/save': ({ path, key }) => fs.cpSync(path, join(cacheStore, key), { recursive: true }),
  };
  const readText = (name) => fs.readFileSync(join(temp, name), 'utf8');
  let [log, code] = ['', 0];
  for (const step of ACTION.runs.steps) {
    if (code !== 0 || (step.if && !evaluate(step.if, context))) continue;
    if (step.uses) {
      context.steps[step.id] = { outputs: actions[step.uses.split('@')[0]](expandAll(step.with, context)) };
      continue;
    }
    writeFiles(temp, { script: expand(step.run, context), output: '' });
    const result = await runProgram(
      'bash',
      ['--noprofile', '--norc', '-eo', 'pipefail', join(temp, 'script')],
      {
        cwd: resolve(workspace, expand(step['working-directory'] ?? '.', context)),
        env: {
          ...env,
          PATH: readText('path').replaceAll('\n', ':') + env.PATH,
          ...expandAll(step.env, context),
        },
      },
    );
    log += result.stdout + result.stderr;
    code = result.code;
    context.steps[step.id] = {
      outputs: Object.fromEntries(
        readText('output')
          .split('\n')
          .map((line) => line.split('=')),
      ),
    };
  }
  const outputs = Object.fromEntries(
    Object.entries(ACTION.outputs).map(([key, { value }]) => [key, expand(value, context)]),
  );
  return { code, log, commands: commandsIn(log), summary: readText('summary'), outputs, workspace };
}
