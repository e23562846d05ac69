import { pathToFileURL } from 'node:url';
import { expect, test } from 'vitest';
import { add, diff, install, list, remove, update } from '../../src/manager.js';
import { makeProject } from '../support/cli.js';
import { skillText } from '../support/files.js';
import { commit, makeRepo } from '../support/git.js';
import { harbour, json } from '../support/plugin.js';
import { inProject, skillsRepo } from '../support/team.js';

const READ = { tools: ['Read'] };

function projectWith(settings) {
  const project = makeProject({ 'skillkeep.json': json(settings) });
  const set = (more) => project.write({ 'skillkeep.json': json({ ...settings, ...more }) });
  return { ...project, set, url: pathToFileURL(project.dir).href, options: inProject(project) };
}

async function extending(base, settings = {}) {
  commit(base.dir);
  const project = projectWith({ extends: [base.url], ...settings });
  await install({ ...project.options, accept: [base.url] });
  commit(project.dir);
  return project;
}

const baseRow = ({ results }) => results.find(({ kind }) => kind === 'base');
const loosened = (result) =>
  baseRow(result)
    .widened.map(({ item }) => item)
    .join('\n');

test('a base needs consent to drop or disable hooks, and not to drop a plain skill', async () => {
  const base = projectWith({});
  await add(skillsRepo('pdf').url, { ...base.options, all: true });
  await add(makeRepo(harbour()).url, { ...base.options, plugins: ['tide'], accept: ['tide'] });
  const project = await extending(base);
  await remove(['pdf'], base.options);
  commit(base.dir);
  expect(baseRow(await update(project.options)).status).toBe('updated');

  base.set({ disabled: ['plugin:tide'] });
  commit(base.dir);
  expect(loosened(await update(project.options))).toMatch(/tide is disabled, and with it .*start\.sh/);
  base.set({});
  await remove(['tide'], base.options);
  commit(base.dir);
  expect(baseRow(await update(project.options)).status).toBe('needs-review');
  expect(project.exists('.agents/plugins/tide')).toBe(true);
  await update({ ...project.options, accept: [base.url] });
  const reviewed = await diff({ ...project.options, base: 'HEAD' });
  expect([project.exists('.agents/plugins/tide'), reviewed.needsConsent]).toEqual([false, true]);
  expect(loosened(reviewed)).toMatch(/tide is dropped, and with it .*start\.sh/);
});

test("a base's rename waits while the project's restrict has only the old name", async () => {
  const [source, base] = [skillsRepo('pdf'), projectWith({})];
  await add(source.url, { ...base.options, all: true });
  const project = await extending(base, { restrict: { pdf: READ } });
  await remove(['pdf'], base.options);
  await add(source.url, { ...base.options, skills: ['pdf'], as: 'paper' });
  commit(base.dir);
  expect(loosened(await update(project.options))).toContain('names pdf, and would not hold for paper');
  project.set({ restrict: { paper: READ } });
  expect(baseRow(await update(project.options)).status).toBe('updated');
});

test("neither --as nor --follow takes a skill out from under a base's rules", async () => {
  const source = skillsRepo('pdf', 'lint');
  const base = projectWith({ restrict: { pdf: READ }, policy: { ask: ['Skill(pdf)'] } });
  const project = await extending(base);
  await add(source.url, { ...project.options, skills: ['pdf'] });
  const policy = { ask: ['Skill(paper)', 'Skill(lint)'] };
  const addAs = () => add(source.url, { ...project.options, skills: ['pdf'], as: 'paper' });
  const follow = async () =>
    (await update({ ...project.options, names: ['pdf'], follow: 'lint' })).results[0];
  for (const [key, settings] of [
    ['policy.ask', {}],
    ['restrict', { policy, restrict: { paper: { tools: 'Bash' }, lint: { tools: 'Bash' } } }],
  ]) {
    project.set(settings);
    const lost = { code: 'restriction-lost', message: expect.stringContaining(`"${key}" of the base`) };
    await expect(addAs()).rejects.toMatchObject(lost);
    expect((await follow()).error).toMatchObject(lost);
  }
  project.set({ policy, restrict: { paper: READ, lint: READ } });
  await addAs();
  expect([(await follow()).status, project.exists('.agents/skills/paper')]).toEqual(['updated', true]);
});

test('hints do not send a project to a step that it cannot take', async () => {
  const base = projectWith({ restrict: { absent: READ } });
  await add(skillsRepo('pdf').url, { ...base.options, all: true });
  commit(base.dir);
  const project = projectWith({ extends: [base.url] });
  project.write({ '.agents/skills/pdf/SKILL.md': skillText('pdf') });
  expect(baseRow(await install(project.options)).error.hint).toContain('move yours away');
  await install({ ...project.options, force: true });
  const { diagnostics } = await list(project.options);
  expect(diagnostics.find(({ code }) => code === 'unknown-restrict').hint).toContain('Only the base');
});
