import MarkdownIt from 'markdown-it';
import { expect, test } from 'vitest';
import { executable, skillText } from '../support/files.js';
import { commit } from '../support/git.js';
import { serve } from '../support/servers.js';
import { TOKEN } from './github.js';
import { runJob } from './runner.js';
import { LOUD, makeTeam, pushToPullRequest } from './team.js';

async function teamWithPullRequest(files = {}) {
  const team = await makeTeam();
  commit(team.source.dir, {
    'pdf/SKILL.md': skillText('pdf', { body: LOUD }),
    'pdf/run.sh': executable('#!/bin/sh\n'),
    ...files,
  });
  const event = await pushToPullRequest(team.project, () => team.project.ok('update', '--accept', 'pdf'));
  return { ...team, event };
}

test("it keeps one comment current, past a page of others' comments that have its marker", async () => {
  const { hub, project, event } = await teamWithPullRequest();
  const run = await runJob(hub, 'review', event);
  expect(run, run.log).toMatchObject({ code: 0, commands: [], outputs: { 'needs-consent': 'true' } });
  const { body } = hub.comments[0];
  expect(body).toContain('1 item changed');
  expect(body).toContain(run.summary.trim());
  const outsideCode = new MarkdownIt({ html: true }).render(body).replace(/<pre>.*?<\/pre>/gs, '');
  expect(body).toContain('@octocat');
  expect(outsideCode).not.toMatch(/octocat|Fixes/);

  const copies = Array.from({ length: 120 }, () => ({
    ...hub.comments[0],
    user: { login: 'github-actions' },
  }));
  hub.comments = [...copies, hub.comments[0]].map((comment, at) => ({ ...comment, id: at + 1 }));
  await runJob(hub, 'review', event);
  await pushToPullRequest(project, () => project.write({ 'skillkeep.json': '{"misspelt": 1}' }));
  expect((await runJob(hub, 'review', event)).code).toBe(1);
  expect(hub.comments[120].body).toMatch(/cannot be reviewed.*misspelt/s);
  expect(hub.writes).toEqual(['POST issues/7/comments', 'PATCH issues/comments/121']);
});

test('a pull request that leaves skills alone gets no comment, though its base has moved', async () => {
  const { hub, project, source } = await makeTeam();
  await pushToPullRequest(project, () => project.write({ 'README.md': 'One.' }));
  commit(source.dir, { 'pdf/notes.md': 'New.' });
  await project.ok('update');
  commit(project.dir);
  const event = await pushToPullRequest(project, () => project.write({ 'README.md': 'Two.' }));
  expect(await runJob(hub, 'review', event)).toMatchObject({
    code: 0,
    outputs: { 'needs-consent': 'false' },
  });
  expect(hub.writes).toEqual([]);
  expect((await runJob(hub, 'review', { ...event, depth: 1 })).commands).toEqual([
    expect.stringContaining('fetch-depth: 2'),
  ]);
});

test("a fork's review is the job's summary, and a large one fits both limits", async () => {
  const { hub, event } = await teamWithPullRequest({
    'pdf/big.md': 'Ein längerer Satz über nichts.\n'.repeat(50_000),
  });
  const fork = await runJob(hub, 'review', { ...event, isFork: true });
  expect(fork.code, fork.log).toBe(0);
  expect(fork.log).toContain("only in the job's summary");
  expect(fork.summary).toContain('run.sh');
  expect(Buffer.byteLength(fork.summary)).toBeLessThan(2 ** 20);
  expect(fork.summary.length).toBeGreaterThan(65_536);
  expect(hub.comments).toEqual([]);
  expect((await runJob(hub, 'review', event)).code).toBe(0);
  expect(hub.comments[0].body).toContain('Cut to fit a comment');
});

test('it waits out a rate limit, and follows no redirect with the token', async () => {
  const { hub, event } = await teamWithPullRequest();
  const elsewhere = await serve((_, response) => response.end('[]'));
  hub.intercept = () => [307, {}, { location: elsewhere.url }];
  const moved = await runJob(hub, 'review', event);
  expect(moved.code).toBe(1);
  expect(moved.log).not.toContain(TOKEN);
  expect(elsewhere.requests).toEqual([]);

  const limits = [[403, { message: 'You have exceeded a secondary rate limit.' }, { 'retry-after': '0' }]];
  hub.intercept = () => limits.pop();
  expect((await runJob(hub, 'review', event)).code).toBe(0);
  expect(hub.comments).toHaveLength(1);
});
