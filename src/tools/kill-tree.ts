import { spawnSync } from 'node:child_process';
import { hasCode } from '../core/errors.js';

/** Ends a process and all that it has started. Outside Windows, it has to be the leader of a process group. */
export function killTree(leader: number | undefined): void {
  if (leader === undefined) return;
  try {
    if (process.platform === 'win32')
      spawnSync('taskkill', ['/pid', String(leader), '/t', '/f'], { windowsHide: true });
    else process.kill(-leader, 'SIGKILL');
  } catch (error) {
    // The group is empty. macOS says EPERM when only zombies are left in it.
    if (!hasCode(error, 'ESRCH', 'EPERM')) throw error;
  }
}
