import { expect, test } from 'vitest';
import { createPolicy } from '../../src/project/policy.js';

test("Claude Code's Monitor is a shell in the library, as in the hook", async () => {
  const policy = createPolicy({ deny: ['Bash(rm:*)'] });
  expect((await policy.decide({ tool: 'Monitor', input: { command: 'rm -r build' } })).verdict).toBe('deny');
});
