import { cutTo } from './table.js';
import { isTerminal, oneLine, paint, widthOf, write } from './terminal.js';

let isShown = false;

function show(activity: string): void {
  write(
    'stderr',
    `\r\u001b[K${paint('dim', cutTo(widthOf('stderr') - 1, `${oneLine(activity)} …`), 'stderr')}`,
  );
  isShown = true;
}

/** A log needs no progress, but should say why nothing is happening. */
function tellIfWaiting(activity: string): void {
  if (activity.startsWith('Waiting')) write('stderr', `${activity}.\n`);
}

/** Call it before anything else is written to the terminal. */
export function clearProgress(): void {
  if (isShown) write('stderr', '\r\u001b[K');
  isShown = false;
}

/** On a terminal, shows one line of what `work` is doing until it ends. */
export async function withProgress<Result>(
  work: (onProgress?: (activity: string) => void) => Promise<Result>,
): Promise<Result> {
  try {
    return await work(isTerminal('stderr') && process.env.TERM !== 'dumb' ? show : tellIfWaiting);
  } finally {
    clearProgress();
  }
}
