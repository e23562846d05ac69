import { basename } from 'node:path';
import type { TreeFile } from '../../disk/tree.js';
import { type FileReport, TOP } from './file-report.js';

/** What may stand before a command, and then the folders of its path. */
const COMMAND_START = /(^\s*(?:\$ )?|`|(?:&&|;|\$\() ?)("?[\w${}<>~./-]*\/)?$/;

const INTERPRETER =
  /\b(?:python[\d.]*|node|(?:ba|z)?sh|uv run|bun|tsx|deno run|ruby|perl|pwsh|source)"? +(?:--with \S+ +|-\S+ +)*\S*$/;

/** `readPages` gives the skill's Markdown, which says how the script is started. */
export function checkScript(
  report: FileReport,
  { path, kind }: TreeFile,
  text: string,
  readPages: () => string,
): void {
  const hasShebang = /^#! ?\//.test(text);
  const isShell = /\.(ba|z)?sh$/.test(path) || /^#! ?\/\S*[/ ](?:env +)?(?:ba|z)?sh\b/.test(text);
  // Python and Node read CRLF, so there only the `#!` line fails, when the script is run by its name.
  const needsLineFeeds = (): boolean => isShell || (hasShebang && isRunByName(path, readPages()));
  const found = (isShell ? /\r\n/ : /^#! ?\/.*\r\n/).exec(text);
  const carriageReturn = found && needsLineFeeds() ? found : undefined;
  if (carriageReturn) {
    report.add('script-crlf', {
      at: { line: report.spanAt(carriageReturn.index).line },
      message: 'The script has CRLF line ends, so it fails on Linux and macOS.',
      hint: 'Save it with LF line ends.',
      fix: 'use-line-feeds',
    });
  }
  if (!hasShebang || kind !== 'file' || process.platform === 'win32') return;
  // A template is run only after it has been copied, and PowerShell asks for no executable bit.
  const isRun = !/^(?:templates|assets)\/|\.ps1$/.test(path) && isRunByName(path, readPages());
  // A shell script that no page names is presumably started by its name, by somebody.
  if (isRun || (isShell && !readPages().includes(basename(path)))) {
    report.add('script-not-executable', {
      at: TOP,
      message: 'The script starts with "#!" but is not executable, so it cannot be run by its name.',
      hint: 'Run "chmod +x" on it.',
      fix: 'make-executable',
      severity: isRun ? undefined : 'info',
    });
  }
}

/** Whether the instructions start a command with the script. */
function isRunByName(path: string, instructions: string): boolean {
  const name = basename(path);
  const lines = instructions.split('\n').filter((line) => line.includes(name));
  if (lines.some((line) => INTERPRETER.test(line.slice(0, line.indexOf(name)).slice(-200)))) return false;
  return lines.some((line) => {
    const at = line.indexOf(name);
    const before = line.slice(Math.max(0, at - 200), at);
    const [whole = '', opening, folder = ''] = COMMAND_START.exec(before) ?? [];
    const written = folder.replace(/^"/, '') + name;
    const after = line.slice(at + name.length);
    // Its copy in the user's project may have the same name.
    if (opening === undefined || !(written === `./${name}` || (folder && `/${written}`.endsWith(`/${path}`))))
      return false;
    if (opening !== '`')
      return /^"?(?:$| +[^\s#(—–-]| +--?\w| +#)/.test(after) && (written !== path || after !== '');
    // Told in a sentence to run `scripts/fill.py`, a model puts the interpreter in front.
    if (/\.(?:py|[cm]?[jt]s|rb)$/.test(name) && !written.startsWith('./')) return false;
    const isOrdered = /\b(?:run|execute|invoke|call)\W*$/i.test(before.slice(0, -whole.length));
    return /^"? /.test(after) || (isOrdered && /^"?`/.test(after));
  });
}
