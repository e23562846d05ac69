// What a search for items finds, and nobody means to use as it stands. It is checked if its folder is named.
import { type FoundItem, reasonToPassOver } from '../../items/finder.js';
import { clientFolderOf } from './nearby-files.js';
import type { Target } from './targets.js';

/** Outside a `skills` folder these hold starters to copy. */
const TEMPLATE = /^(?:(?!skills\/)[^/]+\/)*_?templates?(?:\/|$)/i;
/** What a skill keeps to copy or to try things on. */
const SAMPLE_IN_SKILL = /\/(?:_?templates?|assets|examples?|evals)\//i;
/** A plain `backup` is as likely a subject of skills. */
const ARCHIVE = /(?:^|\/)(?:[._]?(?:archived?|deprecated)|[._]backups?)\/./;
/** What skill-creator and other harnesses keep of their trials. */
const TRIAL = /-workspace\/(?:iteration-\d|[\w-]*snapshot)|\/with(?:out)?_skill\/|(?:^|\/)\.evals\//;
const TRANSLATED_DOCS = /^docs\/[a-z]{2}(?:[-_][A-Za-z]{2,4})?\/./;
/** A project that was made to try things in, with a client's folder of its own. */
const TRIAL_PROJECT =
  /(?:^|\/)(?:sandbox(?:es)?|evals?|snapshots?)\/(?:[^/]+\/)*\.[\w-]+\/(?:skills|agents)\//;

interface Candidate {
  readonly path: string;
  readonly found?: FoundItem;
  readonly route?: string;
  readonly isChapter?: boolean;
}

function isCopy(path: string): boolean {
  return [ARCHIVE, TRIAL, TRANSLATED_DOCS, TRIAL_PROJECT].some((pattern) => pattern.test(path));
}

/** A fixture or a template is often wrong on purpose. For the specification, only fixtures are left out. */
export function isSetAside(
  { found, path, route = found?.path, isChapter }: Candidate,
  target: Target = 'all',
): boolean {
  if (route === undefined) return false;
  if (reasonToPassOver({ path: route }) !== undefined) return true;
  if (target === 'spec') return false;
  if (isChapter) return true;
  if (found?.insideSkill) return SAMPLE_IN_SKILL.test(found.file.slice(found.insideSkill.length));
  // A client loads what is in its own folder, whatever the subfolder is called.
  const folder = clientFolderOf(path);
  if (folder) {
    const start = route.indexOf(`/${folder}/`);
    return start >= 0 && isCopy(`${route.slice(0, start)}/${folder}/`);
  }
  const isCalledTemplate = /[\\/]skills[\\/]_?templates?[\\/][^\\/]+$/i.test(path);
  return isCopy(route) || (TEMPLATE.test(route) && !isCalledTemplate);
}
