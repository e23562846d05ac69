import { basename, dirname, resolve } from 'node:path';
import { unescape as percentDecode } from 'node:querystring';
import { isInside } from '../../core/paths.js';
import { portableRelative } from '../../disk/paths.js';
import { isSkillFileName } from '../../format/skill.js';
import { isReliedOn } from '../../review/needs/passing.js';
import {
  isHypothetical,
  isMadeByModel,
  isUnderSampleHeading,
  suggestPlace,
  teachesSkills,
} from './dead-paths.js';
import type { FileReport, Span } from './file-report.js';
import { MOST_FINDINGS_OF_A_CODE } from './file-report.js';
import type { NearbyFiles } from './nearby-files.js';

/** More than the links there are: it also matches in code. It only decides whether to load the real parser. */
const MAY_BE_LINK = /\](?:\(\s*|:[ \t]+)(?:<([^<>\n]*)|([^\s()]+))/g;
const SKILL_DIR = /^(\$\{CLAUDE_SKILL_DIR\}|\{baseDir\})\//;
/** Addresses, anchors, a site's own paths, and what stands for a path in a template. */
const NOT_A_FILE = /^([a-z][a-z\d+.-]+:|www\.|[#/])|[{}<>$*[\]]|\.\.\.|…|^[^./]*$|\bpath\/to\b/i;
/** As in `specs/FEATURE-ID.md`. */
const NAMED_BY_PLACEHOLDER = /[-_](?:ID|NAME|SLUG|NNN+|XXX+)\.\w+$/;
/** Pages for people, such as a catalogue's card or a record of a decision, and pages of samples. */
const SIDE_PAGE =
  /(?:^|\/)(?:(?:(?:[\w-]*-)?readme|contributing|[\w-]*-card\.)[^/]*$|adrs?\/)|example|sample/i;
/** What the user's project has, or gets: a hidden folder, a dated note, a page for contributors, a file of settings. */
const OF_A_PROJECT =
  /(?:^|\/)\.\w|\d{4}-?\d\d-?\d\d|(?:^|\/)(?:README|CONTRIBUTING|LICENSE|CHANGELOG|SECURITY)\b|^\.\.\/[./]*[\w.-]+\.(?!md$)\w+$/;
/** A page with more dead links than this was copied from a larger site, and its author knows. */
const MOST_SLIPS = 3;

interface BadLink {
  /** As written, and as a path. */
  readonly text: string;
  readonly path: string;
  /** `outside` exists, but is not installed with the skill. */
  readonly fault: 'missing' | 'outside';
  readonly at: Span;
}

/** Checks the links of a Markdown file in the skill at `dir`, from `firstLine` on. */
export async function checkLinks(
  report: FileReport,
  dir: string,
  firstLine: number,
  around: NearbyFiles,
): Promise<void> {
  const links = await findBadLinks(report, dir, firstLine, around);
  if (links.length === 0) return;
  const isDefinition = isSkillFileName(basename(report.path));
  const isSidePage = !isDefinition && SIDE_PAGE.test(portableRelative(dir, report.path));
  const isCopied = !isDefinition && links.length > MOST_SLIPS;
  for (const { text, path, fault, at } of links) {
    if (report.isFullOf(fault === 'missing' ? 'missing-file' : 'link-outside-skill')) continue;
    const passage = report.passageAt(report.offsetOf(at.line) + (at.column ?? 1) - 1);
    if (fault === 'outside') {
      report.add('link-outside-skill', {
        at,
        message: `"${text}" is outside the skill, so it is not installed with it.`,
        hint: 'Move the file in, or link to a URL.',
        severity: isSidePage || !isReliedOn(path, passage) ? 'info' : undefined,
      });
      continue;
    }
    const elsewhere = suggestPlace(around, dir, path);
    const isOwnFolder = /^(?:\.\/)?(?:references?|scripts|examples)\//.test(path);
    const isDoubtful =
      isCopied ||
      /^[^"]*"[^"]*$/.test(passage.line) ||
      !/\.\w+$/.test(path) ||
      OF_A_PROJECT.test(path) ||
      isHypothetical(passage) ||
      (!isOwnFolder && (isUnderSampleHeading(passage) || isMadeByModel(report.text, path)));
    report.add('missing-file', {
      at,
      message: `${path.startsWith('../') ? 'There is no' : 'The skill has no file'} "${text}".${elsewhere}`,
      hint: 'Add the file, or fix the link.',
      severity:
        isSidePage || (isDoubtful && !elsewhere) || (teachesSkills(dir) && !(elsewhere && isDefinition))
          ? 'info'
          : undefined,
    });
  }
}

async function findBadLinks(
  report: FileReport,
  dir: string,
  firstLine: number,
  around: NearbyFiles,
): Promise<BadLink[]> {
  const markdown = report.text.slice(report.offsetOf(firstLine));
  const pathOf = (target: string): string =>
    percentDecode(target.replace(SKILL_DIR, '').replace(/[#?].*/s, ''));
  const faultOf = (path: string): BadLink['fault'] | undefined => {
    if (NOT_A_FILE.test(path) || NAMED_BY_PLACEHOLDER.test(path)) return undefined;
    if (path.startsWith('~/')) return 'outside';
    // Authors write paths from the file or from the skill's folder, and models follow both.
    const places = [dirname(report.path), dir].flatMap((base) =>
      around.has(base, path) ? resolve(base, path) : [],
    );
    if (places.length === 0) return 'missing';
    return places.some((place) => isInside(dir, place) || around.isInstalledWith(dir, place))
      ? undefined
      : 'outside';
  };
  const suspects = [...markdown.matchAll(MAY_BE_LINK)].filter(([, angled, plain]) =>
    faultOf(pathOf(angled ?? plain ?? '')),
  );
  if (suspects.length === 0) return [];
  const { linksIn } = await import('./markdown.js');
  const links = new Map<string, BadLink>();
  for (const { offset, text } of linksIn(markdown)) {
    const path = pathOf(text);
    const fault = links.has(path) ? undefined : faultOf(path);
    if (!fault) continue;
    const opened = report.spanOf(`(${text}`, firstLine + offset);
    const at = opened.column
      ? { line: opened.line, column: opened.column + 1, length: text.length }
      : report.spanOf(text, firstLine + offset);
    if (links.set(path, { text, path, fault, at }).size > 2 * MOST_FINDINGS_OF_A_CODE) break;
  }
  return [...links.values()];
}
