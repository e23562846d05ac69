import { existsSync } from 'node:fs';
import { dirname, resolve } from 'node:path';
import { unescape as percentDecode } from 'node:querystring';
import { isInside } from '../../core/paths.js';
import type { FileReport } from './file-report.js';
import { isInstalledWith } from './surroundings.js';

/** More than the links there are: it also matches in code. It only decides whether to load the real parser. */
const MAY_BE_LINK = /\](?:\(\s*|:[ \t]+)(?:<([^<>\n]*)|([^\s()]+))/g;
const SKILL_DIR = /^(\$\{CLAUDE_SKILL_DIR\}|\{baseDir\})\//;
/** Addresses, anchors, a site's own paths, and what stands for a path in a template. */
const NOT_A_FILE = /^([a-z][a-z\d+.-]+:|www\.|[#/])|[{}<>$*[\]]|\.\.\.|…|^[^./]*$|\bpath\/to\b/i;

/** Checks the links of a Markdown file in the skill at `dir`, from `firstLine` on. */
export async function checkLinks(report: FileReport, dir: string, firstLine: number): Promise<void> {
  const markdown = report.text.slice(report.offsetOf(firstLine));
  const faultOf = (target: string): 'missing-file' | 'link-outside-skill' | undefined => {
    const path = percentDecode(target.replace(SKILL_DIR, '').replace(/[#?].*/s, ''));
    if (NOT_A_FILE.test(path)) return undefined;
    // Authors write paths from the file or from the skill's folder, and models follow both.
    const places = [resolve(dirname(report.path), path), resolve(dir, path)];
    if (places.some((place) => isInside(dir, place) && existsSync(place))) return undefined;
    if (places.some((place) => !isInside(dir, place) && isInstalledWith(dir, place))) return undefined;
    return isInside(dir, places[0] ?? '') && !path.startsWith('~/') ? 'missing-file' : 'link-outside-skill';
  };
  if (![...markdown.matchAll(MAY_BE_LINK)].some(([, angled, plain]) => faultOf(angled ?? plain ?? ''))) {
    return;
  }
  const { linksIn } = await import('./markdown.js');
  const reported = new Set<string>();
  for (const { offset, text } of linksIn(markdown)) {
    const code = reported.has(text) ? undefined : faultOf(text);
    if (!code || report.isFullOf(code)) continue;
    reported.add(text);
    const opened = report.spanOf(`(${text}`, firstLine + offset);
    const at = opened.column
      ? { line: opened.line, column: opened.column + 1, length: text.length }
      : report.spanOf(text, firstLine + offset);
    const [message, hint] =
      code === 'missing-file'
        ? [`The skill has no file "${text}".`, 'Add the file, or fix the link.']
        : [
            `"${text}" is outside the skill, so it is not installed with it.`,
            'Move the file in, or link to a URL.',
          ];
    report.add(code, { at, message, hint });
  }
}
