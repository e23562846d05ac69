import { constants } from 'node:os';

const STOPPING_SIGNALS = ['SIGINT', 'SIGTERM', 'SIGHUP'] as const;

/** Lets `work` end what it has started before the process exits, with the code that a shell gives for the signal. */
export async function untilSignalled(work: (signal: AbortSignal) => Promise<void>): Promise<void> {
  const stop = new AbortController();
  for (const signal of STOPPING_SIGNALS) process.on(signal, () => stop.abort(signal));
  try {
    await work(stop.signal);
  } catch (error) {
    if (!stop.signal.aborted) throw error;
    process.exitCode = 128 + constants.signals[stop.signal.reason as (typeof STOPPING_SIGNALS)[number]];
  }
}
