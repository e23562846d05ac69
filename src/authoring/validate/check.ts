import { readFileSync, statSync } from 'node:fs';
import { basename, dirname } from 'node:path';
import { checkLimit } from '../../core/limits.js';
import { requireFile } from '../../disk/files.js';
import { SKILL_FILE } from '../../format/skill.js';
import type { ItemKind } from '../../items/kinds.js';
import { openDefinition } from './check-encoding.js';
import { checkFolder } from './check-folder.js';
import { checkConflictMarkers, checkTemplate } from './check-leftovers.js';
import { checkPlugin } from './check-plugin.js';
import type { Described } from './check-skill.js';
import { checkSkill } from './check-skill.js';
import { checkSpec } from './check-spec.js';
import { checkSubagent } from './check-subagent.js';
import { FileReport, type Finding, TOP } from './file-report.js';
import type { Subject } from './find.js';
import type { Target } from './targets.js';

export interface Examined {
  readonly subject: Subject;
  readonly name?: string;
  readonly described?: Described;
  /** The whole of its own file, if that could be read. A report may hold only the frontmatter. */
  readonly bytes?: Buffer;
  /** The subject's own comes first. */
  readonly reports: readonly [FileReport, ...FileReport[]];
  /** What has been repaired, as it stood before. */
  readonly fixed?: readonly Finding[];
}

export function findingsOf({ reports }: Examined): Finding[] {
  return reports.flatMap(({ findings }) =>
    findings.toSorted((a, b) => a.line - b.line || a.column - b.column),
  );
}

/** Runs every check that concerns one item by itself. */
export async function checkSubject(subject: Subject, target: Target): Promise<Examined> {
  const { kind, path, error } = subject;
  let report: FileReport;
  let bytes: Buffer;
  try {
    if (error) throw error;
    const stats = statSync(path);
    requireFile(path, stats);
    checkLimit('definitionBytes', stats.size, 'The file');
    bytes = readFileSync(path);
    report = openDefinition(path, bytes, target);
  } catch (fault) {
    report = new FileReport(path, '', target);
    report.addError(fault);
    return { subject, reports: [report] };
  }
  checkTemplate(report);
  checkConflictMarkers(report);
  return { ...(await CHECKERS[kind](report, subject, target)), bytes };
}

type Checker = (report: FileReport, subject: Subject, target: Target) => Promise<Examined>;

const CHECKERS: Readonly<Record<ItemKind, Checker>> = {
  async skill(report, subject, target): Promise<Examined> {
    const { path, folder } = subject;
    checkSkillFile(report, subject);
    const folderName = folder && basename(folder);
    if (target === 'spec') return { subject, name: checkSpec(report, folderName), reports: [report] };
    const described = await checkSkill(report, dirname(path), folderName);
    const others = folder ? await checkFolder(folder, described?.name, target) : [];
    return { subject, name: described?.name, described, reports: [report, ...others] };
  },
  subagent: async (report, subject) => ({ subject, name: await checkSubagent(report), reports: [report] }),
  plugin: async (report, subject) => ({
    subject,
    name: checkPlugin(report, subject.folder ?? dirname(subject.path)),
    reports: [report],
  }),
};

function checkSkillFile(report: FileReport, { path, folder, isLink }: Subject): void {
  if (folder && basename(path) !== SKILL_FILE) {
    const message = `Clients look for ${SKILL_FILE} in capitals, and miss this file.`;
    report.add('file-name-case', { at: TOP, message, hint: `Rename it to ${SKILL_FILE}.` });
  }
  if (isLink) {
    const message = `Codex skips a ${SKILL_FILE} that is a link.`;
    report.add('linked-file', {
      at: TOP,
      message,
      hint: "Put the file itself there, or link the skill's folder.",
    });
  }
}
