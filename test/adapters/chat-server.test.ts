import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { fileURLToPath } from 'node:url';
import { AbstractChat, DefaultChatTransport } from 'ai';
import { expect, onTestFinished, test } from 'vitest';
import { tempDir } from '../support/files.js';

/** The class behind `useChat`, without React. */
function browser(api, user) {
  const state = {
    status: 'ready',
    messages: [],
    pushMessage: (message) => state.messages.push(message),
    popMessage: () => state.messages.pop(),
    replaceMessage: (at, message) => state.messages.splice(at, 1, message),
    snapshot: structuredClone,
  };
  const chat = new AbstractChat({
    state,
    transport: new DefaultChatTransport({ api, headers: { 'x-user': user } }),
  });
  const send = async (text) => {
    await chat.sendMessage(text && { text });
    if (chat.error) throw chat.error;
    return chat.lastMessage.parts.at(-1);
  };
  return { chat, send };
}

test('examples/chat-server.js serves a browser that holds the history', async () => {
  const file = fileURLToPath(new URL('../../examples/chat-server.js', import.meta.url));
  const server = spawn(process.execPath, [file], {
    env: { HOME: tempDir() },
    stdio: ['ignore', 'pipe', 'inherit'],
  });
  onTestFinished(() => void server.kill());
  const url = String(await once(server.stdout, 'data')).trim();

  const ada = browser(url, 'ada');
  expect((await ada.send('/audit server.js')).text).toBe('I am following audit.');
  expect((await ada.send('And now?')).text).toBe('I am following audit.');

  const bob = browser(url, 'bob');
  expect((await bob.send('/audit server.js')).text).toBe('I am following no skill.');
  for (const [approved, result] of [
    [true, 'Done.'],
    [false, 'denied'],
  ]) {
    const question = await bob.send('Take notes.');
    expect(question).toMatchObject({
      type: 'tool-subagent_approval',
      state: 'approval-requested',
      input: { subagent: 'scribe', tool: 'Write', input: { file_path: 'notes.md' } },
    });
    await bob.chat.addToolApprovalResponse({ id: question.approval.id, approved });
    expect((await bob.send()).text).toBe(`WorkWithScribe said: Write said: ${result}`);
  }

  await expect(browser(url, 'eve').send('Hi.')).rejects.toThrow('Sign in first.');
  expect((await fetch(url, { method: 'POST', headers: { 'x-user': 'ada' }, body: '{' })).status).toBe(400);
});
