import type { LockEntry } from '../../project/lock-entry.js';

/** These need consent even if the files are the same, since they decide what later updates and clients may do. */
export function entryReasons(from: LockEntry, to: LockEntry): string[] {
  return [
    ...(from.signer && from.signer !== to.signer ? [`${from.signer} no longer signs it.`] : []),
    ...(to.accept_loss && !from.accept_loss ? ['Clients that cannot keep its restrictions get it.'] : []),
  ];
}
