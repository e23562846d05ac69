import { ANY_TEXT, isKnown, type Word } from '../action.js';
import {
  byProgram,
  doubting,
  type Effects,
  guessing,
  type ProgramAnalyser,
  UNKNOWN_OPTIONS,
  using,
} from './effects.js';
import { argumentReader } from './options.js';
import { mayBeOption, maySplit, UNKNOWN_WORD } from './words.js';

const EVALUATES = doubting('blind', 'it can evaluate its arguments as code');
const REDEFINES = doubting('blind', 'it changes what later commands mean');
const SAFE_SETTINGS = /^(?:[-+][euxvfnCE]*o?|pipefail|errexit|nounset|xtrace|noglob|noclobber)$/;

/** A builtin that assigns to the variables that its operands, or the value of `option`, name. */
function assigning(list: string, option?: string): ProgramAnalyser {
  const read = argumentReader(list, true);
  return (args) => {
    const { options, operands, hasUnlisted, open } = read(args);
    if (hasUnlisted || open.length > 0) return EVALUATES;
    const names = [...operands, ...(options.get(option ?? '') ?? [])];
    return { readOnly: true, assigns: names.map(({ text }) => text) };
  };
}

const declarationArguments = argumentReader('-x -r -g -p', true);

function declaring(args: readonly Word[], mayBeArray: boolean): Effects {
  const { operands, hasUnlisted, open } = declarationArguments(args);
  // Given to a variable that is an array already, a quoted `(…)` is expanded again.
  const isList = ({ text }: Word): boolean => text.includes('=(') || text.includes(`=${ANY_TEXT}`);
  if (hasUnlisted || open.length > 0 || operands.some(maySplit) || (mayBeArray && operands.some(isList))) {
    return EVALUATES;
  }
  return { assigns: operands.map(({ text }) => text.split(/\+?=/, 1)[0] ?? '') };
}

function changeFolder(args: readonly Word[]): Effects {
  const [target, another] = args[0]?.text === '--' ? args.slice(1) : args;
  const isPlain = target && !another && isKnown(target) && !/^[-+]/.test(target.text);
  return { readOnly: true, enters: isPlain ? target : UNKNOWN_WORD };
}

/** `test -v 'a[$(command)]'` runs the command. */
function test(args: readonly Word[]): Effects {
  const mayTestVariable = (word: Word, at: number): boolean => {
    const next = args[at + 1];
    const mayBeFlag = word.text === '-v' || (!isKnown(word) && /^[-\p{Cc}]/u.test(word.text));
    return maySplit(word) || (mayBeFlag && !!next && (!isKnown(next) || next.text.includes('[')));
  };
  return args.some(mayTestVariable) ? EVALUATES : { readOnly: true };
}

function printf(args: readonly Word[]): Effects {
  const hasOptions = args[0]?.text !== '--';
  const format = args[hasOptions ? 0 : 1];
  // `-v name` and `%n` assign, and bash evaluates a subscript in the name.
  if (!format || !isKnown(format) || (hasOptions && /^-(?:[^-]|$)/.test(format.text))) return EVALUATES;
  return /%[^a-zA-Z%]*[hjlLtz]*n/.test(format.text) ? EVALUATES : { readOnly: true };
}

function trap(args: readonly Word[]): Effects {
  const [code] = args[0]?.text === '--' ? args.slice(1) : args;
  if (!code || code.text === '-' || code.text === '') return {};
  // It may run at any later point, in any folder.
  return { code, chdir: [UNKNOWN_WORD], enters: UNKNOWN_WORD };
}

const commandArguments = argumentReader('-p -v -V', true);
const execArguments = argumentReader('-c -l', true);

export const BUILTINS: [string, ProgramAnalyser][] = byProgram({
  'cd pushd': changeFolder,
  popd: () => ({ readOnly: true, enters: UNKNOWN_WORD }),
  ': true false': () => ({ readOnly: true, implied: true }),
  'echo pwd type exit return break continue shift dirs': () => ({ readOnly: true }),
  'test [': test,
  printf,
  read: assigning('-r -s -d= -n= -N= -p= -t= -u= -a=', '-a'),
  'mapfile readarray': assigning('-t -d= -n= -s= -u='),
  unset: assigning('-v'),
  'export local': (args) => declaring(args, false),
  'declare typeset readonly': (args) => declaring(args, true),
  wait: (args) =>
    args.some((word) => mayBeOption(word) || /^-.*p/.test(word.text)) ? EVALUATES : { readOnly: true },
  jobs: (args) => (args.every(({ text }) => /^-[lprs]+$/.test(text)) ? { readOnly: true } : EVALUATES),
  set: (args) => (args.every(({ text }) => SAFE_SETTINGS.test(text)) ? { readOnly: true } : REDEFINES),
  // In zsh, this makes a wildcard that matches nothing behave as in bash.
  setopt: (args) => (/^(?:\+o |no_?)nomatch$/.test(args.map(({ text }) => text).join(' ')) ? {} : REDEFINES),
  'alias hash enable shopt bind complete history': (args) => (args.length > 0 ? REDEFINES : {}),
  'let getopts compgen fc': () => EVALUATES,
  trap,
  eval(args): Effects {
    if (args[0]?.text[0] === '-') return UNKNOWN_OPTIONS;
    const code = args.every(isKnown) ? { text: args.map(({ text }) => text).join(' ') } : UNKNOWN_WORD;
    return { readOnly: true, inShell: true, code };
  },
  'source .': ([script = UNKNOWN_WORD]) => ({ ...runningScript(script, true), enters: UNKNOWN_WORD }),
  'command builtin'(args): Effects {
    const { options, operands, hasUnlisted, open } = commandArguments(args);
    if (hasUnlisted || open.length > 0) return UNKNOWN_OPTIONS;
    if (options.has('-v') || options.has('-V')) return { readOnly: true };
    return { readOnly: true, implied: true, inShell: true, runs: [operands] };
  },
  exec(args): Effects {
    const { operands, hasUnlisted, open } = execArguments(args);
    return hasUnlisted || open.length > 0 ? UNKNOWN_OPTIONS : { readOnly: true, runs: [operands] };
  },
});

/** A shell script's commands are unseen; when it comes down a pipe, so is which script it is. */
export function runningScript(script: Word, inShell = false): Effects {
  const isDevice = /(?:^|\/)(?:dev|proc)\/|^-/.test(script.text);
  const loads =
    isDevice || maySplit({ ...script, text: script.text.replace(/.*\//s, '') })
      ? undefined
      : [{ file: script, language: 'shell' as const, inShell }];
  if (!isKnown(script) || isDevice) {
    return {
      ...doubting('blind', 'it runs code that is not known beforehand'),
      loads,
      files: loads && guessing([script]),
    };
  }
  return {
    ...doubting('code', 'the commands in a script are unseen'),
    loads,
    script,
    files: using([script], 'read'),
  };
}
