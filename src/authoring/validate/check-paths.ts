// Paths that a skill gives in code or in plain words. Unlike a link, such a path may mean a file of the user's project.
import { existsSync, readdirSync } from 'node:fs';
import { join, posix } from 'node:path';
import { SKILL_FILE } from '../../format/skill.js';
import { type Passage, Prose } from '../../review/needs/prose.js';
import { findPathReferences, type PathReference } from '../../review/needs/references.js';
import type { FileReport } from './file-report.js';
import { findAround } from './surroundings.js';

const SKILL_FOLDER = /^(?:scripts|references?|assets|templates)$/;
const FROM_SKILL_DIR = /(?:SKILL_DIR\}?|\{baseDir\})\/$/;
const STANDS_FOR_A_NAME =
  /\b(?:foo|bar|x+|my|your|example|name|topic|file(?:name)?|script)\d*(?:[._-]|$)|\.\.\./i;
const ORDER = /\b(?:python3?|node|bash|sh|run|read|load|see|consult|follow)\b[\s:*]+(?:\S+\s+){0,2}\S*$/i;
const SAMPLE = /\b(?:examples?|e\.g|such as|for instance|if (?:it )?(?:exists|present)|optional(?:ly)?)\b/i;
const MAKES = /\b(?:creat|writ|sav|generat|add|output|mov|extract|put|touch)\w*\b|[>→]\s*\S*$/i;
const BARE_PAGE = /(?<![\w/.-])[\w-]+\.md\b/g;

/** Reports the paths in SKILL.md, from `firstLine` on, that are meant for the skill's own files and lead nowhere. */
export function checkWrittenPaths(report: FileReport, dir: string, firstLine: number): void {
  const { text } = report;
  const start = report.offsetOf(firstLine);
  const seen = new Set<string>();
  let prose: Prose | undefined;
  for (const reference of findPathReferences(text, SKILL_FILE, true)) {
    if (report.isFullOf('missing-file') || report.isFullOf('unmet-need')) break;
    const { form, path, index, isLink } = reference;
    const isOurs = (form === 'rooted' || form === 'relative') && !isLink && !text.startsWith('](', index - 2);
    if (index < start || !isOurs || seen.has(path) || !/\.\w+$/.test(path)) continue;
    if (STANDS_FOR_A_NAME.test(posix.basename(path)) || existsSync(join(dir, path))) continue;
    prose ??= new Prose(text);
    const passage = prose.passageAt(index);
    if (!isMeant(reference, text, passage, dir)) continue;
    seen.add(path);
    if (findAround(dir, path) || belongsToNamedSibling(dir, path, passage)) continue;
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
        message: `The skill has no file "${path}".`,
        hint: 'Add the file, or fix the path.',
      });
  }
  checkCase(report, dir, start);
}

function isMeant({ form, path, index }: PathReference, text: string, passage: Passage, dir: string): boolean {
  const { heading, sentence, line } = passage;
  const here = text.slice(index, index + 24);
  if (SAMPLE.test(heading) || SAMPLE.test(passage.isCode ? line : sentence) || MAKES.test(line)) return false;
  if (form === 'relative') return /^\.\.\/[\w-]+\/(?:SKILL\.md|(?:scripts|references)\/)/.test(path);
  // Such as `${OTHER_SKILL_DIR}`.
  if (/(?<!CLAUDE)_$/.test(line)) return false;
  if (FROM_SKILL_DIR.test(here.slice(0, here.indexOf('/') + 1)))
    return path.includes('/') || ORDER.test(line);
  const [folder = ''] = path.split('/');
  if (!SKILL_FOLDER.test(folder)) return false;
  if (folder.startsWith('reference')) return true;
  // Projects have such folders too, so it takes the skill's own folder, or an order outside sample code.
  return ORDER.test(line) && (existsSync(join(dir, folder)) || (folder === 'scripts' && !passage.isCode));
}

/** As in "the `tides` skill's `references/ports.md`". */
function belongsToNamedSibling(dir: string, path: string, { paragraph, sentence }: Passage): boolean {
  const words = new Set(`${paragraph} ${sentence}`.match(/[a-z][a-z\d-]+/g));
  return [...words].some((word) => existsSync(join(dir, '..', word, path)));
}

/** `FORMS.md` for `forms.md` works for an author on macOS, and fails on Linux. */
function checkCase(report: FileReport, dir: string, start: number): void {
  const mentions = [...report.text.slice(start).matchAll(BARE_PAGE)].filter(([name]) => name !== SKILL_FILE);
  const names = mentions.length > 0 ? readdirSync(dir) : [];
  const reported = new Set<string>();
  for (const { 0: written, index } of mentions) {
    const meant = names.find((name) => name.toLowerCase() === written.toLowerCase());
    const isLink = report.text.startsWith('](', start + index - 2);
    if (!meant || meant === SKILL_FILE || names.includes(written) || isLink || reported.has(written))
      continue;
    reported.add(written);
    report.add('missing-file', {
      at: report.spanAt(start + index, written.length),
      message: `The skill has "${meant}", and no file "${written}".`,
      hint: 'Spell it as the file is spelt.',
    });
  }
}
