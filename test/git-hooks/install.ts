// Outside the checkout and without scripts, since lefthook's would put its own hooks into this repository.
import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';

export default function setup({ provide }) {
  const dir = fs.mkdtempSync(join(tmpdir(), 'skillkeep-hook-managers-'));
  const flags = ['--prefix', dir, '--ignore-scripts', '--loglevel=error', '--no-audit', '--no-fund'];
  execFileSync('npm', ['install', ...flags, 'husky@9.1.7', 'lefthook@2.3.3'], { cwd: dir });
  provide('hookManagers', join(dir, 'node_modules'));
  return () => fs.rmSync(dir, { recursive: true, force: true });
}

declare module 'vitest' {
  interface ProvidedContext {
    hookManagers: string;
  }
}
