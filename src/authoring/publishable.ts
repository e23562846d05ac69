import { basename, dirname, resolve } from 'node:path';
import type { Diagnostic } from '../core/diagnostic.js';
import { hasErrors } from '../core/diagnostic.js';
import { SkillkeepError } from '../core/errors.js';
import { ignoredBelow } from '../disk/ignored.js';
import { portableRelative, resolveRealPath } from '../disk/paths.js';
import { describeOrdinaryFile } from '../disk/read-tree.js';
import { slugOf } from '../format/names.js';
import { isSkillFileName, SKILL_FILE } from '../format/skill.js';
import { readDefinition } from '../items/definition.js';
import { reasonToPassOver } from '../items/finder.js';
import type { ItemKind } from '../items/kinds.js';
import { findLockEntry } from './lock-entry.js';
import { checkSubject, type Examined, findingsOf } from './validate/check.js';
import type { Finding } from './validate/file-report.js';
import { findSubjects, type Subject } from './validate/find.js';
import { isSetAside } from './validate/set-aside.js';

export interface Publishable {
  readonly kind: ItemKind;
  readonly name: string;
  readonly description: string;
  readonly dir: string;
}

const MOST_ERRORS_SHOWN = 5;

/**
 * The author's items of these kinds at or below `path`, with a note in `diagnostics` for each other. Throws
 * `invalid-skill` if any has an error. A skill inside another ships with it.
 */
export async function findPublishable(
  path: string,
  cwd: string,
  diagnostics: Diagnostic[],
  kinds: readonly ItemKind[] = ['skill'],
): Promise<Publishable[]> {
  const given = resolve(cwd, path);
  const root = isSkillFileName(basename(given)) ? dirname(given) : given;
  const found = findSubjects(root, kinds).filter(
    ({ folder, found, error }) =>
      error ||
      (folder &&
        (found?.insideSkill === undefined || (found.kind === 'plugin' && found.insideSkill === found.path))),
  );
  const reasonToLeave = reasonsBelow(root);
  const checked: Examined[] = [];
  for (const subject of found) {
    const dir = subject.folder ?? subject.path;
    const reason = reasonToLeave(dir) ?? reasonOfItsOwn(subject);
    if (reason) {
      diagnostics.push({
        code: 'skill-left-out',
        severity: 'info',
        message: `Left out: ${reason}.`,
        path: dir,
      });
    } else checked.push(await checkSubject(subject, 'all'));
  }
  if (checked.length === 0) {
    const hint =
      found.length > 0 ? 'To publish a skill that is left out, name its folder.' : 'Check the path.';
    throw new SkillkeepError('no-skills', `There is no skill to publish at or below ${root}.`, hint);
  }
  const findings = checked.flatMap(findingsOf);
  diagnostics.push(...findings.filter(({ code }) => code === 'unfilled-template'));
  // `sign` replaces a signature, and `pack` checks it on the files that go out.
  const errors = findings.filter(({ severity, code }) => severity === 'error' && code !== 'bad-signature');
  // `validate` checks a template or an archived skill only if its folder is named.
  const aside = checked.find((each) => isSetAside(each.subject) && hasErrors(findingsOf(each)));
  if (errors.length > 0) throw invalid(errors, aside?.subject.folder ?? path);
  return checked.flatMap(({ name, described, subject: { kind, path: file, folder = dirname(file) } }) =>
    name === undefined
      ? []
      : {
          kind,
          name: kind === 'plugin' ? slugOf(name) : name,
          description: described?.description ?? '',
          dir: folder,
        },
  );
}

/** What `add --all` would pass over is not published either, unless it is named. */
function reasonOfItsOwn({ found, path }: Subject): string | undefined {
  if (!found?.path) return undefined;
  if (found.kind === 'plugin') return reasonToPassOver({ path: found.path });
  const { definition } = readDefinition(
    found.kind,
    [describeOrdinaryFile(path, SKILL_FILE)],
    found.label,
    path,
  );
  return reasonToPassOver(found, definition?.frontmatter);
}

/** A repository also holds the skills that its author only uses. They go out if `root` points right at them. */
function reasonsBelow(root: string): (dir: string) => string | undefined {
  const isIgnored = ignoredBelow(resolveRealPath(root));
  return (dir) => {
    const route = portableRelative(root, dir);
    if (route === '') return undefined;
    if (isDisabledPath(route)) return 'it is disabled';
    if (/(^|\/)\./.test(route) && findLockEntry(dir)) return 'it was installed from elsewhere';
    return isIgnored(route, true) ? 'git ignores it' : undefined;
  };
}

export function isDisabledPath(route: string): boolean {
  return /(^|\/)\.agents\/disabled(-plugins)?\//.test(route);
}

function invalid(errors: readonly Finding[], path: string): SkillkeepError {
  const shown = errors
    .slice(0, MOST_ERRORS_SHOWN)
    .map((error) => `\n  ${error.path}:${error.line}: ${error.message}`);
  const more = errors.length > shown.length ? `\n  and ${errors.length - shown.length} more` : '';
  const hint = `Run "skillkeep validate ${path}" for the details; --fix may repair them.`;
  return new SkillkeepError(
    'invalid-skill',
    `An invalid skill is not published.${shown.join('')}${more}`,
    hint,
  );
}
