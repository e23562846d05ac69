import { execFileSync } from 'node:child_process';
import { cpSync, mkdirSync, readdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import {
  bareNode,
  emptyEnvironment,
  median,
  milliseconds,
  type Run,
  race,
  scratch,
  timeProcess,
} from '../measure.js';
import type { Bench, Suite } from '../suite.js';

export const run: Suite = async (bench) => {
  await convert(bench);
  await reading(bench);
  await hook(bench);
};

function markdownBelow(folder: string): string[] {
  return readdirSync(folder, { recursive: true, encoding: 'utf8' })
    .filter((path) => path.endsWith('.md'))
    .sort()
    .map((path) => join(folder, path));
}

function expecting(pattern: RegExp): (stdout: string) => void {
  return (stdout) => {
    if (!pattern.test(stdout)) throw new Error(`Expected ${pattern}, got: ${stdout}`);
  };
}

async function againstBareNode(bench: Bench, work: string, most: number, ours: Run): Promise<void> {
  const times = await race(bench.runs * 3, { ours: () => ours, floor: () => bareNode(bench) });
  const ratio = times.ours / times.floor;
  const beside = `\`node -e 0\` ${milliseconds(times.floor)}; ${ratio.toFixed(2)}×`;
  bench.report({
    work,
    ours: milliseconds(times.ours),
    beside,
    target: `at most ${most}×`,
    met: ratio <= most,
  });
}

async function convert(bench: Bench): Promise<void> {
  const files = markdownBelow(join(bench.corpusDir, 'agents')).sort(
    (a, b) => statSync(a).size - statSync(b).size,
  );
  const env = emptyEnvironment(bench.node24, scratch(bench));
  await againstBareNode(bench, '`convert`, the median subagent', 2, {
    command: [bench.node24, bench.cli, 'convert', files[files.length >> 1] ?? '', '--to', 'opencode'],
    cwd: bench.dir,
    env,
    verify: expecting(/mode: subagent/),
  });
}

/** Each in a process of its own, over the same number of files, so that neither gains from the other's warm-up. */
async function reading(bench: Bench): Promise<void> {
  const subagents = markdownBelow(join(bench.corpusDir, 'agents'));
  const skills = markdownBelow(join(bench.corpusDir, 'skills'));
  const sample = subagents.map((_, index) => skills[Math.floor((index * skills.length) / subagents.length)]);
  const script = `import { readFileSync } from 'node:fs';
    const parse = (await import(${JSON.stringify(join(bench.libDir, 'index.js'))}))[process.argv[1]];
    const paths = JSON.parse(readFileSync(0, 'utf8'));
    const started = performance.now();
    for (const path of paths) parse(readFileSync(path, 'utf8'), { path });
    console.log((performance.now() - started) / paths.length);`;
  const times = { parseSubagent: [] as number[], parseSkill: [] as number[] };
  for (let round = 0; round < bench.runs; round++) {
    for (const [parser, paths] of [
      ['parseSubagent', subagents],
      ['parseSkill', sample],
    ] as const) {
      const command = [bench.node24, '--input-type=module', '-e', script, parser];
      const { stdout } = await timeProcess({ ...bareNode(bench), command, input: JSON.stringify(paths) });
      times[parser].push(Number(stdout));
    }
  }
  const [ours, skill] = [median(times.parseSubagent), median(times.parseSkill)];
  bench.report({
    work: `Read a subagent, of ${subagents.length}`,
    ours: milliseconds(ours),
    beside: `a skill ${milliseconds(skill)}; ${(ours / skill).toFixed(2)}×`,
    target: 'at most 2×',
    met: ours / skill <= 2,
  });
}

async function hook(bench: Bench): Promise<void> {
  const [cwd, home] = [scratch(bench), scratch(bench)];
  const env = emptyEnvironment(bench.node24, home);
  const write = (path: string, text: string): void => {
    mkdirSync(dirname(join(cwd, path)), { recursive: true });
    writeFileSync(join(cwd, path), text);
  };
  for (const [index, path] of markdownBelow(join(bench.corpusDir, 'skills')).slice(0, 998).entries()) {
    cpSync(path, join(cwd, `.agents/skills/skill-${index}/SKILL.md`));
  }
  write('.agents/skills/sql/SKILL.md', '---\nname: sql\ndescription: Queries.\npaths: db/**\n---\n');
  write(
    '.agents/skills/audit/SKILL.md',
    '---\nname: audit\ndescription: Audits.\ntools: Read, Write(reports/**), Bash(git log:*)\n---\n',
  );
  write(
    '.agents/plugins/kit/skills/look/SKILL.md',
    '---\nname: look\ndescription: Looks.\n---\n!`git log`\n',
  );
  write('.claude/commands/note.md', 'Take a note.');
  write('.claude/agents/scout.md', '---\nname: scout\ndescription: Scouts.\n---\nScout.');
  execFileSync('ln', ['-s', '../.agents/skills', join(cwd, '.claude/skills')]);
  execFileSync(bench.node24, [bench.cli, 'enforce', '-a', 'claude-code', 'codex'], { cwd, env });

  const event = (settings: string, hook_event_name: string, fields: object, reply = /^$/): Run => ({
    command: [
      '/bin/sh',
      '-c',
      JSON.parse(readFileSync(join(home, settings), 'utf8')).hooks[hook_event_name][0].hooks[0].command,
    ],
    cwd,
    env,
    input: JSON.stringify({ hook_event_name, session_id: 'bench', cwd, ...fields }),
    verify: expecting(reply),
  });
  const [claude, codex] = ['.claude/settings.json', '.codex/hooks.json'];
  const shell = (command: string): object => ({ tool_name: 'Bash', tool_input: { command } });
  const time = (work: string, ours: Run): Promise<void> =>
    againstBareNode(bench, `Hook, 1,000 skills: ${work}`, 1.6, ours);

  await time("the user's message", event(claude, 'UserPromptSubmit', { prompt: 'Audit this.' }));
  await time('a call, no skill loaded', event(claude, 'PreToolUse', shell('git log')));
  await time(
    'loading a skill again',
    event(claude, 'PostToolUse', { tool_name: 'Skill', tool_input: { skill: 'audit' } }),
  );
  await time(
    'a denied write',
    event(claude, 'PreToolUse', { tool_name: 'Write', tool_input: { file_path: 'a' } }, /"deny"/),
  );
  write('skillkeep.json', '{"policy": {"deny": ["Read(.env)", "Bash(git push:*)"]}}');
  await time(
    'a shell line, under a skill and a policy',
    event(claude, 'PreToolUse', shell('git log -3 > reports/a')),
  );
  const load = (skill: string): object => ({
    session_id: 'loads',
    tool_name: 'Skill',
    tool_input: { skill },
  });
  await time("loading a plugin's skill that runs a command", event(claude, 'PreToolUse', load('kit:look')));
  await time('loading a command file', event(claude, 'PreToolUse', load('note')));
  await time('loading a skill that has no file', event(claude, 'PreToolUse', load('simplify')));
  const start = { session_id: 'loads', tool_name: 'Agent', tool_input: { subagent_type: 'scout' } };
  await time('starting a subagent', event(claude, 'PreToolUse', start));
  await time(
    "the user's message in Codex, which checks every skill",
    event(codex, 'UserPromptSubmit', { prompt: '$audit this.' }),
  );
  await time(
    'a shell line in Codex, with `paths` to check',
    event(codex, 'PreToolUse', shell('cat src/a.ts | head')),
  );
  await time(
    'Codex reading a SKILL.md again',
    event(codex, 'PreToolUse', shell('cat .agents/skills/audit/SKILL.md')),
  );
  write(
    '.agents/skills/ship/SKILL.md',
    '---\nname: ship\ndescription: Ships.\nallowed-tools: Bash(make:*)\n---\n',
  );
  execFileSync(bench.node24, [bench.cli, 'trust', 'approve', 'ship'], { cwd, env });
  await timeProcess(event(claude, 'UserPromptSubmit', { prompt: '/ship' }));
  await time("a trusted skill's call, approved", event(claude, 'PreToolUse', shell('make'), /"allow"/));
}
