// Every command that has no suite of its own, at three sizes. No peer has most of them.
import { execFileSync } from 'node:child_process';
import { appendFileSync, cpSync, mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { makeRepo, type Repo } from '../manager-repos.js';
import { TOOLS, type Workplace, workplace } from '../manager-tools.js';
import { median, milliseconds, timeProcess } from '../measure.js';
import type { Bench, Suite } from '../suite.js';

const SHAPES = [
  { skills: 18, files: 410, packedBytes: 3.4e6 },
  { skills: 181, files: 420, packedBytes: 2.7e6 },
  { skills: 1810, files: 4200, packedBytes: 27e6 },
];
const ROUNDS = 3;

function commitAll(cwd: string): void {
  const commit = 'git -c gc.auto=0 -c user.name=bench -c user.email=bench@example.invalid commit -qm More';
  execFileSync('sh', ['-c', `git add -A && ${commit}`], { cwd });
}

/** The same skills as a base, as one plugin, and as an author's own. `project` has them installed. */
async function timeWholes(
  bench: Bench,
  repo: Repo,
  project: string,
  note: (work: string, ms: number) => void,
): Promise<void> {
  const time = async (place: Workplace, work: string, args: string[]): Promise<void> =>
    note(work, (await timeProcess(place.run(args))).ms);
  const write = (folder: string, path: string, json: unknown): void => {
    mkdirSync(dirname(join(folder, path)), { recursive: true });
    writeFileSync(join(folder, path), JSON.stringify(json));
  };

  commitAll(project);
  const heir = workplace(bench, TOOLS.skillkeep);
  write(heir.project, 'skillkeep.json', { extends: [pathToFileURL(project).href] });
  await time(heir, 'install, a new base', ['install']);
  await time(heir, 'check, under a base', ['check']);

  const author = workplace(bench, TOOLS.skillkeep);
  cpSync(join(repo.dir, 'skills'), join(author.project, 'skills'), { recursive: true });
  write(author.project, '.claude-plugin/plugin.json', { name: 'whole' });
  commitAll(author.project);
  const user = workplace(bench, TOOLS.skillkeep);
  const source = pathToFileURL(author.project).href;
  await time(user, 'add --plugin, cold', ['add', source, '--plugin', 'whole', '-a', 'claude-code', 'codex']);
  await time(user, 'check, with that plugin', ['check']);

  for (const name of repo.names)
    write(author.project, `skills/${name}/evals/triggers.json`, [{ query: name, should_trigger: true }]);
  await time(author, 'test --dry-run, all', ['test', '-a', 'codex', '--dry-run']);
}

export const run: Suite = async (bench) => {
  const times = new Map<string, number[][]>();
  for (const [size, shape] of SHAPES.entries()) {
    const repo = makeRepo(bench, shape);
    for (let round = 0; round < ROUNDS; round++) {
      const place = workplace(bench, TOOLS.skillkeep);
      const note = (work: string, ms: number): void => {
        times.set(work, times.get(work) ?? SHAPES.map(() => []));
        times.get(work)?.[size]?.push(ms);
      };
      const time = async (work: string, args = work.split(', ')[0]?.split(' ') ?? []): Promise<void> =>
        note(work, (await timeProcess(place.run(args))).ms);
      const timeLibrary = async (call: string): Promise<void> => {
        const script = `const manager = await import('${pathToFileURL(join(bench.libDir, 'manager.js'))}');
          const started = performance.now(); await manager.${call}; console.log(performance.now() - started);`;
        const { stdout } = await timeProcess({
          ...place.run([]),
          command: [bench.node24, '--input-type=module', '-e', script],
        });
        note(`library: ${call}`, Number(stdout));
      };

      await time('add --list, cold', ['add', repo.url, '--list']);
      await time('add --all, source cached', TOOLS.skillkeep.addAll(repo.url));
      for (const work of [
        'list, cold',
        'list, warm',
        'check',
        'install, nothing to do',
        'prompt',
        'show skill-1',
      ]) {
        await time(work);
      }
      for (const call of ['list()', 'check()', 'install()', 'update()']) await timeLibrary(call);
      appendFileSync(join(place.project, '.agents/skills/skill-1/SKILL.md'), 'An edit.\n');
      await time('diff');
      await time('patch skill-1');
      for (const name of repo.names) {
        appendFileSync(join(repo.dir, 'skills', name, 'notes.txt'), `${round}\n`);
      }
      commitAll(repo.dir);
      await time('update --dry-run, all changed');
      await time('update, all changed');
      await time('undo, of that update');
      rmSync(join(place.project, '.agents/skills'), { recursive: true });
      await time('install, all missing');
      for (const work of [
        'disable skill-2',
        'enable skill-2',
        'remove skill-2',
        'import, nothing to adopt',
        'new mine',
        'trust approve skill-3',
      ]) {
        await time(work);
      }
      await time('registry add', ['registry', 'add', 'team', repo.url]);
      for (const work of [
        'registry refresh team',
        'registry list',
        'cache',
        'cache prune',
        'completion bash',
        'explain ls --allow Bash',
      ]) {
        await time(work);
      }
      await time('usage');
      await timeWholes(bench, repo, place.project, note);
    }
  }
  for (const [work, bySize] of times) {
    bench.report({
      work: `\`${work.replace(/(, |$)/, '`$1')}`,
      ours: bySize.map((all) => milliseconds(median(all))).join(' / '),
      beside: SHAPES.map(({ skills }) => skills)
        .join(' / ')
        .concat(' skills'),
    });
  }
};
