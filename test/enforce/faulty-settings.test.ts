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

test('a rule for a tool that no client has is reported', async () => {
  const policy = { deny: ['Bsh(rm:*)', 'bash(rm:*)', 'CronCreate', 'mcp__notes', 'run_shell_command'] };
  const restrict = { a: { 'disallowed-tools': ['rm'] } };
  const { run } = makeProject({ 'skillkeep.json': JSON.stringify({ policy, restrict }) });
  const { stderr } = await run('enforce', '--status');
  expect(stderr.match(/The rule "[^"]*"/g)).toEqual(['The rule "Bsh(rm:*)"', 'The rule "rm"']);
  expect(stderr).toContain('Did you mean "Bash"?');
});
