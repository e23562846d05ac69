import { basename } from 'node:path';
import type { TreeFile } from '../../disk/tree.js';
import { type FileReport, TOP } from './file-report.js';

/** What may stand before a command, and then the folders of its path. */
const COMMAND_START = /(^\s*(?:\$ )?|`|(?:&&|;|\$\() ?)("?[\w${}<>~./-]*\/)?$/;

const INTERPRETER =
  /\b(?:python[\d.]*|node|(?:ba|z)?sh|uv run|bun|tsx|deno run|ruby|perl|pwsh|source) +(?:-\S+ +)*\S*$/;

/** `readPages` gives the skill's Markdown, which says how the script is started. */
export function checkScript(
  report: FileReport,
  { path, kind }: TreeFile,
  text: string,
  readPages: () => string,
): void {
  const hasShebang = /^#! ?\//.test(text);
  const carriageReturn = (/\.(ba|z)?sh$/.test(path) ? /\r\n/ : /^#! ?\/.*\r\n/).exec(text);
  if (carriageReturn) {
    report.add('script-crlf', {
      at: { line: report.spanAt(carriageReturn.index).line },
      message: 'The script has CRLF line ends, so it fails on Linux and macOS.',
      hint: 'Save it with LF line ends.',
      fix: 'use-line-feeds',
    });
  }
  if (hasShebang && kind === 'file' && process.platform !== 'win32' && isRunByName(path, readPages())) {
    report.add('script-not-executable', {
      at: TOP,
      message: 'The script starts with "#!" but is not executable, so it cannot be run by its name.',
      hint: 'Run "chmod +x" on it.',
      fix: 'make-executable',
    });
  }
}

/** Whether the instructions start a command with the script. One that they never name counts if it is a shell's. */
function isRunByName(path: string, instructions: string): boolean {
  const name = basename(path);
  const lines = instructions.split('\n').filter((line) => line.includes(name));
  if (lines.length === 0) return /^[^.]+(?:\.(?:ba|z)?sh)?$/.test(name);
  if (lines.some((line) => INTERPRETER.test(line.slice(0, line.indexOf(name)).slice(-200)))) return false;
  return lines.some((line) => {
    const at = line.indexOf(name);
    const [, opening, folder] = COMMAND_START.exec(line.slice(Math.max(0, at - 200), at)) ?? [];
    const isBareMention = opening === '`' && !/^"?[.${]/.test(folder ?? '') && line[at + name.length] === '`';
    return opening !== undefined && !!folder && !isBareMention;
  });
}
