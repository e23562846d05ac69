import { cutTo } from './table.js';
import { isTerminal, oneLine, paint, widthOf, write } from './terminal.js';

const LOG_EVERY_MS = 10_000;

let isShown = false;

function show(activity: string): void {
  write(
    'stderr',
    `\r\u001b[K${paint('dim', cutTo(widthOf('stderr') - 1, `${oneLine(activity)} …`), 'stderr')}`,
  );
  isShown = true;
}

/** A log needs no running count, but should say why a command is taking long. */
function logger(): (activity: string) => void {
  let lastLine = Date.now();
  return (activity) => {
    const isDue = /^Fetching .*iB|^Testing /.test(activity) && Date.now() - lastLine > LOG_EVERY_MS;
    if (!isDue && !activity.startsWith('Waiting')) return;
    lastLine = Date.now();
    write('stderr', `${oneLine(activity)}.\n`);
  };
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
    return await work(isTerminal('stderr') && process.env.TERM !== 'dumb' ? show : logger());
  } finally {
    clearProgress();
  }
}
