import { resolve } from 'node:path';
import type { ChunkingContext } from 'rolldown';

/** Where the commonest runs start loading. */
const ROOTS = [
  'cli/main',
  'cli/run-hook',
  'cli/program',
  'cli/commands/add',
  'cli/commands/install',
  'cli/commands/list',
  'cli/commands/search',
  'cli/commands/validate',
  'manager/plan-add',
  'sources/git/git',
].map((name) => resolve(`src/${name}.ts`));

/**
 * Puts modules that the same roots need into one file. Left alone, the bundler splits by every `import()`,
 * and an `add` then opens 75 files, at 0.2 ms each.
 */
export function commonChunks(): (id: string, context: ChunkingContext) => string | undefined {
  let needs: Set<string>[] | undefined;
  return (id, context) => {
    needs ??= ROOTS.map((root) => importedBy(root, context));
    const users = needs.reduce((bits, modules) => bits * 2 + Number(modules.has(id)), 0);
    return users === 0 || id === ROOTS[0] ? undefined : `common${users}`;
  };
}

function importedBy(root: string, context: ChunkingContext): Set<string> {
  if (!context.getModuleInfo(root)) throw new Error(`${root} is not in the bundle.`);
  const found = new Set([root]);
  for (const id of found) {
    for (const imported of context.getModuleInfo(id)?.importedIds ?? []) found.add(imported);
  }
  return found;
}
