import type { Snapshot } from './source.js';

/**
 * Shares one reading of a snapshot among all who ask with the same `key`. Each locked item opens its source for
 * itself, and would otherwise read all of it again.
 */
export function oncePerSnapshot<Key extends string[], Value>(
  read: (snapshot: Snapshot, ...key: Key) => Value,
): (snapshot: Snapshot, ...key: Key) => Value {
  const byFiles = new WeakMap<Snapshot['files'], Map<string, Value>>();
  return (snapshot, ...key) => {
    const known = byFiles.get(snapshot.files) ?? new Map<string, Value>();
    const id = JSON.stringify([snapshot.origin, key]);
    const value = known.get(id) ?? read(snapshot, ...key);
    byFiles.set(snapshot.files, known.set(id, value));
    return value;
  };
}
