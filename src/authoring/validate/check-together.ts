import { basename, dirname, sep } from 'node:path';
import { groupBy } from '../../core/lists.js';
import { isInside } from '../../core/paths.js';
import { portableRelative } from '../../disk/paths.js';
import { SKILL_FILE } from '../../format/skill.js';
import { findDeclaredReferences } from '../../review/needs/references.js';
import { findLookalikes } from '../../search/lookalikes.js';
import type { Examined } from './check.js';
import { valueOn } from './check-frontmatter.js';
import { TOP } from './file-report.js';
import { CLIENT_SKILL_FOLDERS, clientFolderOf, type NearbyFiles } from './nearby-files.js';

export function checkTogether(checked: readonly Examined[], around: NearbyFiles): void {
  excuseFragments(checked);
  excuseIndex(checked, around);
  checkNames(checked, around);
  checkLookalikes(checked, around);
  checkDeclaredNeeds(checked, around);
}

function folderOf({ subject }: Examined): string {
  return dirname(subject.path);
}

/** Where no SKILL.md of a folder has frontmatter, and no client looks, they are parts that a build puts together. */
function excuseFragments(checked: readonly Examined[]): void {
  // The folder that the user named is taken at its word.
  const skills = checked.filter(
    ({ subject }) => subject.kind === 'skill' && subject.found?.path.includes('/'),
  );
  for (const [shelf, onShelf] of groupBy(skills, (each) => dirname(folderOf(each)))) {
    const isPlain = ({ reports: [report] }: Examined): boolean => report.has('missing-frontmatter');
    if (
      onShelf.length < 2 ||
      !onShelf.every(isPlain) ||
      basename(shelf) === 'skills' ||
      clientFolderOf(shelf)
    )
      continue;
    for (const each of onShelf)
      takeForPage(
        each,
        `No ${SKILL_FILE} in ${basename(shelf)} has frontmatter, so they are not taken for skills.`,
      );
  }
}

/** A repository of skills may list them in a SKILL.md at its root. */
function excuseIndex(checked: readonly Examined[], around: NearbyFiles): void {
  const skills = checked.filter(({ subject }) => subject.kind === 'skill' && subject.found);
  for (const each of skills.filter(({ reports: [report] }) => report.has('missing-frontmatter'))) {
    const folder = folderOf(each);
    if (around.findRepository(folder) !== folder || clientFolderOf(folder)) continue;
    if (skills.some((other) => other.described && isInside(folder, folderOf(other))))
      takeForPage(each, 'It has no frontmatter and lies above other skills, so it is taken for their index.');
  }
}

function takeForPage({ reports }: Examined, message: string): void {
  for (const report of reports) report.keep(() => false);
  reports[0].add('missing-frontmatter', {
    at: TOP,
    message,
    hint: 'If it is a skill, give it a "name" and a "description" between two lines of "---".',
    severity: 'info',
  });
}

/** Two plugins, or the builds for two clients, may share a name. Two skills in one `skills` folder may not. */
function checkNames(checked: readonly Examined[], around: NearbyFiles): void {
  const skills = checked.filter(
    ({ name, subject }) =>
      name && subject.kind === 'skill' && subject.folder && subject.found?.insideSkill === undefined,
  );
  const repeats = new Map<Examined, Examined>();
  for (const namesakes of groupBy(skills, ({ name }) => name).values()) {
    if (namesakes.length < 2) continue;
    const byDepth = namesakes.toSorted(
      (a, b) => folderOf(a).split(sep).length - folderOf(b).split(sep).length,
    );
    for (const [first, ...others] of groupBy(byDepth, (each) => around.findGroup(folderOf(each))).values())
      for (const other of others) if (first) repeats.set(other, first);
  }
  for (const [shelf, onShelf] of groupBy(skills, (each) => dirname(folderOf(each)))) {
    const pairs = onShelf.flatMap((each) => {
      const first = repeats.get(each);
      return first ? { each, first } : [];
    });
    // A subfolder made of repeats is another edition, which users install in place of the first.
    const fromElsewhere = pairs.filter(({ first }) => dirname(folderOf(first)) !== shelf);
    const isEdition = fromElsewhere.length > Math.max(1, onShelf.length / 2) && !clientFolderOf(shelf);
    for (const { each, first } of pairs)
      if (!isEdition || dirname(folderOf(first)) === shelf)
        reportNamesake(each, portableRelative(folderOf(each), folderOf(first)));
  }
}

function reportNamesake({ name, reports: [report] }: Examined, otherFolder: string): void {
  report.add('duplicate-name', {
    at: valueOn(report, report.spanAt(Math.max(report.text.search(/^name:/m), 0)).line),
    message: `The skill in ${otherFolder} is also named "${name}", so a client loads only one.`,
    hint: 'Rename or remove one of the two.',
  });
}

/** A model can tell apart descriptions that differ in a word, and skills that are installed apart rarely meet. */
function checkLookalikes(checked: readonly Examined[], around: NearbyFiles): void {
  const skills = checked.flatMap((each) => (each.described ? { ...each.described, each } : []));
  if (skills.length < 2) return;
  for (const [{ each, description, descriptionLine }, other] of findLookalikes(skills)) {
    const [report] = each.reports;
    const isTwin =
      !/deprecated/i.test(description) &&
      !each.frontmatter?.['disable-model-invocation'] &&
      description.trim() === other.description.trim() &&
      around.findGroup(folderOf(each)) === around.findGroup(folderOf(other.each));
    report.add('lookalike-description', {
      at: valueOn(report, descriptionLine),
      message: `Search cannot tell this description from that of "${other.name}".`,
      hint: 'Say what only this skill does, and when to pick it over the other.',
      severity: isTwin ? undefined : 'info',
    });
  }
}

/** A skill that the frontmatter requires must be in the run, or lie nearby. Another plugin's is not looked for. */
function checkDeclaredNeeds(checked: readonly Examined[], around: NearbyFiles): void {
  const names = new Set(checked.flatMap(({ name, subject }) => [name, subject.found?.label]));
  for (const {
    subject: { kind, path },
    frontmatter,
    reports: [report],
  } of checked) {
    for (const need of frontmatter ? findDeclaredReferences(kind, frontmatter, report.text) : []) {
      if (need.kind !== 'skill' || need.plugin || names.has(need.name)) continue;
      const isIn = (folder: string): boolean =>
        around.hasAbove(dirname(path), `${folder}/${need.name}/${SKILL_FILE}`);
      if (['.', 'skills', ...CLIENT_SKILL_FOLDERS].some(isIn)) continue;
      report.add('unmet-need', {
        at: report.spanOf(
          need.name,
          report.spanAt(Math.max(report.text.search(/^\s*[\w-]*skills:/im), 0)).line,
        ),
        message: `It needs the skill "${need.name}", which is not here.`,
        hint: 'Fix the name, add that skill, or write it as plugin:name if it comes from elsewhere.',
      });
    }
  }
}
