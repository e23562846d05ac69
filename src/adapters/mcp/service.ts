import { isDeepStrictEqual } from 'node:util';
import type { Catalog, SkillStore } from '../../catalog/types.js';
import { watchCatalog } from '../../catalog/watch.js';
import { diagnosticFromError } from '../../core/diagnostic.js';
import type { McpOptions } from './server.js';

export interface McpService {
  /** Tells clients that the skills have changed. A catalog on disk is watched, and needs no such call. */
  notify(): void;
  close(): Promise<void>;
}

/** Watches a catalog's folders, and gives the way to stop. Serving starts without waiting for the watcher. */
export function watchForChanges(
  { catalog, onDiagnostic }: McpOptions,
  notify: () => void,
): () => Promise<void> {
  if (!isOnDisk(catalog)) return async () => {};
  // Running out of watches fails once for each further file.
  const faults = new Set<string>();
  const onError = (error: unknown): undefined => {
    const diagnostic = diagnosticFromError(error, '', 'warning');
    if (!faults.has(diagnostic.code)) onDiagnostic?.(diagnostic);
    faults.add(diagnostic.code);
  };
  let { skills, diagnostics } = catalog;
  const onChange = (): void => {
    const known = new Set(diagnostics.map(({ path, message }) => path + message));
    ({ skills, diagnostics } = catalog);
    for (const one of diagnostics) if (!known.has(one.path + one.message)) onDiagnostic?.(one);
    notify();
  };
  const watching = watchCatalog(catalog, { onChange, onError }).then((watcher) => {
    if (!isDeepStrictEqual(skills, catalog.skills)) onChange();
    return watcher;
  }, onError);
  return async () => (await watching)?.close();
}

function isOnDisk(store: SkillStore): store is Catalog {
  return 'reload' in store && 'roots' in store && Array.isArray(store.roots) && store.roots.length > 0;
}
