// A pack leaves out `evals/`, which git installs with the rest. So a signed skill with evals has two signatures.
import { join } from 'node:path';
import type { Diagnostic } from '../core/diagnostic.js';
import { definitionText, type Tree } from '../disk/tree.js';
import { SIGNATURE_FILE } from '../format/signature-file.js';
import { definitionFile } from '../items/definition.js';
import { EVALS_FOLDER, isEvalsPath } from '../items/roles.js';
import { verifySignature } from '../trust/signature.js';
import type { Publishable } from './publishable.js';

/** The signature of the files that are packed. In the archive, it takes the place of the whole folder's. */
export const PACK_SIGNATURE_FILE = `${EVALS_FOLDER}/${SIGNATURE_FILE}`;

export function withoutEvals(tree: Tree): Tree {
  return tree.filter(({ path }) => !isEvalsPath(path));
}

/** Those of a skill's shipped files that go into its archive. Throws if their signature is stale. */
export function packedFiles({ name, dir }: Publishable, tree: Tree, diagnostics: Diagnostic[]): Tree {
  const packed = withoutEvals(tree);
  if (packed.length === tree.length) return tree;
  const path = join(dir, EVALS_FOLDER);
  const isSigned = verifySignature(name, tree) !== undefined;
  const signature = tree.find((file) => file.path === PACK_SIGNATURE_FILE);
  if (isSigned && !signature) {
    const message = 'It is packed, since the signature covers it.';
    const hint = 'To leave it out, run "skillkeep sign" again.';
    diagnostics.push({ code: 'evals-packed', severity: 'warning', message, path, hint });
    return tree;
  }
  const definition = definitionFile('skill', tree);
  const text = definition ? definitionText(definition) : '';
  const used = tree.find((file) => isEvalsPath(file.path) && text.includes(file.path));
  diagnostics.push({
    code: 'file-left-out',
    severity: used ? 'warning' : 'info',
    message: `Left out: it holds the skill's tests${used ? `, though SKILL.md names ${used.path}` : ''}.`,
    path,
    ...(used && { hint: 'If the skill needs that file, move it to another folder.' }),
  });
  return packed.map((file) =>
    signature && file.path === SIGNATURE_FILE ? { ...signature, path: file.path } : file,
  );
}
