import { expect, test } from 'vitest';
import { enforce, enforcementStatus } from '../../src/manager.js';
import { makeProject } from '../support/cli.js';

test.each([
  ['{"policy": {"deny": ["Read(.env)"]}', 'not valid JSON'],
  ['{"policy": {"deny": ["Bash(command:rm *)"]}}', 'cannot work'],
  ['{"policy": {"ask": ["git push"]}}', 'not a tool rule'],
  ['{"restrict": {"a": {"disallowedTools": ["Bash"]}}}', 'not a known key'],
])('the status names what makes the hook fail in %s', async (text, fault) => {
  const { dir, env, write } = makeProject();
  const options = { cwd: dir, env, clients: ['claude-code'] };
  await enforce(options);
  expect(enforcementStatus(options)[0].steps).toEqual([]);
  write({ 'skillkeep.json': text });
  expect(enforcementStatus(options)[0].steps).toEqual([expect.stringContaining(fault)]);
});
