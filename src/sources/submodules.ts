import { posix } from 'node:path';
import type { Diagnostic } from '../core/diagnostic.js';
import { isWithin } from '../core/paths.js';
import { definitionText } from '../disk/tree.js';
import { askedPath, findCandidates } from './candidates.js';
import { listedAt, readSmallFile } from './listed-files.js';
import type { ListedFile, Snapshot } from './source.js';
import { publicUrl } from './urls.js';

/** An address that a shell takes as one word, and that is not on this machine. */
const PLAIN_REMOTE = /^(?:(?:https|ssh):\/\/|\w[\w.-]*@\w[\w.-]*:)[\w.~@:/+%-]+$/;

/** The file that `reportSubmodules` reads. */
export function listedGitmodules(snapshot: Snapshot): readonly ListedFile[] {
  return snapshot.submodules?.size ? listedAt(snapshot, '.gitmodules').slice(0, 1) : [];
}

/** A submodule is another repository, so it is added by itself. One inside a skill is reported with that skill. */
export async function reportSubmodules(snapshot: Snapshot): Promise<Diagnostic[]> {
  if (!snapshot.submodules?.size) return [];
  const asked = askedPath(snapshot);
  const skills = findCandidates(snapshot, 'skill').filter(({ path }) => path !== '');
  const unsearched = [...snapshot.submodules].filter(
    ([path]) =>
      (isWithin(asked, path) || isWithin(path, asked)) && !skills.some((skill) => isWithin(skill.path, path)),
  );
  const [file] = unsearched.length > 0 ? listedGitmodules(snapshot) : [];
  const urls = parseGitmodules(file ? definitionText(await readSmallFile(snapshot, file)) : '');
  return unsearched.map(([path, commit]) => {
    const url = addressOf(urls.get(path) ?? '', snapshot);
    const step = url ? `run: skillkeep add ${url}#${commit}` : 'add the repository that .gitmodules names.';
    const message = `"${path}" is a submodule, so it was not searched. For its skills, ${step}`;
    return { code: 'submodule', severity: 'warning', message, path: '' };
  });
}

/** Each submodule's URL, by its path. */
function parseGitmodules(text: string): Map<string, string> {
  const read = (section: string, key: string): string =>
    new RegExp(`^[ \\t]*${key}[ \\t]*=(.*)`, 'im').exec(section)?.[1]?.trim().replace(/^"|"$/g, '') ?? '';
  return new Map(text.split(/^[ \t]*\[/m).map((section) => [read(section, 'path'), read(section, 'url')]));
}

/** `../part.git` starts from the address of the repository itself. */
function addressOf(url: string, { origin: { source_type, source } }: Snapshot): string | undefined {
  const own = source_type === 'github' ? `https://github.com/${source}` : source;
  const [, host = '', path = ''] = /^(\w+:\/\/[^/]*|[^/:]+:)(.*)$/.exec(own) ?? [];
  const whole = /^\.\.?\//.test(url) ? host + posix.join(path, url) : url;
  if (!PLAIN_REMOTE.test(whole)) return undefined;
  return URL.canParse(whole) ? publicUrl(new URL(whole)) : whole;
}
