// What `install` would refuse under the settings, as far as it can be told offline.
import { type Diagnostic, reporting } from '../../core/diagnostic.js';
import { hasCode, SkillkeepError } from '../../core/errors.js';
import type { Item } from '../../items/kinds.js';
import { addsPrograms } from '../../items/plugin-manifest.js';
import type { LockEntry } from '../../project/lock-entry.js';
import { allBases } from '../../project/locked-bases.js';
import { checkAllowed } from '../../sources/allowed.js';
import { checkSignature, checkSigner, requiresSignatures } from '../../trust/signers.js';
import type { InstalledScope } from './installed-scope.js';
import { Layout } from './layout.js';
import type { InstallStatus } from './status.js';

/** Why the settings do not admit a locked item, and the next step. */
export function findRefusal(
  { layout }: InstalledScope,
  item: Item,
  entry: LockEntry,
  status: InstallStatus,
): string | undefined {
  try {
    const { settings, scope } = layout;
    checkAllowed(entry, scope.root, settings);
    if (!requiresSignatures(settings)) return undefined;
    if (entry.source_type === 'link' || addsPrograms(entry.declared)) checkSigner(item, undefined, settings);
    // A signature is of the source's files. Where the copy is not those, only the lockfile's record is at hand.
    else if (status.state !== 'locked' || entry.result_hash) checkSigner(item, entry.signer, settings);
    else checkSignature(item, status.copy.tree, entry.renamed_from ?? item.name, entry, settings);
    return undefined;
  } catch (error) {
    // These are reported once, and not for each item.
    if (hasCode(error, 'base-not-pinned', 'base-drift', 'invalid-settings')) return undefined;
    if (error instanceof SkillkeepError) return `${error.message} ${error.hint}`;
    throw error;
  }
}

/** A base's `allowedSources` is about items, so only the project's and the user's lists judge a base. */
export function findRefusedBases({ layout: { places, scope }, lockfile }: InstalledScope): Diagnostic[] {
  const own = new Layout(places, scope, { bases: {} });
  const diagnostics: Diagnostic[] = [];
  for (const base of allBases(lockfile.bases))
    reporting(scope.lockfilePath, diagnostics, () => checkAllowed(base, scope.root, own.settings));
  return diagnostics;
}
