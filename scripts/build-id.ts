import { createHash } from 'node:crypto';
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';

/** The values behind `src/core/build.ts`, for the bundler and the test runner. */
export function buildConstants(): Record<string, string> {
  const digest = createHash('sha256').update(readFileSync('package-lock.json'));
  const sources = readdirSync('src', { recursive: true, encoding: 'utf8' }).filter((f) => f.endsWith('.ts'));
  for (const file of sources.sort()) digest.update(readFileSync(join('src', file)));
  return {
    SKILLKEEP_BUILD_ID: JSON.stringify(digest.digest('hex').slice(0, 16)),
    SKILLKEEP_VERSION: JSON.stringify(JSON.parse(readFileSync('package.json', 'utf8')).version),
  };
}
