import { loadCatalog } from '../../catalog/catalog.js';
import { SkillkeepError } from '../../core/errors.js';
import { shellWord } from '../../core/shell-word.js';
import { resolveRealPath } from '../../disk/paths.js';
import { readEffectiveSettings } from '../../project/effective-settings.js';
import { findPlaces } from '../../project/places.js';
import { createPolicy } from '../../project/policy.js';
import { restrictionOf } from '../../session/restrictions.js';
import { sessionPolicy } from '../../session/session-policy.js';
import { canonicalName } from '../../session/skill-names.js';
import { visibleSkills } from '../../session/visible-skills.js';
import { readWorkspaceSettings } from '../../tools/options.js';
import { describeAppeared, Sandbox } from '../../tools/sandbox/sandbox.js';
import { type DefineCommand, usageError, withExamples } from '../command.js';
import { tell } from '../output.js';
import { untilSignalled } from '../signals.js';
import { paint, printable } from '../terminal.js';

interface Options {
  readonly allowHost?: string[];
  readonly allowRead?: string[];
  readonly env?: string[];
}

const collect = (value: string, earlier: string[] = []): string[] => [...earlier, value];

export const define: DefineCommand = (command) => {
  withExamples(
    command,
    "run pdf -- python3 '${CLAUDE_SKILL_DIR}/scripts/fill.py' form.pdf",
    'run deploy --allow-host example.com --env TOKEN -- ./deploy.sh',
  )
    .usage('<skill> [options] -- <command...>')
    .argument('<skill>', 'its files can be read, and its restrictions hold')
    .argument('<command...>', "a program and its arguments; ${CLAUDE_SKILL_DIR} is the skill's folder")
    .option('--allow-host <host>', 'let it reach this host (repeatable)', collect)
    .option('--allow-read <path>', 'let it read this file or folder (repeatable)', collect)
    .option('--env <name>', 'pass it this variable (repeatable)', collect)
    .action(run);
};

async function run(
  name: string,
  words: string[],
  { allowHost, allowRead, env = [] }: Options,
): Promise<void> {
  if (env.some((each) => each.includes('='))) {
    throw usageError('--env takes a name, and no value.', 'Write NAME=value skillkeep run … --env NAME.');
  }
  const places = findPlaces();
  const rules = readEffectiveSettings(places).policy;
  const catalog = await loadCatalog();
  const skill = await catalog.load(canonicalName(catalog, name));
  const dir = skill.dir && resolveRealPath(skill.dir);
  const variables = {
    ...(dir && { CLAUDE_SKILL_DIR: dir }),
    ...(skill.plugin && { CLAUDE_PLUGIN_ROOT: resolveRealPath(skill.plugin.dir) }),
  };
  const settings = readWorkspaceSettings({
    cwd: rules.cwd,
    allowHosts: allowHost,
    allowRead,
    env: { ...Object.fromEntries(env.map((each) => [each, process.env[each]])), ...variables },
  });
  const command = words
    .map((word) =>
      shellWord(
        word.replace(
          /\$\{(CLAUDE_SKILL_DIR|CLAUDE_PLUGIN_ROOT)\}/g,
          (whole, key: keyof typeof variables) => variables[key] ?? whole,
        ),
      ),
    )
    .join(' ');

  const hostPolicy = createPolicy({ ...rules, uncovered: 'allow' });
  const policy = sessionPolicy(hostPolicy, catalog, []);
  const visible = visibleSkills(catalog, undefined, hostPolicy);
  const active = [restrictionOf({ ...skill, dir })];
  const call = { tool: 'Bash', input: { command }, cwd: places.cwd };
  // Whoever typed the command has approved it, so only a denial stops it.
  for (const each of [{ tool: 'skill', input: { name: skill.name } }, call]) {
    const { verdict, reason } = await policy.decide(each, active);
    if (verdict === 'deny') throw new SkillkeepError('denied', reason, 'Nothing was run.');
  }

  await untilSignalled(async (signal) => {
    process.exitCode = await new Sandbox(settings, { launcher: 'cli', owner: skill.name }).run({
      command,
      cwd: places.cwd,
      catalog,
      skills: { visible: visible.skills, loaded: [skill], withheld: visible.withheld() },
      rules: await policy.fileRules(call, active),
      signal,
      onAppeared: (paths) =>
        tell(`${paint('yellow', 'warning:', 'stderr')} ${printable(describeAppeared(paths))}`),
    });
  });
}
