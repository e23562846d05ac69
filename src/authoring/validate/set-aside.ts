// What a search for items finds, and nobody means to use as it stands. It is checked if its folder is named.
import { type FoundItem, reasonToPassOver } from '../../items/finder.js';
import { clientFolderOf } from './nearby-files.js';
import type { Target } from './targets.js';

/** Outside a `skills` folder these hold starters to copy. */
const TEMPLATE = /^(?:(?!skills\/)[^/]+\/)*_?templates?(?:\/|$)/i;
/** What a skill keeps to copy or to try things on. */
const SAMPLE_IN_SKILL = /\/(?:_?templates?|assets|examples?|evals)\//i;
/** An archive, and what skill-creator keeps of its trials. */
const RETIRED =
  /(?:^|\/)[._]?archived?\/.|-workspace\/(?:iteration-\d|skill-snapshot)|\/with(?:out)?_skill\//;

/** A fixture or a template is often wrong on purpose. For the specification, only fixtures are left out. */
export function isSetAside(
  { found, path }: { found?: FoundItem; path: string },
  target: Target = 'all',
): boolean {
  if (!found) return false;
  if (reasonToPassOver({ path: found.path }) !== undefined) return true;
  if (target === 'spec') return false;
  if (found.insideSkill) return SAMPLE_IN_SKILL.test(found.file.slice(found.insideSkill.length));
  // A client loads what is in its own folder, whatever the subfolder is called.
  if (clientFolderOf(path)) return false;
  const isCalledTemplate = /[\\/]skills[\\/]_?templates?[\\/][^\\/]+$/i.test(path);
  return RETIRED.test(found.path) || (TEMPLATE.test(found.path) && !isCalledTemplate);
}
