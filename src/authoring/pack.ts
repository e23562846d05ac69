import { join, resolve } from 'node:path';
import type { Diagnostic } from '../core/diagnostic.js';
import { SkillkeepError, withTypedErrors } from '../core/errors.js';
import { checkValue, TEXT } from '../core/options.js';
import { byName } from '../core/order.js';
import { isInside } from '../core/paths.js';
import { writeAtomically } from '../disk/files.js';
import { GitView } from '../disk/git-view.js';
import { resolveRealPath } from '../disk/paths.js';
import { checkTree } from '../disk/safe-tree.js';
import { hashTree, sha256, type Tree } from '../disk/tree.js';
import { INDEX_SCHEMA } from '../sources/well-known.js';
import { archiveOf } from './archive.js';
import { packedFiles } from './packed-files.js';
import { findPublishable, type Publishable } from './publishable.js';
import { readShippedFiles, verifyOwnSignature } from './shipped-files.js';

export interface PackOptions {
  /** The root of the site. Only `.well-known/agent-skills/` in it is written. */
  readonly out: string;
  /** Where relative paths start. Default: the process's working folder. */
  readonly cwd?: string;
}

interface PackedSkill {
  readonly name: string;
  /** The archive. */
  readonly path: string;
  /** Of the archive. */
  readonly digest: string;
  /** Of its files, as a lockfile will hold it. */
  readonly hash: string;
  readonly files: number;
  readonly signer?: string;
}

export interface PackResult {
  readonly index: string;
  readonly results: readonly PackedSkill[];
  readonly diagnostics: readonly Diagnostic[];
}

/** Writes an archive of each skill at or below `path`, and a well-known index of them. */
export function pack(path: string, { out, cwd = '.' }: PackOptions): Promise<PackResult> {
  return withTypedErrors(async () => {
    checkValue('out', out, TEXT);
    const site = resolveRealPath(resolve(cwd, out));
    const folder = resolveRealPath(join(site, '.well-known', 'agent-skills'));
    if (!isInside(site, folder)) {
      const message = `${join(site, '.well-known', 'agent-skills')} leads out of ${site}.`;
      throw new SkillkeepError('unsafe-path', message, 'Replace the link with a folder.');
    }
    const diagnostics: Diagnostic[] = [];
    const git = new GitView();
    // All are checked before any is written.
    const found = await findPublishable(path, cwd, diagnostics);
    const skills = distinct(found.sort(byName)).map((skill) => {
      const shipment = readShippedFiles(skill.dir, git, folder);
      const tree = packedFiles(skill, shipment.tree, diagnostics);
      checkTree(tree, `The skill "${skill.name}"`);
      diagnostics.push(...shipment.diagnostics, ...installerWarnings(skill, tree));
      return { ...skill, tree, signer: verifyOwnSignature(skill.name, tree)?.fingerprint };
    });
    const results: PackedSkill[] = [];
    const entries: object[] = [];
    for (const { name, description, tree, signer } of skills) {
      const archive = await archiveOf(tree);
      const hex = sha256(archive);
      // A lockfile pins the address, so a new version gets a new one and the old stays installable.
      const file = `${name}-${hex.slice(0, 16)}.tar.gz`;
      const digest = `sha256:${hex}`;
      writeAtomically(join(folder, file), archive);
      entries.push({ name, type: 'archive', description, url: encodeURIComponent(file), digest });
      results.push({
        name,
        path: join(folder, file),
        digest,
        hash: hashTree(tree),
        files: tree.length,
        signer,
      });
    }
    const index = join(folder, 'index.json');
    writeAtomically(index, `${JSON.stringify({ $schema: INDEX_SCHEMA, skills: entries }, null, 2)}\n`);
    return { index, results, diagnostics };
  });
}

function distinct(sorted: readonly Publishable[]): readonly Publishable[] {
  for (const [at, { name, dir }] of sorted.entries()) {
    if (name !== sorted[at + 1]?.name) continue;
    const message = `Two skills are named "${name}": ${dir} and ${sorted[at + 1]?.dir}.`;
    throw new SkillkeepError('duplicate-name', message, 'Rename one, or pack a folder that holds only one.');
  }
  return sorted;
}

function installerWarnings({ name, dir }: Publishable, tree: Tree): Diagnostic[] {
  const faults = [
    /[^a-z\d-]/.test(name) && 'its name is not ASCII',
    tree.some(({ kind }) => kind === 'link') && 'it holds a link',
    tree.some(({ path }) => Buffer.byteLength(path) > 100) && 'a path in it is over 100 bytes long',
  ];
  return faults.filter(Boolean).map((fault) => {
    const message = `Some installers, such as the skills CLI, may not install "${name}", as ${fault}.`;
    return { code: 'not-portable', severity: 'warning', message, path: dir };
  });
}
