// A subagent is any Markdown file, so its place, and failing that its frontmatter, must tell it from the others.

import { mapProfiles } from '../clients/profiles.js';
import { SUBAGENT_FOLDERS } from '../clients/subagent-folders.js';
import { readDefinitionFile } from '../disk/files.js';
import { cutAtFences } from '../format/fences.js';
import { isSkillFileName } from '../format/skill.js';

/** How surely a path holds an item. Unless it is `certain`, a file without the right frontmatter is no fault. */
export type Certainty = 'certain' | 'likely' | 'possible';

/** Such as `/.claude/agents/`. Only the last two names of a root's own path are known. */
const CLIENT_FOLDERS = Object.values(SUBAGENT_FOLDERS).flatMap((paths) =>
  paths.map((path) => `/${path.split('/').slice(-2).join('/')}/`),
);
/** Such as `.agent.md`, which marks a subagent wherever it is. */
export const MARKED_ENDINGS: readonly string[] = Object.values(
  mapProfiles(({ subagents }) => subagents.fileEnding),
).filter((ending) => /.\.md$/.test(ending));
const AGENTS_FOLDER = /\/(?:sub)?agents?\//;
const DOCUMENT_NAME = /\/(?:readme|changelog|license|contributing|agents|claude)\.md$/i;
const SUBAGENT_KEY = /^(tools|model|color|disallowedTools)\s*:/m;
const SKILL_KEY = /^(license|compatibility|metadata|argument-hint|user-invocable|disable-model-invocation):/m;

/** `path` starts with `/`. Undefined for a file that cannot be a subagent. */
export function certaintyOfSubagent(path: string, isInSkill: boolean): Certainty | undefined {
  if (!/\.md$/i.test(path) || isSkillFileName(path.slice(path.lastIndexOf('/') + 1))) return undefined;
  const isDocument = DOCUMENT_NAME.test(path);
  if (isLoadedAsSubagent(path)) return isDocument ? 'likely' : 'certain';
  if (/\/(?:commands|prompts|\.github\/+workflows)\//.test(path)) return undefined;
  if (!AGENTS_FOLDER.test(path)) return isDocument ? undefined : 'possible';
  const isDirectlyAmongAgents = /\/agents\/+[^/]+$/.test(path) && !/\/docs?\//.test(path);
  return isDirectlyAmongAgents && !isDocument && !isInSkill ? 'certain' : 'likely';
}

/** Settles a doubtful file on disk by its frontmatter. */
export function isMeantAsItem(certainty: Certainty, file: string): boolean {
  if (certainty === 'certain') return true;
  const yaml = readFrontmatterText(file);
  // A workflow of GitHub's, wherever it is kept, says when it starts, and so does a page about a hook.
  if (/^(?:"?on"?|event)\s*:/m.test(yaml)) return false;
  return /^name\s*:/m.test(yaml) && (certainty === 'likely' || hasSubagentKeys(yaml));
}

/** For a file that the user named, and that must be either a subagent or a skill. */
export function isNamedSubagent(file: string): boolean {
  const path = file.replaceAll('\\', '/');
  return isLoadedAsSubagent(path) || AGENTS_FOLDER.test(path) || hasSubagentKeys(readFrontmatterText(file));
}

/** Whether some client takes the file for a subagent, whatever it holds. */
function isLoadedAsSubagent(path: string): boolean {
  const isInHiddenFolder = /\/\.[\w-]+\/agents\//.test(path);
  return (
    isInHiddenFolder ||
    CLIENT_FOLDERS.some((folder) => path.includes(folder)) ||
    MARKED_ENDINGS.some((ending) => path.endsWith(ending))
  );
}

function hasSubagentKeys(yaml: string): boolean {
  return SUBAGENT_KEY.test(yaml) && !SKILL_KEY.test(yaml);
}

function readFrontmatterText(file: string): string {
  try {
    const fenced = cutAtFences(readDefinitionFile(file));
    return typeof fenced === 'string' ? '' : fenced.yaml;
  } catch {
    // Nothing marks an unreadable file as a subagent. If the user named it, the next read reports why.
    return '';
  }
}
