import { SkillkeepError } from '../../core/errors.js';
import { hashTree, type Tree } from '../../disk/tree.js';
import type { Item, LockEntry } from '../../project/lockfile.js';
import { userScope } from '../../project/scope.js';
import { readSettings, type Settings } from '../../project/settings.js';
import type { Layout } from '../checkout/layout.js';
import { publisherWith } from './publishers.js';
import { verifySignature } from './signature.js';
import type { PublicKey } from './ssh.js';

const settingsByLayout = new WeakMap<Layout, readonly [user: Settings, scope: Settings]>();

/**
 * What the lockfile records of the signature on `upstream`. Throws `bad-signature`, `signature-dropped`,
 * `signer-changed` or `signature-required`. A valid signature by an unlisted key is pinned, but `unverified`.
 */
export function checkSignature(
  item: Item,
  upstream: Tree,
  upstreamName: string,
  previous: LockEntry | undefined,
  layout: Layout,
): Pick<LockEntry, 'trust' | 'signer'> {
  const key = verifySignature(upstreamName, upstream);
  if (previous?.signer && previous.signer !== key?.fingerprint) throw changed(item, previous.signer, key);
  const [user, scope] = settingsOf(layout);
  const isListedByUser = !!key && publisherWith(key, user) !== undefined;
  const isListed = isListedByUser || (!!key && publisherWith(key, scope) !== undefined);
  // A cloned project's publishers must not meet the user's own requirement.
  if (user.requireSignatures && !isListedByUser) throw required(item, key, true);
  if (scope.requireSignatures && !isListed) throw required(item, key, false);
  if (!key) return { trust: 'unverified' };
  // Whoever lacks the publisher's key leaves a teammate's record of the same files as it is.
  const wasVerified = previous?.trust === 'verified' && previous.hash === hashTree(upstream);
  return { trust: isListed || wasVerified ? 'verified' : 'unverified', signer: key.fingerprint };
}

function settingsOf(layout: Layout): readonly [user: Settings, scope: Settings] {
  const known = settingsByLayout.get(layout);
  const settings = known ?? [readSettings(userScope(layout.places)), readSettings(layout.scope)];
  settingsByLayout.set(layout, settings);
  return settings;
}

function changed({ name }: Item, signer: string, key: PublicKey | undefined): SkillkeepError {
  return new SkillkeepError(
    key ? 'signer-changed' : 'signature-dropped',
    `"${name}" was signed by ${signer}, and is now ${key ? `signed by ${key.fingerprint}` : 'unsigned'}.`,
    `Ask its publisher why. To accept it, run "skillkeep remove ${name}" and add it again.`,
  );
}

function required({ kind, name }: Item, key: PublicKey | undefined, byUser: boolean): SkillkeepError {
  const unsigned = kind === 'skill' ? 'is not signed' : 'is a subagent, which cannot be signed';
  const fault = key ? `is signed by ${key.fingerprint}, which they do not list` : unsigned;
  const hint = key
    ? `Get the key from its publisher, and run "skillkeep trust add <publisher> <key>${byUser ? '' : ' --project'}".`
    : 'Use a signed copy, or turn off "requireSignatures".';
  const owner = byUser ? 'Your' : "The project's";
  return new SkillkeepError(
    'signature-required',
    `${owner} settings require signatures, and "${name}" ${fault}.`,
    hint,
  );
}
