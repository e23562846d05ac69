import { SkillkeepError } from '../core/errors.js';
import { hashTree, type Tree } from '../disk/tree.js';
import type { Item } from '../items/kinds.js';
import { isFolderKind } from '../items/kinds.js';
import { typedName } from '../items/names.js';
import type { EffectiveSettings } from '../project/effective-settings.js';
import type { SettingsFile } from '../project/inherited-settings.js';
import type { LockEntry } from '../project/lock-entry.js';
import type { BaseRules } from '../project/locked-bases.js';
import { allBases } from '../project/locked-bases.js';
import type { Scope } from '../project/scope.js';
import { commandIn } from '../project/scope.js';
import { publishersIn } from './publishers.js';
import { verifySignature } from './signature.js';
import type { PublicKey } from './ssh.js';

/**
 * What the lockfile records of the signature on `upstream`. Throws `bad-signature`, `signature-dropped`,
 * `signer-changed` or `signature-required`. A valid signature by an unlisted key is pinned, but `unverified`.
 */
export function checkSignature(
  item: Item,
  upstream: Tree,
  upstreamName: string,
  previous: LockEntry | undefined,
  settings: EffectiveSettings,
): Pick<LockEntry, 'trust' | 'signer'> {
  const key = verifySignature(upstreamName, upstream);
  if (previous?.signer && previous.signer !== key?.fingerprint)
    throw changed(item, previous.signer, key, settings.files[0]?.scope ?? { name: 'user' });
  const isListed = checkSigner(item, key?.fingerprint, settings);
  if (!key) return { trust: 'unverified' };
  // Whoever lacks the publisher's key leaves a teammate's record of the same files as it is.
  const wasVerified = previous?.trust === 'verified' && previous.hash === hashTree(upstream);
  return { trust: isListed || wasVerified ? 'verified' : 'unverified', signer: key.fingerprint };
}

export function requiresSignatures({ files }: EffectiveSettings): boolean {
  return files.some(
    ({ settings, bases }) => settings.requireSignatures || bases.some(({ rules }) => rules.requireSignatures),
  );
}

/** Whether any settings list the key with this fingerprint. Throws `signature-required` if they require another. */
export function checkSigner(item: Item, signer: string | undefined, { files }: EffectiveSettings): boolean {
  const isIn = (rules: BaseRules): boolean =>
    signer !== undefined && publishersIn(rules).some(({ key }) => key.fingerprint === signer);
  const listsKey = ({ settings, bases }: SettingsFile): boolean =>
    isIn(settings) || bases.some(({ rules }) => isIn(rules));
  // A project's publishers meet neither the user's requirement nor that of a project around it.
  const unmet = files.findLast(
    ({ settings }, at) => settings.requireSignatures && !files.slice(at).some(listsKey),
  );
  if (unmet) throw required(item, signer, unmet.scope.name === 'user');
  // Nor do they meet a base's. Only its own publishers do, those of its bases, and the user's.
  const base = files
    .flatMap(({ bases }) => bases)
    .find(
      (each) =>
        each.rules.requireSignatures && ![each, ...allBases(each.bases)].some(({ rules }) => isIn(rules)),
    );
  if (base && !files.slice(-1).some(listsKey)) throw required(item, signer, false, base.name);
  return files.some(listsKey);
}

function changed(
  item: Item,
  signer: string,
  key: PublicKey | undefined,
  scope: Pick<Scope, 'name'>,
): SkillkeepError {
  return new SkillkeepError(
    key ? 'signer-changed' : 'signature-dropped',
    `"${item.name}" was signed by ${signer}, and is now ${key ? `signed by ${key.fingerprint}` : 'unsigned'}.`,
    `Ask its publisher why. To accept it, run ${commandIn(scope, `remove ${typedName(item)}`)} and add it again.`,
  );
}

function required(
  { kind, name }: Item,
  signer: string | undefined,
  byUser: boolean,
  base?: string,
): SkillkeepError {
  const unsigned = isFolderKind(kind) ? 'is not signed' : `is a ${kind}, which cannot be signed`;
  const fault = signer ? `is signed by ${signer}, which they do not list` : unsigned;
  const hint = signer
    ? `Get the key from its publisher, and run "skillkeep trust add <publisher> <key>${byUser ? '' : ' --project'}".`
    : 'Use a signed copy, or turn off "requireSignatures".';
  const owner = byUser ? 'Your' : "The project's";
  if (base !== undefined) {
    const message = `The settings of the base ${base} require signatures, and "${name}" ${fault}.`;
    return new SkillkeepError(
      'signature-required',
      message,
      'Use a copy that a publisher of the base has signed.',
    );
  }
  return new SkillkeepError(
    'signature-required',
    `${owner} settings require signatures, and "${name}" ${fault}.`,
    hint,
  );
}
