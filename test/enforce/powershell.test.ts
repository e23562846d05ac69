import { expect, test } from 'vitest';
import { makeProject } from '../support/cli.js';
import { skillText } from '../support/files.js';
import { replyOf } from '../support/hooks.js';

test('the load-time commands of a skill with "shell: powershell" are read as PowerShell', async () => {
  const project = makeProject({
    'skillkeep.json': JSON.stringify({ policy: { deny: ['Bash(rm:*)'] } }),
    '.claude/skills/a/SKILL.md': skillText('a', { more: 'shell: powershell', body: '!`Remove-Item a.txt`' }),
  });
  const event = {
    session_id: 's',
    cwd: project.dir,
    hook_event_name: 'PreToolUse',
    tool_name: 'Skill',
    tool_input: { skill: 'a' },
  };
  const reply = replyOf(await project.runWith({ input: JSON.stringify(event) }, 'hook', 'claude-code'));
  expect(reply).toMatchObject({ verdict: 'deny', reason: expect.stringContaining('Bash(rm:*)') });
});
