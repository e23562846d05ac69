// Two teammates, the repository that they share, and the source of their skills.
import fs from 'node:fs';
import { join } from 'node:path';
import { makeProject } from '../../support/cli.js';
import { skillText, tempDir } from '../../support/files.js';
import { commit, git, makeRepo } from '../../support/git.js';
import { subagentText } from '../../support/subagents.js';
import { LINES } from '../../support/team.js';

export const ITEMS = [
  { kind: 'skill', name: 'a', source: 'skills/a/SKILL.md' },
  { kind: 'skill', name: 'b', source: 'skills/b/SKILL.md' },
  { kind: 'subagent', name: 'scout', source: 'agents/scout.md' },
  { kind: 'plugin', name: 'kit', source: 'kit/SKILL.md' },
];

export function makeWorld({ isIgnored, copy }) {
  const upstream = makeRepo({
    'skills/a/SKILL.md': skillText('a', { body: LINES }),
    'skills/a/notes.txt': `${LINES}\n`,
    'skills/b/SKILL.md': skillText('b', { body: LINES }),
    'agents/scout.md': subagentText('scout', 'tools: Read', LINES),
    // With its one skill at the root, a plugin is edited just as a skill is.
    'kit/SKILL.md': skillText('kit-skill', { body: LINES }),
    'kit/.claude-plugin/plugin.json': '{"name": "kit"}',
  });
  const ignored = isIgnored ? '.agents/skills/\n.agents/agents/\n.agents/plugins/\n.claude/\n' : '';
  const first = makeRepo({
    '.gitignore': `.env\n*.local\n${ignored}`,
    'skillkeep.json': '{\n  "clients": ["claude-code"]\n}\n',
  });
  const origin = tempDir();
  git(origin, 'clone', '-q', '--bare', '--template=', first.dir, '.');
  const teammates = [0, 1].map(() => {
    const dir = tempDir();
    git(dir, 'clone', '-q', '--template=', origin, '.');
    return makeProject({}, { dir });
  });
  let count = 0;
  return {
    upstream,
    teammates,
    copy,
    /** Text that is nowhere else, so that it can be looked for later. */
    marker: (prefix) => `${prefix}-${++count}-end`,
    remove() {
      const folders = [upstream.dir, first.dir, origin, ...teammates.flatMap(({ dir, home }) => [dir, home])];
      for (const folder of folders) fs.rmSync(folder, { recursive: true });
    },
  };
}

/** A teammate in the project's scope or their own. */
export const actorIn = (teammate, global) => ({
  ...teammate,
  global,
  root: global ? teammate.home : teammate.dir,
  options: { cwd: teammate.dir, home: teammate.home, env: teammate.env, global },
  lockfilePath: global ? join(teammate.home, '.skillkeep/skillkeep.lock') : teammate.path('skillkeep.lock'),
  settingsPath: global ? join(teammate.home, '.skillkeep/skillkeep.json') : teammate.path('skillkeep.json'),
});

/** Where an item is while it is enabled, where it is while disabled, and where Claude Code reads it. */
export function placesOf({ root }, { kind, name }) {
  const paths = {
    skill: [`.agents/skills/${name}`, `.agents/disabled/${name}`, `.claude/skills/${name}`],
    subagent: [`.agents/agents/${name}.md`, `.agents/disabled/${name}.md`, `.claude/agents/${name}.md`],
    plugin: [`.agents/plugins/${name}`, `.agents/disabled-plugins/${name}`, `.claude/skills/${name}--plugin`],
  }[kind];
  const [live, disabled, client] = paths.map((path) => join(root, path));
  return { live, disabled, client };
}

/** Adds a line to the body of a file, which always has `LINES`. */
export function insertLine(path, line, text) {
  const lines = fs.readFileSync(path, 'utf8').split('\n');
  lines.splice(lines.length - 1 - line, 0, text);
  fs.writeFileSync(path, lines.join('\n'));
}

export function changeUpstream(world, item, line, isRewritten) {
  const { dir } = world.upstream;
  insertLine(join(dir, item.source), line, world.marker('upstream'));
  if (!isRewritten) return commit(dir);
  git(dir, 'commit', '-q', '-a', '--amend', '-m', 'rewritten');
  git(dir, 'reflog', 'expire', '--expire=now', '--all');
  git(dir, 'gc', '-q', '--prune=now');
}
