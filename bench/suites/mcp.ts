import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { Client, StreamableHTTPClientTransport } from '@modelcontextprotocol/client';
import { emptyEnvironment, median, milliseconds, scratch } from '../measure.js';
import { copiesOf, type Request, readSet, writeSkills } from '../retrieval.js';
import type { Suite } from '../suite.js';

const CLIENTS = 100;
const SECONDS = 60;

export const run: Suite = async (bench) => {
  const { skills, requests } = readSet(bench, 'nvidia');
  const root = writeSkills(scratch(bench), copiesOf(skills, 3000));
  const server = spawn(bench.node24, [bench.cli, 'serve', root, '--port', '0'], {
    env: emptyEnvironment(bench.node24, scratch(bench)),
    stdio: ['ignore', 'pipe', 'ignore'],
  });
  const memory: number[] = [];
  const sampler = setInterval(() => memory.push(residentMegabytes(server.pid)), 1000);
  const tally: Tally = { times: [], errors: 0 };
  try {
    const url = new URL(String(await once(server.stdout, 'data')));
    const end = performance.now() + SECONDS * 1000;
    await Promise.all(Array.from({ length: CLIENTS }, (_, nth) => work(url, nth, requests, end, tally)));
  } finally {
    clearInterval(sampler);
    server.kill();
  }
  bench.report({
    work: `${CLIENTS} HTTP clients search and load for ${SECONDS} s, 3,000 skills`,
    ours: `${tally.errors} errors`,
    beside: `${tally.times.length.toLocaleString('en-US')} calls, median ${milliseconds(median(tally.times))}`,
    target: 'no error',
    met: tally.errors === 0,
  });
  // The first third builds the index and grows the heap to its working size.
  const [middle, last] = [median(memory.slice(-40, -20)), median(memory.slice(-20))];
  bench.report({
    work: "The server's memory in the last 20 s",
    ours: `${last} MB`,
    beside: `${middle} MB in the 20 s before`,
    target: 'flat: within 10%',
    met: last <= 1.1 * middle,
  });
};

interface Tally {
  readonly times: number[];
  errors: number;
}

/** One client; every other one speaks the older protocol. */
async function work(url: URL, nth: number, requests: Request[], end: number, tally: Tally): Promise<void> {
  const client = new Client(
    { name: 'bench', version: '1' },
    nth % 2 ? { versionNegotiation: { mode: 'auto' } } : {},
  );
  await client.connect(new StreamableHTTPClientTransport(url));
  const call = async (name: string, input: Record<string, unknown>): Promise<string> => {
    const started = performance.now();
    const result = await client.callTool({ name, arguments: input }).catch(() => undefined);
    tally.times.push(performance.now() - started);
    if (!result || result.isError) tally.errors++;
    return JSON.stringify(result?.content ?? '');
  };
  for (let turn = nth; performance.now() < end; turn += CLIENTS) {
    const hits = await call('search_skills', { query: requests[turn % requests.length]?.query });
    const name = /<name>(.+?)<\/name>/.exec(hits)?.[1];
    if (name) await call('skill', { name });
  }
  await client.close();
}

function residentMegabytes(pid: number | undefined): number {
  return Math.round(Number(/VmRSS:\s+(\d+)/.exec(readFileSync(`/proc/${pid}/status`, 'utf8'))?.[1]) / 1000);
}
