import { ANY_TEXT, isKnown, type Word } from '../action.js';
import { runningScript } from './builtins.js';
import {
  byProgram,
  doubting,
  type Effects,
  guessing,
  type ProgramAnalyser,
  STARTS_OTHERS,
  UNKNOWN_OPTIONS,
} from './effects.js';
import { find } from './find.js';
import { type Arguments, argumentReader } from './options.js';
import { powerShellProgram } from './powershell-program.js';
import { filledIn, mayBeOption, maySplit, UNKNOWN_WORD, UNKNOWN_WORDS } from './words.js';

/** A program that starts its operands. An option that is not listed might take one of them as its value. */
function wrapper(list: string, read: (given: Arguments) => Effects): ProgramAnalyser {
  const readArguments = argumentReader(list, true);
  return (args) => {
    const given = readArguments(args);
    return given.hasUnlisted || given.open.length > 0
      ? UNKNOWN_OPTIONS
      : { files: given.files, ...read(given) };
  };
}

function direct({ operands, files }: Arguments): Effects {
  return { readOnly: files.length === 0, implied: files.length === 0, runs: [operands] };
}

/** The first operand is a duration, a priority or the like. */
function afterOne({ operands: [first, ...command] }: Arguments): Effects {
  if (first && (maySplit(first) || mayBeOption(first))) return UNKNOWN_OPTIONS;
  return command[0]?.text[0] === '-' ? UNKNOWN_OPTIONS : { runs: [command] };
}

function withEnvironment({ operands, options }: Arguments): Effects {
  const start = operands.findIndex((word) => !word.text.includes('=') || maySplit(word));
  const settings = start < 0 ? operands : operands.slice(0, start);
  if (operands[start]?.text === '-') return UNKNOWN_OPTIONS;
  return {
    assigns: [...settings, ...(options.get('--unset') ?? [])].map(({ text }) => text.split('=', 1)[0] ?? ''),
    chdir: options.get('--chdir')?.slice(-1),
    runs: [operands.slice(settings.length)],
  };
}

function xargs({ operands, options }: Arguments): Effects {
  const [mark, another] = options.get('-I') ?? [];
  const command = operands.length > 0 ? operands : [{ text: 'echo' }];
  if (!mark) return { readOnly: true, runs: [[...command, UNKNOWN_WORDS]] };
  // A later `-n` or `-L` cancels `-I`, and an unknown word may hold the mark.
  const isUnclear = another || options.has('-n') || options.has('-L') || ![mark, ...command].every(isKnown);
  return isUnclear ? UNKNOWN_OPTIONS : { readOnly: true, runs: [filledIn(command, mark.text, ANY_TEXT)] };
}

const SHELL_OPTION = /^(?:-[ceuxvlnf]*o?|pipefail|errexit|nounset|--(?:norc|noprofile|login))$/;

/** Whether another shell may read the code differently from bash. */
export function differsFromBash(code: string): boolean {
  return /\$['"[]|&>|\[\[|\(\(|\{\w+\}[<>]|\d\d[<>]|\+=|\]=|\b(?:time|select)\b/.test(code);
}

function shell(args: readonly Word[], isBash: boolean): Effects {
  const isOption = ({ text }: Word, at: number): boolean =>
    SHELL_OPTION.test(text) && text !== '-' && (text[0] === '-') !== /^-\w*o$/.test(args[at - 1]?.text ?? '');
  const count = args.findIndex((word, at) => !isOption(word, at));
  const operand = args[count];
  if (!operand) return { doubt: runningScript(UNKNOWN_WORD).doubt, loads: [{ language: 'shell' }] };
  if (/^[-+]/.test(operand.text) || /^-\w*o$/.test(args[count - 1]?.text ?? '')) return UNKNOWN_OPTIONS;
  if (!args.slice(0, count).some(({ text }) => /^-\w*c/.test(text))) {
    const effects = runningScript(operand);
    return { ...effects, files: [...(effects.files ?? []), ...guessing(args.slice(count + 1))] };
  }
  const differs = !isBash && differsFromBash(operand.text);
  return {
    readOnly: true,
    code: operand,
    ...(differs && doubting('blind', 'this shell reads it differently from bash')),
  };
}

export const WRAPPERS: [string, ProgramAnalyser][] = byProgram({
  env: wrapper('-i,--ignore-environment -0 -v --unset,-u= --chdir,-C=', (given) => ({
    ...withEnvironment(given),
    readOnly: true,
    // Without a command, it prints the environment.
    implied: given.options.size === 0 && given.operands.some(({ text }) => !text.includes('=')),
  })),
  'cross-env': wrapper('', (given) => ({ ...withEnvironment(given), vouches: true })),
  'sudo doas': wrapper(
    '-u,--user= -g,--group= --chdir,-D= -n,--non-interactive -E,--preserve-env -H -S -k -b',
    withEnvironment,
  ),
  nice: wrapper('-n,--adjustment= -0 -1 -2 -3 -4 -5 -6 -7 -8 -9', direct),
  time: wrapper('-p -v,--verbose -l -a -f,--format= -o,--output>', direct),
  stdbuf: wrapper('-i,--input= -o,--output= -e,--error=', direct),
  ionice: wrapper('-c= -n= -t', direct),
  'nohup setsid busybox unbuffer': wrapper('-f -w', ({ operands }) => ({ runs: [operands] })),
  'timeout gtimeout': wrapper('-s,--signal= -k,--kill-after= -v --foreground --preserve-status', (given) => ({
    ...afterOne(given),
    readOnly: true,
    implied: true,
  })),
  'taskset chrt flock': wrapper('-n -x -s -w= -c -f -r', afterOne),
  xargs: wrapper(
    '-0,--null -r,--no-run-if-empty -t -x -I= -n,--max-args= -L= -P,--max-procs= -d,--delimiter= -s= -a,--arg-file<',
    xargs,
  ),
  valgrind(args): Effects {
    const start = args.findIndex((word) => word.text[0] !== '-' || maySplit(word));
    return { files: guessing(args), runs: [args.slice(start < 0 ? args.length : start)] };
  },
  find,
  'pwsh powershell': powerShellProgram,
  bash: (args) => shell(args, true),
  'sh dash ash ksh zsh': (args) => shell(args, false),
  'su runuser pkexec sg chroot nsenter unshare bwrap setpriv prlimit setarch fakeroot systemd-run': () =>
    STARTS_OTHERS,
  'watch parallel script strace ltrace gdb at batch tmux screen entr hyperfine caffeinate': () =>
    STARTS_OTHERS,
  'fish csh tcsh mksh rbash cmd wsl noglob nocorrect repeat': () => STARTS_OTHERS,
});
