import { basename, dirname, join } from 'node:path';
import { groupBy } from '../../core/lists.js';
import { foldersUpward, portableRelative } from '../../disk/paths.js';
import { fileOf } from '../../disk/tree.js';
import { SKILL_FILE } from '../../format/skill.js';
import { readDefinition } from '../../items/definition.js';
import { findDeclaredReferences } from '../../review/needs/references.js';
import { findLookalikes } from '../../search/lookalikes.js';
import type { Examined } from './check.js';
import { valueOn } from './check-frontmatter.js';
import { findAround, findPluginAround } from './surroundings.js';

export function checkTogether(checked: readonly Examined[]): void {
  checkNames(checked);
  checkLookalikes(checked);
  checkDeclaredNeeds(checked);
}

/** Two plugins, or the builds for two clients, may share a name. Two skills in one `skills` folder may not. */
function checkNames(checked: readonly Examined[]): void {
  const skills = checked.filter(
    ({ name, subject }) =>
      name && subject.kind === 'skill' && subject.folder && subject.found?.insideSkill === undefined,
  );
  const folderOf = ({ subject }: Examined): string => dirname(subject.path);
  for (const namesakes of groupBy(skills, ({ name }) => name).values()) {
    if (namesakes.length < 2) continue;
    for (const [first, ...others] of groupBy(namesakes, (each) => findGroup(folderOf(each))).values()) {
      if (first)
        for (const other of others) reportNamesake(other, portableRelative(folderOf(other), folderOf(first)));
    }
  }
}

function reportNamesake({ name, reports: [report] }: Examined, otherFolder: string): void {
  report.add('duplicate-name', {
    at: valueOn(report, report.spanAt(Math.max(report.text.search(/^name:/m), 0)).line),
    message: `The skill in ${otherFolder} is also named "${name}", so a client loads only one.`,
    hint: 'Rename or remove one of the two.',
  });
}

/** The folder whose skills are installed together. */
function findGroup(dir: string): string | undefined {
  const plugin = findPluginAround(dir);
  return [...foldersUpward(dir)].find((folder) => folder === plugin || basename(folder) === 'skills');
}

function checkLookalikes(checked: readonly Examined[]): void {
  const skills = checked.flatMap(({ described, reports: [report] }) =>
    described ? { ...described, report } : [],
  );
  if (skills.length < 2) return;
  for (const [{ report, descriptionLine }, { name }] of findLookalikes(skills)) {
    report.add('lookalike-description', {
      at: valueOn(report, descriptionLine),
      message: `Search cannot tell this description from that of "${name}".`,
      hint: 'Say what only this skill does, and when to pick it over the other.',
    });
  }
}

/** A skill that the frontmatter requires must be in the run, or lie nearby. Another plugin's is not looked for. */
function checkDeclaredNeeds(checked: readonly Examined[]): void {
  const names = new Set(checked.flatMap(({ name, subject }) => [name, subject.found?.label]));
  for (const {
    subject: { kind, path },
    name,
    bytes,
    reports: [report],
  } of checked) {
    if (!name || !bytes || kind === 'plugin' || !/^\s*[\w-]*skills:/im.test(report.text)) continue;
    const { definition } = readDefinition(kind, [fileOf(basename(path), bytes)], name, path);
    for (const need of findDeclaredReferences(kind, definition?.frontmatter ?? {}, report.text)) {
      if (need.kind !== 'skill' || need.plugin || names.has(need.name)) continue;
      const routes = ['', 'skills', '.agents/skills', '.claude/skills'].map((folder) =>
        join(folder, need.name, SKILL_FILE),
      );
      if (routes.some((route) => findAround(path, route))) continue;
      report.add('unmet-need', {
        at: report.spanAt(need.index, need.name.length),
        message: `It needs the skill "${need.name}", which is not here.`,
        hint: 'Fix the name, add that skill, or write it as plugin:name if it comes from elsewhere.',
      });
    }
  }
}
