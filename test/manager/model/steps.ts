// All that a teammate may do next.
import fs from 'node:fs';
import { join } from 'node:path';
import * as manager from '../../../src/manager.js';
import { git } from '../../support/git.js';
import { followHints } from './hints.js';
import { expectTrulyOk, losingNothing } from './oracle.js';
import { actorIn, changeUpstream, insertLine, placesOf } from './world.js';

const typed = ({ kind, name }) => `${kind}:${name}`;
const selection = ({ kind, name }) => ({ [`${kind}s`]: [name] });
const takeNew = async (paths) => paths.filter((path) => path.startsWith('new-'));

/** A refusal is an answer like any other. A crash is not. */
const refusal = (error) => {
  if (!(error instanceof manager.SkillkeepError)) throw error;
  return { error };
};

const command =
  (call, more = {}) =>
  async ({ world, actor, item, log }) => {
    const options = { ...actor.options, ...more };
    const run = () => call(options, item, world).catch(refusal);
    const { error, results = [] } = await losingNothing(actor, more.force || more.isUndo, run);
    log(`  ${error?.message ?? results.map(({ name, status }) => `${name} ${status}`).join(', ')}`);
    const checked = await manager.check(actor.options).catch(refusal);
    const ok = checked.results?.filter(({ status }) => status === 'ok') ?? [];
    for (const row of ok) expectTrulyOk(actor, row);
    return { commands: 1, okRows: ok.length };
  };

const add = (options, item, { upstream, copy }) =>
  manager.add(upstream.url, { ...options, ...selection(item), copy });
const update = (options) => manager.update(options);
const install = (options) => manager.install(options);
const remove = (options, item) => manager.remove([typed(item)], options);
const patch = (options, item) => manager.patch(typed(item), options);

/** Writes into the item, on whichever side of `disabled` it is. */
const writing =
  (write) =>
  ({ world, actor, item, line }) => {
    const { live, disabled } = placesOf(actor, item);
    const isSkill = item.kind !== 'subagent';
    const path = [live, disabled].find((each) => fs.existsSync(isSkill ? join(each, 'SKILL.md') : each));
    if (path) write({ world, line, folder: isSkill && path, file: isSkill ? join(path, 'SKILL.md') : path });
  };
const newFile = (prefix, nameOf) =>
  writing(({ world, folder }) => {
    const marker = world.marker(prefix);
    if (folder) fs.appendFileSync(join(folder, nameOf(marker)), `${marker}\n`);
  });

function tryGit(dir, ...args) {
  try {
    git(dir, ...args);
    return true;
  } catch {
    return false;
  }
}

function commitAll({ dir }, ...flags) {
  if (flags.length === 0) git(dir, 'add', '-A');
  git(dir, 'commit', '-q', '--allow-empty', '-m', 'work', ...flags);
}

async function pull({ actor, log }) {
  const project = actorIn(actor, false);
  commitAll(project);
  if (tryGit(actor.dir, 'pull', '-q', '--no-rebase', '--no-edit')) return {};
  const unmerged = git(actor.dir, 'diff', '--name-only', '--diff-filter=U');
  log(`  conflicts: ${unmerged.split('\n').join(' ')}`);
  if (!unmerged) return {};
  const hints = await followHints(project, log);
  commitAll(project);
  return { hints, conflicts: 1 };
}

/** Each step with its weight. */
export const STEPS = {
  add: [5, command(add)],
  'add --force': [1, command(add, { force: true })],
  update: [4, command(update)],
  'update --merge': [2, command(update, { merge: true })],
  'update --force': [1, command(update, { force: true })],
  install: [4, command(install)],
  'install --merge': [1, command(install, { merge: true })],
  'install --force': [1, command(install, { force: true })],
  patch: [4, command(patch)],
  'patch, taking new files': [2, command(patch, { choose: takeNew })],
  remove: [1, command(remove)],
  'remove --force': [1, command(remove, { force: true })],
  disable: [2, command((options, item) => manager.disable([typed(item)], options))],
  enable: [2, command((options, item) => manager.enable([typed(item)], options))],
  undo: [2, command(manager.undo, { isUndo: true })],
  'cache prune --all': [1, command(manager.pruneCache, { all: true })],
  edit: [7, writing(({ world, file, line }) => insertLine(file, line, world.marker('edit')))],
  'new file': [2, newFile('new', (marker) => `${marker}.md`)],
  '.env': [2, newFile('secret', () => '.env')],
  'ignored file': [1, newFile('secret', () => 'config.local')],
  'upstream commits': [4, ({ world, item, line }) => void changeUpstream(world, item, line, false)],
  'upstream force-pushes': [1, ({ world, item, line }) => void changeUpstream(world, item, line, true)],
  'git commit -a, push': [
    1,
    ({ actor }) => {
      commitAll(actor, '-a');
      tryGit(actor.dir, 'push', '-q');
    },
  ],
  'git pull': [3, pull],
  'git pull, push': [
    5,
    async (step) => {
      const counts = await pull(step);
      tryGit(step.actor.dir, 'push', '-q');
      return counts;
    },
  ],
  'git stash': [1, ({ actor }) => void tryGit(actor.dir, 'stash', '-q')],
  'git revert': [1, ({ actor }) => void tryGit(actor.dir, 'checkout', '-q', 'HEAD~', '--', '.')],
  'follow the hints': [1, async ({ actor, log }) => ({ hints: await followHints(actor, log) })],
};
