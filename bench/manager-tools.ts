import { execFileSync } from 'node:child_process';
import { existsSync, mkdirSync, readdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { emptyEnvironment, type Run, scratch } from './measure.js';
import type { Bench } from './suite.js';

/** How one skill manager is told to do each job; absent where it cannot. */
export interface Tool {
  readonly program: (bench: Bench) => string;
  readonly skillsDir: string;
  readonly addOne?: (url: string, name: string) => string[];
  readonly addAll: (url: string) => string[];
  readonly restore?: string[];
  readonly update?: string[];
  readonly list?: string[];
  readonly prepare?: (project: string, home: string) => void;
}

const peer =
  (path: string) =>
  (bench: Bench): string =>
    join(bench.peersDir, 'node_modules', path);
/** It refuses plain HTTP, so it is given https, which its git then turns back. */
const asDotagentsSource = (url: string): string => `git:${url.replace('http:', 'https:')}`;
const CLIENTS = ['-a', 'claude-code', 'codex', '-y'];

export const TOOLS = {
  skillkeep: {
    program: (bench) => bench.cli,
    skillsDir: '.agents/skills',
    addOne: (url, name) => ['add', url, '-s', name, ...CLIENTS],
    addAll: (url) => ['add', url, '-s', '*', ...CLIENTS],
    restore: ['install'],
    update: ['update'],
    list: ['list'],
  },
  floor: {
    program: () => join(import.meta.dirname, 'least-manager.cjs'),
    skillsDir: '.agents/skills',
    addOne: (url, name) => ['add', url, name],
    addAll: (url) => ['add', url],
    restore: ['restore'],
    update: ['update'],
  },
  skills: {
    program: peer('skills/bin/cli.mjs'),
    skillsDir: '.agents/skills',
    addOne: (url, name) => ['add', url, '-s', name, ...CLIENTS],
    addAll: (url) => ['add', url, '-s', '*', ...CLIENTS],
    restore: ['experimental_install'],
    update: ['update', '-p', '-y'],
    list: ['list'],
  },
  openskills: {
    program: peer('openskills/dist/cli.js'),
    skillsDir: '.claude/skills',
    addAll: (url) => ['install', url.replace(/(\.git)?$/, '.git'), '-y'],
    list: ['list'],
  },
  dotagents: {
    program: peer('@sentry/dotagents/dist/cli/index.js'),
    skillsDir: '.agents/skills',
    addOne: (url, name) => ['add', asDotagentsSource(url), name],
    addAll: (url) => ['add', asDotagentsSource(url), '--all'],
    restore: ['install'],
    list: ['list'],
    prepare(project, home) {
      writeFileSync(join(project, 'agents.toml'), 'version = 1\nagents = ["claude", "codex"]\n');
      writeFileSync(join(home, '.gitconfig'), '[url "http://127.0.0.1"]\ninsteadOf = https://127.0.0.1\n');
      mkdirSync(join(home, '.dotagents'));
      writeFileSync(
        join(home, '.dotagents/update-check.json'),
        JSON.stringify({ lastCheck: Date.now(), latestVersion: '1.19.0' }),
      );
    },
  },
} satisfies Record<string, Tool>;

export interface Workplace {
  readonly project: string;
  /** A run that must leave `installed` skills on disk. */
  run(args: readonly string[], installed?: number): Run;
}

/** A new project with a new home, so with a cold cache. */
export function workplace(bench: Bench, tool: Tool): Workplace {
  const [project, home] = [scratch(bench), scratch(bench)];
  execFileSync('git', ['init', '-q', '--template='], { cwd: project });
  tool.prepare?.(project, home);
  const folder = join(project, tool.skillsDir);
  return {
    project,
    run: (args, installed) => ({
      command: [bench.node24, tool.program(bench), ...args],
      cwd: project,
      env: emptyEnvironment(bench.node24, home),
      verify() {
        if (installed === undefined) return;
        const found = readdirSync(folder).filter((name) => existsSync(join(folder, name, 'SKILL.md'))).length;
        if (found !== installed) throw new Error(`${args.join(' ')} left ${found} skills, not ${installed}.`);
      },
    }),
  };
}
