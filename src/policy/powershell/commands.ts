// Reports one PowerShell command to a line: a cmdlet by its table, and a program as bash would run it.
import { type Action, type Folders, hasGap, programName, type Word } from '../action.js';
import { doubting, guessing } from '../shell/effects.js';
import type { Line } from '../shell/line.js';
import { UNKNOWN_WORD } from '../shell/words.js';
import { type Cmdlet, cmdletNamed, type Reading } from './cmdlets.js';
import { type Bound, bind, SETS_VARIABLE } from './parameters.js';
import {
  type Argument,
  COMPUTED,
  knownText,
  ON_WINDOWS,
  pathWord,
  portablePath,
  SOME_TEXT,
  UNKNOWN,
  type Value,
} from './values.js';

interface Call {
  readonly text: string;
  readonly name: Value;
  readonly args: readonly Argument[];
  readonly input?: Value;
  /** It is run with `.`, in the current scope. */
  readonly isDotted: boolean;
}

interface Result {
  readonly output: Value;
  /** The folders that it enters if it succeeds. */
  readonly entered?: Folders;
}

/** Aliases on Windows, and programs elsewhere. */
const UNIX_PROGRAM = /^(?:cat|ls|rm|rmdir|cp|mv|mkdir|tee|sort|diff|sleep|ps|kill)$/;
/** Cmdlets only where no program has the name. */
const MAY_BE_PROGRAM = /^(?:sc|content|childitem|item)$/;
const BATCH_FILE =
  /\.(?:cmd|bat)$|^(?:npm|npx|pnpm|yarn|corepack|tsc|code|az|gcloud|mvn|gradle|gem|bundle)$/i;
const SEARCHES = /^(?:[efr]?grep|rg)$/;
const UNBOUND = doubting('blind', 'its parameters are not understood');

/** Runs `report`, and adds `more` to the action that it reports first. */
export function perform<Found>(
  line: Line,
  more: Pick<Action, 'variables' | 'spellings'>,
  report: () => Found,
): Found {
  const start = line.actions.length;
  const found = report();
  line.amend(start, (action, at) => ({
    ...action,
    ...(at === 0 ? more : { variables: action.variables ?? more.variables }),
  }));
  return found;
}

export function redirect(text: string, { texts, variables }: Value, line: Line): void {
  const word = texts.length === 1 && texts[0] ? pathWord(texts[0], line.home) : UNKNOWN_WORD;
  perform(line, { variables }, () => line.redirects(text, word, 'write'));
}

export function invoke(call: Call, line: Line): Result {
  const { text, name, args } = call;
  if (name.isBlock) return { output: UNKNOWN };
  const written = knownText(name) ?? '';
  const cmdlet = cmdletNamed(written);
  const isCmdlet = cmdlet !== undefined || /^[a-z]+-[a-z]+$/i.test(written);
  if (isCmdlet && args.some(({ parameter }) => SETS_VARIABLE.test(parameter ?? ''))) {
    line.doubt(text, 'a parameter of it sets a variable');
  }
  if (!cmdlet) return runProgram(call, line, isCmdlet);
  const bound = cmdlet.parameters === undefined ? new Map() : bind(args, cmdlet.parameters);
  const mayBeProgram = UNIX_PROGRAM.test(written) || MAY_BE_PROGRAM.test(written);
  if (!bound && mayBeProgram) return runProgram(call, line, false, cmdlet);
  const result = runCmdlet(call, cmdlet, bound, line);
  if (mayBeProgram && !(ON_WINDOWS && UNIX_PROGRAM.test(written))) runProgram(call, line, false, cmdlet);
  return result;
}

function variablesOf({ args }: Call): string[] {
  return args.flatMap(({ value }) => value?.variables ?? []);
}

function spellingsOf(names: readonly string[], args: readonly Word[]): Word[][] {
  return names.map((text) => [{ text }, ...args]);
}

/** The arguments with every parameter's whole name, and again with the path by its position. */
function speltOut(bound: Bound | undefined, home: string): Word[][] {
  const entries = [...(bound ?? [])].map(([name, { texts }]) => ({
    isPath: name.endsWith('path'),
    words: [`-${name}`, ...texts.filter((text) => text !== 'true')].map((text) => ({
      text: portablePath(text, home),
    })),
  }));
  const paths = entries.filter(({ isPath }) => isPath).flatMap(({ words }) => words.slice(1));
  const others = entries.filter(({ isPath }) => !isPath).flatMap(({ words }) => words);
  return [entries.flatMap(({ words }) => words), [...paths, ...others]];
}

function runCmdlet(call: Call, cmdlet: Cmdlet, bound: Bound | undefined, line: Line): Result {
  // A filter with a folder in it leads away from the path.
  const isPlain = !bound?.get('filter')?.texts.some((text) => /[\\/]/.test(text));
  const reading: Reading =
    bound && isPlain ? cmdlet.read({ bound, input: call.input, home: line.home }) : UNBOUND;
  const args = call.args.flatMap(({ parameter, value }): Word[] => [
    ...(parameter ? [{ text: parameter.replace(/:$/, '') }] : []),
    ...(value?.texts.map((text) => ({ text: portablePath(text, line.home) })) ?? []),
  ]);
  const twins = reading.twin ? [reading.twin] : cmdlet.twins;
  const [twin, ...alike] = spellingsOf(twins, reading.twinArgs ?? args);
  // An alias such as `rm` with `-Recurse` would read as bash's `-R -e -c…`, so the twin speaks for that name.
  const names = cmdlet.names.filter((name) => !twins.includes(name));
  const spellings = {
    same: [...spellingsOf(names, args), ...(twin ? [twin] : [])],
    alike,
    inFull: [args, ...speltOut(bound, line.home)].flatMap((each) => spellingsOf(cmdlet.names, each)),
  };
  // A gap that no variable explains comes from the pipeline, or from a pattern that is not followed.
  const own = variablesOf(call);
  const isComputed =
    own.length === 0 || call.input !== undefined || args.some(({ text }) => /[[`]|[^/:]{2}:/.test(text));
  const variables = isComputed ? [...own, COMPUTED] : own;
  const words = twin?.[0]?.text === 'cd' ? twin : [{ text: cmdlet.name }, ...args];
  const entered = perform(line, { spellings, variables }, () => line.does(call.text, words, reading));
  return { output: reading.output ?? UNKNOWN, entered };
}

function programArguments({ args }: Call, home: string): Word[] {
  return args.flatMap(({ parameter = '', value }): Word[] => {
    if (!value) return [{ text: parameter }];
    const { texts, isBare } = value;
    // A list may arrive as one word or as several, and PowerShell splits `-a.b` before the dot.
    const rest = isBare ? (/^-[^-.:][^.:]*(\..*)/s.exec(texts[0] ?? '')?.slice(1) ?? []) : [];
    return [...texts, ...rest].map((each, at) => {
      const text = (at === 0 ? parameter : '') + each;
      const isPath = ON_WINDOWS ? /^[\w.~:\p{Cc}\\/*?-]+$/u.test(text) : isBare;
      const path =
        isPath && (isBare || /^(?:\w:|\.{1,2}|\p{Cc}|[\w-]+)\\/u.test(text))
          ? portablePath(text, home)
          : text;
      // On Windows many programs expand wildcards by themselves.
      const isPattern = isBare && /[*?]|\[.+\]/s.test(path) && !path.includes('://');
      return isPattern ? { text: path, glob: path, isLoose: true } : { text: path };
    });
  });
}

/** Windows PowerShell 5.1 does not escape the quotes in an argument, and drops an empty one. */
function asOldWindowsPasses(args: readonly Word[]): Word[] {
  const joined = args.map(({ text }) => (/\s/.test(text) ? `"${text}"` : text)).join(' ');
  const words = joined.match(/(?:\\"|"(?:\\"|[^"])*"?|[^\s"])+/g) ?? [];
  return words.map((word) => ({ text: word.replace(/\\?"/g, (quote) => (quote === '"' ? '' : '"')) }));
}

/** `mayBeCmdlet` is for a name such as `Get-Acl`, which takes files from the pipeline and expands quoted wildcards. */
function runProgram(call: Call, line: Line, mayBeCmdlet: boolean, alias?: Cmdlet): Result {
  const { text, name, input } = call;
  const path = portablePath(name.texts.join(' '), line.home);
  const isOwn = name.variables?.some((each) => each === COMPUTED || (each[0] === '$' && !name.mayBeUnset));
  // A variable of the line's own may hold a cmdlet's name or a script block, and `&` expands wildcards in a name.
  if ((hasGap(programName(path)) && isOwn) || /[*?[]/.test(path) || path === '') {
    line.doubt(text, 'which program it runs is not known beforehand');
    return { output: UNKNOWN };
  }
  const isOnPath = !path.includes('/') && !hasGap(path);
  const program = { text: isOnPath && ON_WINDOWS ? path.toLowerCase() : path };
  const args = programArguments(call, line.home);
  const variables = [...variablesOf(call), ...(name.variables ?? [])];
  const spellings = alias && { same: [], alike: spellingsOf(alias.names, args), inFull: [] };
  const code = knownText(input);
  if (line.trace) line.trace.input = code === undefined ? undefined : { text: code };
  if (input) line.trace?.noteOpaque(true);
  if (
    (ON_WINDOWS || path.includes('.')) &&
    BATCH_FILE.test(path) &&
    args.some((word) => /[&|<>]/.test(word.text) && /^\S*$|"/.test(word.text))
  ) {
    line.doubt(text, 'cmd reads the arguments of a batch file as commands');
  }
  const { folders } = line;
  perform(line, { variables, spellings }, () => line.runs(text, [program, ...args]));
  if (ON_WINDOWS && args.some((word) => /^$|"/.test(word.text))) {
    perform(line, { variables }, () => line.runs(text, [program, ...asOldWindowsPasses(args)]));
  }
  const given = call.args.filter(({ value }) => !value?.mayBeUnset);
  // Without its last argument, `grep -r x $folder` searches the current folder.
  if (line.trace && given.length < call.args.length && SEARCHES.test(programName(path))) {
    perform(line, { variables }, () =>
      line.runs(text, [program, ...programArguments({ ...call, args: given }, line.home)]),
    );
  }
  // A program cannot move the shell, whatever a builtin of its name does in bash. A script can.
  const isScript = /\.ps1$/i.test(path) || (call.isDotted && !isOnPath);
  if (isScript) line.folders = undefined;
  else if (line.folders) line.folders = line.either(folders, line.folders);
  if (mayBeCmdlet) {
    const patterns = call.args
      .flatMap(({ value }) => value?.texts ?? [])
      .filter((each) => /[*?\\]/.test(each));
    const files = [
      ...guessing(patterns.map((each) => pathWord(each, line.home))),
      ...(input?.items ?? []).map((item) => ({ ...item, access: 'read' as const })),
    ];
    if (files.length > 0) perform(line, { variables }, () => line.does(text, [program, ...args], { files }));
  }
  return { output: mayBeCmdlet || isScript ? UNKNOWN : SOME_TEXT };
}
