// Paths that a skill gives in code or in plain words. Unlike a link, such a path may mean a file of the user's project.

import { dirname, posix } from 'node:path';
import { SKILL_FILE } from '../../format/skill.js';
import type { Passage } from '../../review/needs/prose.js';
import { findPathReferences, type PathReference } from '../../review/needs/references.js';
import {
  isHypothetical,
  isMadeByModel,
  isUnderSampleHeading,
  suggestPlace,
  teachesSkills,
} from './dead-paths.js';
import type { FileReport } from './file-report.js';
import type { NearbyFiles } from './nearby-files.js';

const SKILL_FOLDER = /^(?:scripts|references?|assets|templates)$/;
const FROM_SKILL_DIR = /(?:SKILL_DIR\}?|\{baseDir\})\/$/;
const STANDS_FOR_A_NAME =
  /\b(?:foo|bar|x+|my|your|example|name|topic|file(?:name)?|script)\d*(?:[._-]|$)|\.\.\./i;
const ORDER =
  /(?<![\w.-])(?:python3?|node|bash|sh|run|read|load|see|consult|follow)\b[\s:*]+(?:\S+\s+){0,2}\S*$/i;
const STARTS_WITH_INTERPRETER = /^[\s$]*(?:python3?|node|bash|sh) +(?:\.\/)?$/;
const NAMES_A_PROJECT = /\b(?:clone|repo|repository|project|install|cd)\b/i;
const POINTER = /\b(?:see|read|load|consult|follow\w*|refer\w*|per|in|from|use)\b/i;
/** Among more, only those that the sentence names are looked at. */
const MOST_SIBLINGS = 40;
const COPIES_SCRIPTS = /\b(?:[Cc]opy|cp)\b[^\n]{0,80}\b(?:scripts\b[^\n]{0,60}\bproject|scripts\/\S*$)/m;
/** Each takes a search of the whole text. */
const MOST_EXCUSES = 200;
const MAKES = /\b(?:creat|writ|sav|generat|add|output|mov|extract|put|touch)\w*\b|[>→]\s*\S*$/i;
/** It starts at the ending and looks back, since that is far rarer than a word. */
const BARE_PAGE = /\.md\b(?<=(?<![\w/.-])([\w-]{1,100}\.md))/g;

/** Reports the paths in SKILL.md, from `firstLine` on, that are meant for the skill's own files and lead nowhere. */
export function checkWrittenPaths(
  report: FileReport,
  dir: string,
  firstLine: number,
  around: NearbyFiles,
): void {
  const { text } = report;
  const start = report.offsetOf(firstLine);
  // A skill that copies its files into the project then names them as they lie there.
  let copies: boolean | undefined;
  const isCopiedOut = (path: string): boolean => {
    copies ??= COPIES_SCRIPTS.test(text);
    const namesake = around.findNamesake(dir, posix.basename(path)) ?? '';
    return (copies && path.startsWith('scripts/')) || /^(?:assets|templates?)\/.*\//.test(namesake);
  };
  const seen = new Set<string>();
  for (const reference of findPathReferences(text, SKILL_FILE, true)) {
    if (
      report.isFullOf('missing-file') ||
      report.isFullOf('missing-file', 'info') ||
      report.isFullOf('unmet-need')
    )
      break;
    const { form, path, index, isLink } = reference;
    // Such a path is found a second time, without the variable.
    if (/^\w*SKILL_DIR\//.test(path)) continue;
    const isOurs =
      (form === 'rooted' || form === 'relative') &&
      !isLink &&
      !/\]\((?:\.\/)?$/.test(text.slice(Math.max(0, index - 4), index));
    if (index < start || !isOurs || seen.has(path) || !/\.\w+$/.test(path)) continue;
    // The words of a link are checked by its target.
    if (/^[^\s\]]*\]\(/.test(text.slice(index, index + 400))) continue;
    if (STANDS_FOR_A_NAME.test(posix.basename(path)) || around.has(dir, path)) continue;
    const passage = report.passageAt(index);
    if (!isMeant(reference, text, passage, (folder) => around.has(dir, folder))) continue;
    seen.add(path);
    const isExcused = (): boolean =>
      belongsToAnother(dir, path, text, passage, around) ||
      (!/reference.*\.md$/.test(path) && isMadeByModel(text, path));
    if (around.hasAbove(dir, path) || (seen.size <= MOST_EXCUSES && isExcused())) continue;
    const at = report.spanAt(Math.max(text.indexOf(path, index), index), path.length);
    if (form === 'relative')
      report.add('unmet-need', {
        at,
        message: `There is no "${path}".`,
        hint: 'Fix the path, or add what it names.',
      });
    else
      report.add('missing-file', {
        at,
        message: `The skill has no file "${path}".${suggestPlace(around, dir, path)}`,
        hint: 'Add the file, or fix the path.',
        severity:
          teachesSkills(dir) ||
          isCopiedOut(path) ||
          mayBeProjectScript(report, reference, around.has(dir, 'scripts'))
            ? 'info'
            : undefined,
      });
  }
  checkCase(report, [...around.list(dir).keys()], start);
}

function isMeant(
  { form, path, index }: PathReference,
  text: string,
  passage: Passage,
  hasFolder: (name: string) => boolean,
): boolean {
  const { line } = passage;
  const here = text.slice(index, index + 24);
  const isArgument = /\s--?[\w-]+[ =]\S*$/.test(line);
  // In a drawing of a tree, a path starts at the folder above it.
  const isInTree = /[│|] .*[├└]── $/.test(line);
  if (isUnderSampleHeading(passage) || isHypothetical(passage) || MAKES.test(line) || isArgument || isInTree)
    return false;
  if (form === 'relative') return /^\.\.\/[\w-]+\/(?:SKILL\.md|(?:scripts|references)\/)/.test(path);
  // Such as `${OTHER_SKILL_DIR}`.
  if (/(?<!CLAUDE)_$/.test(line)) return false;
  if (FROM_SKILL_DIR.test(here.slice(0, here.indexOf('/') + 1)))
    return path.includes('/') || ORDER.test(line);
  const [folder = ''] = path.split('/');
  if (!SKILL_FOLDER.test(folder)) return false;
  const isPointedAt = /[`[]$/.test(line) || POINTER.test(passage.before) || /^\W*$/.test(line);
  if (folder === 'references') return isPointedAt;
  if (folder === 'reference') return isPointedAt && (hasFolder(folder) || hasFolder('references'));
  // Projects have such folders too, so it takes the skill's own folder, or a plain order to run a script.
  const isRun = folder === 'scripts' && (!passage.isCode || STARTS_WITH_INTERPRETER.test(line));
  return ORDER.test(line) && (hasFolder(folder) || isRun);
}

/** In a skill that has no `scripts` of its own, a block such as `python scripts/train.py` may be about another project. */
function mayBeProjectScript(
  report: FileReport,
  { path, index }: PathReference,
  hasScripts: boolean,
): boolean {
  const { text } = report;
  const isInBlock =
    path.startsWith('scripts/') && text.startsWith(path, index) && report.passageAt(index).isCode;
  return isInBlock && !hasScripts && NAMES_A_PROJECT.test(text);
}

/** As in "the `tides` skill's `references/ports.md`", or where a sibling that the text names has the file. */
function belongsToAnother(
  dir: string,
  path: string,
  text: string,
  { before, sentence }: Passage,
  around: NearbyFiles,
): boolean {
  if (/^`? (?:in|of|from) the \S+ skill\b/.test(sentence.slice(before.length + path.length))) return true;
  if (
    /(?:\bits|\btheir|(?<!this skill)['’]s)\s+(?:`[^`]*`(?:,| and| or) +)*\W*$/i.test(before) &&
    !/\b(?:this|the) skill\b/i.test(before)
  )
    return true;
  const siblings = around.list(dirname(dir));
  const names =
    siblings.size > MOST_SIBLINGS ? (before.match(/[a-z][a-z\d-]+/g) ?? []) : [...siblings.keys()];
  return names.some(
    (name) => siblings.has(name) && around.has(dirname(dir), `${name}/${path}`) && text.includes(name),
  );
}

/** `FORMS.md` for `forms.md` works for an author on macOS, and fails on Linux. */
function checkCase(report: FileReport, names: readonly string[], start: number): void {
  const pages = names.filter((name) => name !== SKILL_FILE && /\.md$/i.test(name));
  const byFolded = new Map(pages.map((name) => [name.toLowerCase(), name]));
  const reported = new Set<string>();
  for (const { 1: written = '', index: end } of pages.length > 0
    ? report.text.slice(start).matchAll(BARE_PAGE)
    : []) {
    const index = end + '.md'.length - written.length;
    const meant = byFolded.get(written.toLowerCase());
    const isLink = report.text.startsWith('](', start + index - 2);
    if (!meant || pages.includes(written) || isLink || reported.has(written)) continue;
    reported.add(written);
    report.add('missing-file', {
      at: report.spanAt(start + index, written.length),
      message: `The skill has "${meant}", and no file "${written}".`,
      hint: 'Spell it as the file is spelt.',
    });
  }
}
