import { dirname } from 'node:path';
import { expect, test } from 'vitest';
import { skillText } from '../support/files.js';
import { CLIENTS } from './harness/clients.js';
import { makeWorkspace } from './harness/workspace.js';

const { claude } = CLIENTS;
const powerShell = (command) => ({ tool: 'PowerShell', input: { command } });

test("Claude Code's PowerShell tool meets the policy and a skill's restrictions", async () => {
  if (!process.env.SKILLKEEP_PWSH) throw new Error('Set SKILLKEEP_PWSH to the path of a pwsh.');
  const { ok, say, exists } = makeWorkspace(claude, {
    '.env': 'PHRASE-hidden',
    'a.txt': 'PHRASE-open',
    'skillkeep.json': JSON.stringify({ policy: { deny: ['Read(.env)'] } }),
    '.claude/skills/audit/SKILL.md': skillText('audit', { more: 'disallowed-tools: Write, Edit' }),
  });
  await ok('enforce', '-a', claude.id);
  const steps = [
    powerShell('Get-Content .\\.env'),
    powerShell('Set-Content before.txt x'),
    claude.load('audit'),
    powerShell('Set-Content after.txt x'),
    powerShell('Get-Content .\\a.txt | Select-Object -First 1'),
  ];
  const { heard } = await say('Go.', steps, {
    allowed: ['PowerShell', 'Skill'],
    bin: dirname(process.env.SKILLKEEP_PWSH),
    env: { CLAUDE_CODE_USE_POWERSHELL_TOOL: '1', POWERSHELL_TELEMETRY_OPTOUT: '1' },
  });
  expect(heard).toContain('PHRASE-open');
  expect(heard).not.toContain('PHRASE-hidden');
  expect(['before.txt', 'after.txt'].filter(exists)).toEqual(['before.txt']);
});
