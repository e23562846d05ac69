import { mkdtempSync, realpathSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import fc from 'fast-check';
import { afterAll } from 'vitest';

// No test may see or touch the real home, its git settings or its caches.
process.env.TEST_TMP ??= realpathSync(tmpdir());
const root = mkdtempSync(join(process.env.TEST_TMP, 'skillkeep-test-'));
for (const name of Object.keys(process.env)) {
  if (/^(GIT_|SKILLKEEP_HOME|XDG_|CLAUDE_|CODEX_|NODE_EXTRA_CA_CERTS)|_(PROXY|TOKEN)$/i.test(name)) {
    delete process.env[name];
  }
}
Object.assign(process.env, { TEST_ROOT: root, HOME: root, USERPROFILE: root, GIT_CONFIG_NOSYSTEM: '1' });

fc.configureGlobal({ seed: Number(process.env.SKILLKEEP_TEST_SEED ?? 1) });

afterAll(() => rmSync(root, { recursive: true, force: true, maxRetries: 3 }));
