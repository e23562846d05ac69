import { existsSync } from 'node:fs';
import nodeModule from 'node:module';

/** From Node 22.8, compiled code can be kept between runs, which saves much of the start-up. */
export function useCompileCache(): void {
  const { enableCompileCache } = nodeModule as { enableCompileCache?: (folder: string) => void };
  const home = process.env.HOME || process.env.USERPROFILE;
  // Node's default is the shared temporary folder, where another user could plant code.
  const stateDir = process.env.SKILLKEEP_HOME || (home && `${home}/.skillkeep`);
  // A first install is often a container's only one, and would pay to write what is never read.
  const isOneOff = ['add', 'install'].includes(process.argv[2] ?? '') && !existsSync(`${stateDir}/cache`);
  if (stateDir && !isOneOff) enableCompileCache?.(`${stateDir}/cache/code`);
}
