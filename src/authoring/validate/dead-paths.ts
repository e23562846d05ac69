// What the checks of links and of written paths share: which dead paths are meant to be dead, and how to report one.

import { basename, posix } from 'node:path';
import type { Passage } from '../../review/needs/prose.js';
import { lastPart } from '../../review/needs/prose.js';
import type { NearbyFiles } from './nearby-files.js';

const SAMPLE =
  /\b(?:examples?\**:|e\.g|such as|for (?:example|instance)|would be|if (?:it )?(?:exists|present|available)|optional(?:ly)?)(?!\w)/i;
const SAMPLE_HEADING = /\b(?:examples?|samples?|changelog|version history)\b|^v?\d+\.\d+\.\d+$/i;
const NOT_YET = /\b(?:future|planned|coming soon|TODO|TBD|to be (?:added|created|written)|not yet)\b/i;
const MAKES =
  /\b(?:creat(?:e|es|ed|ing)|writ(?:e|es|ten)|sav(?:e|es|ed)|generat(?:e|es|ed)|outputs?|filename)\b[^.|]*$/i;
const MOST_MENTIONS = 20;

/** Whether the words around a path say that it is made up or a comment, or that its file is still to come. */
export function isHypothetical({ isCode, line, sentence }: Passage): boolean {
  return (
    /<!--[^>]*$/.test(line) || SAMPLE.test(isCode ? line : sentence) || (!isCode && NOT_YET.test(sentence))
  );
}

/** A skill about writing skills is full of made-up paths. */
export function teachesSkills(dir: string): boolean {
  return /(?:^|-)(?:skills?|plugins?)(?:-|$)/.test(basename(dir));
}

export function isUnderSampleHeading({ heading }: Passage): boolean {
  return SAMPLE_HEADING.test(heading);
}

/** Whether the page has the model make a file of this name, which is then rightly not there. */
export function isMadeByModel(text: string, path: string): boolean {
  const name = posix.basename(path);
  let at = -1;
  for (let count = 0; count < MOST_MENTIONS; count++) {
    at = text.indexOf(name, at + 1);
    if (at < 0) break;
    const before = lastPart(text, at, '\n')
      .slice(-60)
      .replace(/[[(`]*[\w./-]*$/, '');
    if (MAKES.test(before) && !/\b(?:see|read|load|follow|per|use|using|from|with|in)\W*$/i.test(before))
      return true;
  }
  return false;
}

/** The end of a message about a dead path, if the skill or a sibling has that file elsewhere. */
export function suggestPlace(around: NearbyFiles, dir: string, path: string): string {
  const names = path.split('/').filter((name) => name !== '..' && name !== '.');
  const tails = path.startsWith('../')
    ? names.slice(0, -1).map((_, at) => `../${names.slice(at).join('/')}`)
    : [];
  const sibling = tails.find((tail) => around.has(dir, tail));
  if (sibling) return ` From the skill's folder, there is "${sibling}".`;
  const name = posix.basename(path);
  const own = /^(?:skill|readme|index)\.md$/i.test(name) ? undefined : around.findNamesake(dir, name);
  // Skills of one family give their pages the same names.
  return own && (tails.length === 0 || own.endsWith(names.slice(-2).join('/'))) ? ` It has "${own}".` : '';
}
