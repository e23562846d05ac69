import { ANY_TEXT, ANY_WORDS, hasGap } from '../action.js';
import { REDEFINES } from '../shell/hazards.js';
import type { Line } from '../shell/line.js';
import { COMPUTED, literal, portablePath, SOME_TEXT, UNKNOWN, type Value } from './values.js';

/** Any other drive makes a variable of a file, a function or an alias: `${C:\a}`, `$function:git`. */
const NAME = /^\$\{?(?:(env):|(?:global|script|local|private):)?([\p{L}\p{Nd}_?$^]+)\}?$/iu;
const SET_BY_THE_SHELL =
  /^\$(?:[_$^]|args|input|matches|error|foreach|switch|this|myinvocation|executioncontext|host|ps.*)$/;
const STEERS_THE_SHELL =
  /^(?:\$(?:_|home|pwd|ofs|executioncontext|ps(?!native|style).*)|PATHEXT|COMSPEC|USERPROFILE|PS.*)$/;
const OUTPUT_SETTING = /^\[(?:system\.)?console\]::(?:out|in)putencoding$/i;
const PLAIN_CAST = /^\[(?:string|int|bool|switch|array)(?:\[\])?\]\s*/i;

/** A variable of the environment is known by its name in capitals, as bash knows it; any other by `$name`. */
function keyOf(written: string): string | undefined {
  const [, drive, name] = NAME.exec(written) ?? [];
  return name && (drive ? name.toUpperCase() : `$${name.toLowerCase().replace(/^psitem$/, '_')}`);
}

/** Tells a line, and its trace, what a script does with variables. */
export class Variables {
  readonly #line: Line;
  /** The variables of the loops that are being read. */
  readonly #looping = new Map<string | undefined, Value | undefined>();

  readonly #assigned = new Set<string>();

  constructor(line: Line) {
    this.#line = line;
    line.trace?.unknowns.binds(COMPUTED, 'any');
  }

  /** Undefined if it is no plain variable. */
  read(written: string): Value | undefined {
    const key = keyOf(written);
    if (key === undefined) return undefined;
    if (/^(?:\$home|HOME|USERPROFILE)$/.test(key)) return literal(this.#line.home);
    if (/^\$(?:true|false)$/.test(key)) return literal(key.slice(1));
    if (/^\$(?:\?|lastexitcode|pid)$/.test(key)) return { ...SOME_TEXT, texts: [ANY_TEXT], variables: [] };
    const { folders, trace } = this.#line;
    if (key === '$pwd') return folders?.length === 1 ? { texts: folders } : UNKNOWN;
    if (key === '$psscriptroot' && trace?.origin) return literal(trace.origin.replace(/\/[^/]*$/, ''));
    const { items, isText = key[0] !== '$' } = this.#looping.get(key) ?? {};
    const variables = SET_BY_THE_SHELL.test(key) ? [COMPUTED] : [key, written.replace(/^.*:|\}$/g, '')];
    const mayBeUnset = !this.#assigned.has(key) && !this.#looping.get(key);
    return { texts: [key[0] === '$' ? ANY_WORDS : ANY_TEXT], items, isText, variables, mayBeUnset };
  }

  /** Reads the body of a loop, in which the variable holds each element of `value`. */
  within(written: string, value: Value, read: () => void): void {
    const key = keyOf(written);
    const outer = this.#looping.get(key);
    this.#looping.set(key, value);
    read();
    this.#looping.set(key, outer);
  }

  assign(text: string, target: string, value: Value): void {
    const line = this.#line;
    if (OUTPUT_SETTING.test(target)) return;
    const key = keyOf(target.replace(PLAIN_CAST, ''));
    if (key === undefined) line.doubt(text, 'it assigns to more than a plain variable');
    else if (STEERS_THE_SHELL.test(key) || this.#looping.get(key)?.items) line.doubt(text, REDEFINES);
    else if (key[0] !== '$')
      line.assigns(`${key}=${value.texts.join(' ').replace(/\p{Cc}/gu, '…')}`, key, true);
    if (key === undefined) return;
    this.#assigned.add(key);
    if (this.#looping.get(key)) this.#looping.set(key, UNKNOWN);
    const unknowns = line.trace?.unknowns;
    if (!unknowns) return;
    const paths = value.texts.map((each) => portablePath(each, line.home));
    const isSpelt = paths.every(
      (path) => !hasGap(path.slice(path.lastIndexOf('/') + 1)) && !/[*?[`]|:.*:/.test(path),
    );
    unknowns.mayHold(paths.map((path) => ({ text: path })));
    unknowns.binds(key, isSpelt ? 'name' : 'any');
    if (!isSpelt && key[0] !== '$') line.trace?.noteOpaque(false);
  }
}
