import { makeProject } from './cli.js';
import { skillText, tempDir } from './files.js';
import { git, makeRepo } from './git.js';

export const LINES = ['one', 'two', 'three', 'four', 'five', 'six', 'seven', 'eight', 'nine'].join('\n');

/** A repository with `skills/<name>/` for each name. */
export function skillsRepo(...names) {
  const files = names.flatMap((name) => [
    [`skills/${name}/SKILL.md`, skillText(name, { body: LINES })],
    [`skills/${name}/notes.txt`, `notes on ${name}\n`],
  ]);
  return makeRepo(Object.fromEntries(files));
}

/** The options with which the library works in a project. */
export const inProject = ({ dir, home, env }, more = {}) => ({ cwd: dir, home, env, ...more });

/** Someone else's clone of a project, with a home of their own. */
export function cloneOf(project, ...flags) {
  const dir = tempDir();
  git(dir, 'clone', '-q', '--template=', ...flags, project.dir, '.');
  return makeProject({}, { dir });
}

/** `{name: status}` of a result's rows. */
export const statuses = ({ results }) =>
  Object.fromEntries(results.map(({ name, status }) => [name, status]));

/** A project's files, less what skillkeep keeps outside git. */
export function visibleFiles(project) {
  return Object.fromEntries(
    Object.entries(project.files()).filter(([path]) => !path.includes('.skillkeep-work')),
  );
}

export function replaceIn(project, path, from, to) {
  project.write({ [path]: project.read(path).replace(from, to) });
}
