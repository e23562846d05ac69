import { spawnSync } from 'node:child_process';
import { join, resolve } from 'node:path';
import type { Diagnostic } from '../core/diagnostic.js';
import { hasCode, SkillkeepError, withTypedErrors } from '../core/errors.js';
import { isInside } from '../core/paths.js';
import { entryAt, readTextIfExists, writeAtomically } from '../disk/files.js';
import { GitView } from '../disk/git-view.js';
import { portableRelative, resolveRealPath } from '../disk/paths.js';
import { checkTree } from '../disk/safe-tree.js';
import { fileOf, type Tree } from '../disk/tree.js';
import { withPlainLineEnds } from '../format/fences.js';
import { SIGNATURE_FILE } from '../format/signature-file.js';
import { SKILL_FILE } from '../format/skill.js';
import { isEvalsPath } from '../items/roles.js';
import { findPlaces, type PlaceOptions, type Places } from '../project/places.js';
import { statementOf, verifySignature } from '../trust/signature.js';
import { NAMESPACE, type PublicKey } from '../trust/ssh.js';
import { differencesFromGit } from './git-differences.js';
import { PACK_SIGNATURE_FILE, withoutEvals } from './packed-files.js';
import { findPublishable } from './publishable.js';
import { readShippedFiles } from './shipped-files.js';

export interface SignOptions extends PlaceOptions {
  /** An Ed25519 SSH private key, or the public half of one that ssh-agent holds. Default: `~/.ssh/id_ed25519`. */
  readonly key?: string;
}

interface SignedSkill {
  readonly name: string;
  /** The signature's file. */
  readonly path: string;
  /** The key's fingerprint. */
  readonly signer: string;
  /** What users pass to `trust add`. */
  readonly publicKey: string;
}

export interface SignResult {
  readonly results: readonly SignedSkill[];
  readonly diagnostics: readonly Diagnostic[];
}

const MAKE_KEY = 'Name an Ed25519 key with --key, or make one with "ssh-keygen -t ed25519".';

/** Signs each skill and plugin at or below `path`, over the files that it ships. */
export function sign(path: string, options: SignOptions = {}): Promise<SignResult> {
  return withTypedErrors(async () => {
    const places = findPlaces(options);
    const key = resolve(places.cwd, options.key ?? join(places.home, '.ssh', 'id_ed25519'));
    if (!entryAt(key)) throw new SkillkeepError('no-key', `There is no key at ${key}.`, MAKE_KEY);
    const bounds = [places.cwd, resolveRealPath(resolve(places.cwd, path))];
    const diagnostics: Diagnostic[] = [];
    const git = new GitView(places.env);
    const results: SignedSkill[] = [];
    const found = await findPublishable(path, places.cwd, diagnostics, ['skill', 'plugin']);
    // A plugin's signature covers those of its skills, so inner folders go first. A folder that is both has one.
    const items = found.filter(
      ({ kind, dir }) =>
        kind === 'skill' || !found.some((other) => other.kind === 'skill' && other.dir === dir),
    );
    const plugins = items.filter(({ kind }) => kind === 'plugin').sort((a, b) => b.dir.length - a.dir.length);
    const written = new Map<string, string>();
    for (const skill of [...items.filter(({ kind }) => kind === 'skill'), ...plugins]) {
      if (!bounds.some((bound) => isInside(bound, resolveRealPath(join(skill.dir, SKILL_FILE))))) {
        const message = `${skill.dir} is a link out of the folder that is being signed.`;
        throw new SkillkeepError('unsafe-path', message, 'Sign that skill where it is.');
      }
      const shipment = readShippedFiles(skill.dir, git);
      const inner = [...written]
        .filter(([file]) => isInside(skill.dir, file))
        .map(([file, text]) => fileOf(portableRelative(skill.dir, file), text));
      let tree: Tree = withFiles(shipment.tree, inner).filter((file) => file.path !== SIGNATURE_FILE);
      checkTree(tree, `The ${skill.kind} "${skill.name}"`);
      diagnostics.push(...shipment.diagnostics, ...differencesFromGit(skill.dir, tree, git));
      const signatureOf = (files: Tree): string => {
        const statement = statementOf(skill.name, files);
        return signWith(key, statement, places) + statement;
      };
      if (skill.kind === 'skill' && tree.some((file) => isEvalsPath(file.path))) {
        const forPack = signatureOf(withoutEvals(tree));
        written.set(join(skill.dir, PACK_SIGNATURE_FILE), forPack);
        tree = withFiles(tree, [fileOf(PACK_SIGNATURE_FILE, forPack)]);
      }
      const text = signatureOf(tree);
      written.set(join(skill.dir, SIGNATURE_FILE), text);
      const { fingerprint: signer, text: publicKey } = checkOwn(skill.name, tree, text, key);
      results.push({ name: skill.name, path: join(skill.dir, SIGNATURE_FILE), signer, publicKey });
    }
    for (const [file, text] of written) if (readTextIfExists(file) !== text) writeAtomically(file, text);
    return { results, diagnostics };
  });
}

function withFiles(tree: Tree, files: Tree): Tree {
  return [...tree.filter(({ path }) => !files.some((file) => file.path === path)), ...files];
}

/** ssh-keygen asks for a passphrase on the terminal itself, and fails at once if there is none. */
function signWith(key: string, statement: string, { env }: Places): string {
  const args = ['-q', '-Y', 'sign', '-n', NAMESPACE, '-f', key];
  const { error, status, stdout, stderr } = spawnSync('ssh-keygen', args, {
    input: statement,
    encoding: 'utf8',
    env,
  });
  if (hasCode(error, 'ENOENT')) {
    throw new SkillkeepError(
      'ssh-keygen-missing',
      'ssh-keygen was not found.',
      'Install OpenSSH 8.2 or later.',
    );
  }
  if (status === 0) return withPlainLineEnds(stdout);
  const reason = stderr?.trim().split(/\r?\n/).at(-1) || error?.message;
  const hint =
    'Check the key and its permissions. Without a terminal, put a key with a passphrase in ssh-agent.';
  throw new SkillkeepError('sign-failed', `ssh-keygen could not sign with ${key}: ${reason}`, hint);
}

function checkOwn(name: string, tree: Tree, text: string, key: string): PublicKey {
  try {
    const signer = verifySignature(name, [...tree, fileOf(SIGNATURE_FILE, text)]);
    if (signer) return signer;
  } catch (error) {
    if (!hasCode(error, 'bad-signature')) throw error;
  }
  throw new SkillkeepError('unsupported-key', `${key} is not a plain Ed25519 key.`, MAKE_KEY);
}
