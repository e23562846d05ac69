import { isKnown, type Word } from '../action.js';
import {
  byProgram,
  type Code,
  doubting,
  type Effects,
  guessing,
  type ProgramAnalyser,
  STARTS_OTHERS,
  using,
} from './effects.js';
import { argumentReader } from './options.js';
import { mayBeOption } from './words.js';

const INLINE = /^(?:-|-[a-zA-Z]*[ceEpr]|eval|--eval|--print|--input-type|\/dev\/stdin)(?:$|[^a-z-])/;

const SOURCE = /^[^\s'"]+\.(?:py|[cm]?[jt]s|rb|pl|php)$/;

function asksVersion(args: readonly Word[]): boolean {
  return args.length === 1 && args[0]?.text === '--version';
}

/** `script` is the first operand, unless an option that we do not know comes first. */
function interpreter(args: readonly Word[]): Effects {
  if (asksVersion(args)) return { readOnly: true };
  const [script] = args.slice(/^-[uB]$/.test(args[0]?.text ?? '') ? 1 : 0);
  const files = guessing(args);
  if (script && isKnown(script) && !/^(?:-|eval$|\/dev\/stdin$)/.test(script.text))
    return { files, script, loads: [{ file: script, language: 'other' }] };
  const loads: Code[] = args
    .filter(({ text }) => SOURCE.test(text))
    .slice(0, 1)
    .map((file) => ({ file, language: 'other' }));
  if (script && !args.some((word) => mayBeOption(word) || INLINE.test(word.text))) {
    return { files, loads: args[0]?.text === '-m' || loads.length === 0 ? undefined : loads };
  }
  const readsInput = !script || args.some(({ text }) => text === '-' || text === '/dev/stdin');
  loads.push({ text: readsInput ? undefined : args.map(({ text }) => text).join('\n'), language: 'other' });
  const strings = args.flatMap(({ text }) => text.match(/(?<=['"])[^'"\s]+(?=['"])/g) ?? []);
  return {
    ...doubting('code', 'the commands in inline code are unseen'),
    loads,
    files: [...files, ...guessing(strings.map((text) => ({ text })))],
  };
}

/** With `-i`, these write over the files that they are given. */
function editingInterpreter(args: readonly Word[]): Effects {
  const effects = interpreter(args);
  if (effects.script || !args.some(({ text }) => /^-[pnl0-9]*i/.test(text))) return effects;
  return {
    ...effects,
    files: [...(effects.files ?? []), ...guessing(args, 'write'), ...using(args.slice(-1), 'write')],
  };
}

const VERSION = /(?<=\w)@[\w.^~-]+$/;

// An option that takes a value and is missing here would hide the command after it.
const VALUED = `--package,--with,--with-editable,--with-requirements,--from,--spec,--python,--extra,--group=
  --project,--directory,--dir,--cwd,--prefix,--env-file,--filter,--workspace,--registry,--index,--name=`;

/** `npx eslint`, `uv run pytest`: deny rules see the inner command too. */
function runner(list: string, verb?: RegExp): ProgramAnalyser {
  const read = argumentReader(`${VALUED} ${list}`, true);
  return (args) => {
    if (asksVersion(args)) return { readOnly: true };
    if (args.some(({ text }) => /^--(?:script-shell|node-options)\b/.test(text))) return STARTS_OTHERS;
    const outer = read(args);
    if (verb && !verb.test(outer.operands[0]?.text ?? '')) return { files: guessing(args) };
    const { operands, startsOthers } = verb ? read(outer.operands.slice(1)) : outer;
    if (startsOthers || outer.startsOthers) return STARTS_OTHERS;
    const command = operands.map((word, at) =>
      at > 0 ? word : { ...word, text: word.text.replace(VERSION, '') },
    );
    const hasOptions = args.length > operands.length + (verb ? 1 : 0);
    return {
      files: guessing(args),
      vouches: true,
      runs: [command],
      loads:
        operands[0] && SOURCE.test(operands[0].text) ? [{ file: operands[0], language: 'other' }] : undefined,
      script: hasOptions ? undefined : operands[0],
    };
  };
}

const makeArguments = argumentReader('-f,--file,--makefile= -C,--directory= -I,-o,-W,-E,--eval=');

function make(args: readonly Word[]): Effects {
  const { options } = makeArguments(args);
  const files = options.get('-f') ?? ['GNUmakefile', 'makefile', 'Makefile'].map((text) => ({ text }));
  return {
    files: guessing(args),
    chdir: options.get('-C'),
    loads: files.map((file) => ({ file: file.text === '-' ? undefined : file, language: 'make' })),
  };
}

const SHELL_MODE = '-c,--call,--shell-mode!';

/** Interpreters, and programs that start a project's own tools. */
export const RUNNERS: [string, ProgramAnalyser][] = byProgram({
  'python node tsx php': interpreter,
  'make gmake': make,
  'perl ruby': editingInterpreter,
  'deno bun': (args) => interpreter(args.slice(args[0]?.text === 'run' ? 1 : 0)),
  'npx bunx uvx': runner(`-p= -w= ${SHELL_MODE}`),
  npm: runner(`-w= -C= ${SHELL_MODE}`, /^(?:exec|x)$/),
  'pnpm yarn bundle': runner(`-p= -F= -C= ${SHELL_MODE}`, /^(?:exec|dlx)$/),
  'uv poetry pipenv pipx pdm hatch conda mamba micromamba': runner('-p= -n= -w= -C=', /^run$/),
  'dotenv xvfb-run': runner('-e= -f= -s= -v='),
});
