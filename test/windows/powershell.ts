import fs from 'node:fs';
import { runProgram } from '../support/cli.js';
import { tempDir } from '../support/files.js';

const PWSH = process.env.SKILLKEEP_PWSH;

/** Runs real PowerShell with no network, a scratch home and only these variables. */
export function runPowerShell(args, { env = {}, ...options } = {}) {
  if (!PWSH || !fs.existsSync(PWSH)) throw new Error('Set SKILLKEEP_PWSH to the path of a pwsh.');
  const flags = process.getuid() === 0 ? '-n' : '-rn';
  return runProgram('/usr/bin/unshare', [flags, PWSH, '-NoProfile', '-NonInteractive', ...args], {
    ...options,
    env: {
      HOME: tempDir(),
      PATH: '/usr/bin:/bin',
      POWERSHELL_TELEMETRY_OPTOUT: '1',
      POWERSHELL_UPDATECHECK: 'Off',
      ...env,
    },
  });
}
