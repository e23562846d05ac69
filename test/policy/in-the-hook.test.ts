import { expect, test } from 'vitest';
import { replyTo } from '../../src/enforce/hook/verdict.js';
import { readEffectiveSettings } from '../../src/project/effective-settings.js';
import { findPlaces } from '../../src/project/places.js';
import { createPolicy } from '../../src/project/policy.js';
import { loosenedLimits } from '../../src/review/limits-change.js';
import { tempDir, writeFiles } from '../support/files.js';
import { bash, on } from './support.js';

test("a project's exception does not lift the user's rule", async () => {
  const settings = (deny) => JSON.stringify({ policy: { deny } });
  const home = writeFiles(tempDir(), { '.skillkeep/skillkeep.json': settings(['Read(.env)']) });
  const cwd = writeFiles(tempDir(), { 'skillkeep.json': settings(['Read(.e*)', 'Read(!.env*)']) });
  const policy = createPolicy(readEffectiveSettings(findPlaces({ cwd, home, env: {} })).policy);
  expect((await policy.decide(on('Read', '.env'))).verdict).toBe('deny');
  expect((await policy.decide(on('Read', '.env.example'))).basis).toBe('uncovered');
});

test('an update that adds an exception loosens a skill', () => {
  const limits = (...disallowedTools) => ({ disallowedTools, permissions: {} });
  const excepting = limits('Read(.env*)', 'Read(!.env)');
  expect(loosenedLimits(limits('Read(.env*)'), excepting)).toHaveLength(1);
  expect(loosenedLimits(excepting, excepting)).toEqual([]);
});

test('a client that cannot ask says what lets the call through', async () => {
  const ruling = await createPolicy({ ask: ['Bash(git push:*)'] }).decide(bash('git push'));
  expect(replyTo(ruling, { client: 'codex', mode: 'on' })).toEqual({
    verdict: 'deny',
    reason: expect.stringContaining('take Bash(git push:*) out of "policy" in skillkeep.json'),
  });
});
