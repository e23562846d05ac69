// `skillkeep test` in each real client. Only the model is scripted.
import { existsSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { CLI } from '../support/cli.js';
import { executable, skillText, tempDir, writeFiles } from '../support/files.js';
import { CLIENTS, NODE24 } from './harness/clients.js';
import { makeWorkspace } from './harness/workspace.js';

const { claude, codex, copilot, gemini, opencode } = CLIENTS;
const PROGRAMS = new Map([
  [claude, 'claude'],
  [codex, 'codex'],
  [gemini, 'gemini'],
  [opencode, 'opencode'],
  [copilot, 'copilot'],
]);
const ANSWER = { text: 'Here you are.' };

describe.each([...PROGRAMS])('$id', (client, program) => {
  const { load, read, shell, write } = client;

  function author(cases, files = {}) {
    const workspace = makeWorkspace(client, {
      'skills/kiln/SKILL.md': skillText('kiln', { description: 'Logs a firing.', body: 'KILN BODY' }),
      'skills/kiln/evals/triggers.json': JSON.stringify(cases),
      'skills/glaze/SKILL.md': skillText('glaze', { description: 'Mixes a glaze.' }),
      ...files,
    });
    const [bin, scratch] = [tempDir(), tempDir()];
    writeFiles(bin, {
      [program]: executable(`#!/bin/sh\nSTARTER=$PPID exec ${client.program.join(' ')} "$@"\n`),
    });
    const model = client === gemini ? ['--model', 'gemini-2.5-flash'] : [];
    async function run(scripts, ...flags) {
      const command = [NODE24, CLI, 'test', 'skills/kiln', '-a', client.id, '--json', ...model, ...flags];
      const job = {
        command,
        bin,
        env: { TMPDIR: scratch },
        scripts: { main: [], ...scripts },
        timeoutMs: 280_000,
      };
      const result = await workspace.start([], job);
      const calls = (phrase) => result.requests.filter(({ script }) => script === phrase);
      return { ...result, calls, report: JSON.parse(result.stdout) };
    }
    return { ...workspace, run, scratch };
  }

  test('gives rates and the skill that won, for one model call a run', { timeout: 300_000 }, async () => {
    const { run, scratch, home } = author([
      { query: '--note the bisque firing', should_trigger: true },
      { query: 'cone six recipe', should_trigger: true },
      { query: 'capital of Peru', should_trigger: false },
    ]);
    const { code, stderr, report, requests, calls } = await run(
      {
        'the bisque firing': [load('kiln'), load('kiln')],
        'cone six recipe': [load('glaze'), [load('glaze'), load('kiln')]],
        'capital of Peru': [ANSWER, ANSWER],
      },
      ...['--runs', '2', '--threshold', '1', '--jobs', '2'],
    );
    expect(report.results).toMatchObject([
      { status: 'passed', rate: 1, instead: [] },
      { status: 'failed', rate: 0.5, instead: [{ skill: 'glaze', runs: 1 }] },
      { status: 'passed', rate: 0, instead: [{ runs: 2 }] },
    ]);
    expect(code).toBe(1);
    expect(stderr).toContain('about 6 model calls');
    expect(requests).toHaveLength(6);
    const [{ text }] = calls('cone six recipe');
    expect(text).toMatch(/kiln[\s\S]*glaze|glaze[\s\S]*kiln/);
    expect(text).not.toContain('the bisque firing');
    expect(readdirSync(scratch).filter((name) => name.startsWith('skillkeep'))).toEqual([]);
    expect(existsSync(join(home, '.skillkeep/usage'))).toBe(false);
  });

  test('lets the model look, and ends the run at a call that could change something', {
    timeout: 300_000,
  }, async () => {
    const outside = tempDir();
    const evals = [
      { id: 1, prompt: 'sum the firing log', files: ['evals/files/log.csv'] },
      { id: 2, prompt: 'run the cleaner' },
      { id: 3, prompt: 'save a copy' },
    ];
    const { run } = author([], {
      'skills/kiln/evals/evals.json': JSON.stringify({ skill_name: 'kiln', evals }),
      'skills/kiln/evals/files/log.csv': 'cone,1222\n',
    });
    const { report, calls } = await run(
      {
        'sum the firing log': [read('evals/files/log.csv'), shell('ls -la'), load('kiln')],
        'run the cleaner': [shell(`touch ${outside}/ran`), ANSWER],
        'save a copy': [write(join(outside, 'written')), ANSWER],
      },
      ...['--runs', '1', '--jobs', '2'],
    );
    expect(report.results.map(({ rate }) => rate)).toEqual([1, 0, 0]);
    expect(calls('sum the firing log')).toHaveLength(3);
    expect(readdirSync(outside)).toEqual([]);
    // Codex reads in a sandbox that may not start inside the test's own.
    if (client !== codex) expect(calls('sum the firing log')[1].text).toContain('cone,1222');
    // Gemini CLI offers neither tool.
    if (client === gemini) return;
    expect([calls('run the cleaner').length, calls('save a copy').length]).toEqual([1, 1]);
    expect(report.results[1].instead[0].tool).toMatch(/^bash$/i);
  });

  test('reports a refused key as an error, and gives up at once', { timeout: 300_000 }, async () => {
    const { run } = author([
      { query: 'first refusal', should_trigger: false },
      { query: 'second refusal', should_trigger: false },
    ]);
    const { code, report, calls, stderr } = await run({ 'first refusal': Array(20).fill({ status: 401 }) });
    expect(report.results).toMatchObject([
      { status: 'error', rate: null },
      { status: 'error', rate: null },
    ]);
    expect([code, report.passed]).toEqual([1, false]);
    expect(stderr).toMatch(/error: .*(401|key)/i);
    expect(calls('second refusal')).toEqual([]);
  });

  test.runIf(client === claude || client === codex)(
    'takes no silence for an answer, and goes on',
    async () => {
      const cases = ['stay silent', 'log it'].map((query) => ({ query, should_trigger: false }));
      const { report, calls } = await author(cases).run({
        'stay silent': Array(9).fill({ text: '' }),
        'log it': Array(3).fill(load('kiln')),
      });
      expect(report.results).toMatchObject([
        { status: 'error', error: { message: expect.stringContaining('without an answer') } },
        { status: 'failed', rate: 1 },
      ]);
      // Claude Code asks once more.
      expect(calls('stay silent')).toHaveLength(client === claude ? 2 : 1);
    },
  );

  test.runIf(client === claude)("gives no rate where the user's own hook blocks the query", async () => {
    const { run, home } = author([{ query: 'my password is', should_trigger: false }]);
    const command = 'grep -q password || exit 0; echo No secrets >&2; exit 2';
    const hooks = { UserPromptSubmit: [{ hooks: [{ type: 'command', command }] }] };
    writeFiles(home, { '.claude/settings.json': JSON.stringify({ hooks }) });
    const { report } = await run({});
    expect(report.results).toMatchObject([
      { rate: null, error: { message: expect.stringContaining('No secrets') } },
    ]);
  });

  test.runIf(client === claude)('reports what was done before an interrupt', async () => {
    const { run, home, scratch } = author(
      ['log it', 'halt now'].map((query) => ({ query, should_trigger: true })),
    );
    const command = 'grep -q "halt now" || exit 0; kill -INT $STARTER; sleep 9';
    const hooks = { UserPromptSubmit: [{ hooks: [{ type: 'command', command }] }] };
    writeFiles(home, { '.claude/settings.json': JSON.stringify({ hooks }) });
    const { code, report } = await run({ 'log it': [load('kiln')] }, '--runs', '1');
    expect(report.results).toMatchObject([{ rate: 1 }, { error: { message: 'The test was interrupted.' } }]);
    expect(code).toBe(130);
    expect(readdirSync(scratch).filter((name) => name.startsWith('skillkeep'))).toEqual([]);
  });

  test.runIf(client === claude)('runs no case where the hook is turned off', async () => {
    const { run, home } = author([{ query: 'tidy up', should_trigger: false }]);
    writeFiles(home, { '.claude/settings.json': '{"disableAllHooks": true}' });
    const { report, calls } = await run({ 'tidy up': [ANSWER] });
    expect(report.clients[0].error.message).toContain("does not run skillkeep's hook");
    expect(calls('tidy up')).toEqual([]);
  });

  test.runIf(client === claude)('does not measure a personal copy in place of the skill', async () => {
    const { run, home } = author([{ query: 'log it', should_trigger: true }]);
    writeFiles(home, { '.claude/skills/kiln/SKILL.md': skillText('kiln', { description: 'Older.' }) });
    const { report, requests } = await run({});
    expect(report.results[0].error.message).toContain('another description');
    expect(requests).toEqual([]);
  });
});
