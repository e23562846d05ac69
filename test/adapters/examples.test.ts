import { fileURLToPath } from 'node:url';
import { expect, test } from 'vitest';
import { runProgram } from '../support/cli.js';

test.each(['plain-loop', 'ai-sdk', 'openai-agents', 'langchain'])('examples/%s.js runs', async (name) => {
  const file = fileURLToPath(new URL(`../../examples/${name}.js`, import.meta.url));
  const { stdout, stderr } = await runProgram(process.execPath, [file], { env: { HOME: process.env.HOME } });
  expect(stderr).toBe('');
  expect(stdout.trim().split('\n').sort()).toEqual([
    expect.stringMatching(/^denied: `Write\(server\.js\)`/),
    'loaded: audit',
    'ran: Read(server.js)',
    'server.js logs passwords on line 12. I changed nothing.',
  ]);
});
