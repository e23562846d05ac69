// Reads the plain part of PowerShell. Whatever else a line holds makes all of it unknown.
import type { Folders } from '../action.js';
import { REDEFINES } from '../shell/hazards.js';
import type { Line } from '../shell/line.js';
import { cmdletNamed } from './cmdlets.js';
import { invoke, redirect } from './commands.js';
import { callMethod, callStatic, isPlainType, propertyOf } from './dotnet.js';
import { Scanner } from './scanner.js';
import { type Argument, knownText, listOf, literal, SOME_TEXT, UNKNOWN, type Value } from './values.js';
import { Variables } from './variables.js';

const KEYWORD =
  /(?:if|foreach|for|while|do|try|function|filter|param|return|exit|throw|break|continue|switch|trap|class|enum|using|data|begin|process|end|clean|dynamicparam|workflow|configuration|parallel|sequence|inlinescript)(?=[\s(){};|&,]|$)/iy;
const ENDS_STATEMENT = /[\r\n;)}]|$/y;
const ENDS_COMMAND = /[\r\n;)}|&]|$/y;
const NUMBER = /\d+(?:\.\d+)?(?:[kmgt]b)?(?=[\s;|&(){},\]+*/%=]|-[\d$]|\.\.|$)/iy;
const STARTS_EXPRESSION = /[$(@['"{+!,-]/y;
const VARIABLE = /\$(?:\{[^}`{]*\}|[?$^]|[\p{L}\p{Nd}_?]+(?::(?!:)[\p{L}\p{Nd}_?]+)?)/uy;
const OPERATOR =
  /-(?:[ci]?(?:eq|ne|gt|ge|lt|le|(?:not)?(?:like|match|contains|in)|replace|split)|join|and|or|xor|band|bor|f|is|isnot)(?![a-z])|\.\.|\?\?(?!=)|[+*/%-](?![=a-z+-])/iy;
const UNARY = /-(?:not|join|split)(?![a-z])|[!,]|[+-](?![a-z+-])/iy;
const REDIRECTION = /[1-6*]?>>?(?:&[12])?/y;
const TYPE = /\[[\w.]+(?:\[\])?\]/y;
const MEMBER = /[A-Za-z_]\w*/y;

/** Reports to `line` all that a PowerShell script can do. */
export function readPowerShell(source: string, line: Line): void {
  const start = line.actions.length;
  if (!new ScriptReader(source, line).read())
    line.doubt(source, 'it holds PowerShell that is not understood');
  line.amend(start, (action) => ({ ...action, isPowerShell: true }));
}

class ScriptReader {
  readonly #scan: Scanner;
  readonly #line: Line;
  readonly #variables: Variables;
  /** The folders that the last pipeline entered, if it succeeded. */
  #entered: Folders;

  constructor(source: string, line: Line) {
    this.#scan = new Scanner(source, () => this.#expansion());
    this.#line = line;
    this.#variables = new Variables(line);
  }

  /** False if some of the script could not be read. */
  read(): boolean {
    for (this.#statements(); !this.#scan.isAtEnd; this.#statements()) this.#scan.skip();
    return !this.#scan.isUnread;
  }

  #statements(): Value {
    const scan = this.#scan;
    const values: Value[] = [];
    this.#line.nested(() => {
      for (scan.lines(); !scan.sees(/[)}]/y) && !scan.isAtEnd; scan.lines()) {
        const start = scan.at;
        if (!scan.take(/;/y)) values.push(this.#statement());
        if (scan.at === start) scan.skip();
      }
    });
    return listOf(values);
  }

  #enclosed(open: RegExp, close: RegExp): Value {
    this.#scan.lines();
    if (!this.#scan.take(open)) {
      this.#scan.isUnread = true;
      return UNKNOWN;
    }
    const value = this.#statements();
    this.#scan.expect(close);
    return value;
  }

  readonly #parentheses = (): Value => this.#enclosed(/\(/y, /\)/y);
  readonly #block = (): Value => this.#enclosed(/\{/y, /\}/y);

  #statement(): Value {
    const scan = this.#scan;
    const start = scan.at;
    const keyword = scan.take(KEYWORD)?.toLowerCase();
    if (keyword) {
      this.#control(keyword, start);
      return UNKNOWN;
    }
    const value = this.#chain();
    if (!scan.sees(ENDS_STATEMENT)) scan.isUnread = true;
    return value;
  }

  #control(keyword: string, start: number): void {
    const [scan, line] = [this.#scan, this.#line];
    switch (keyword) {
      case 'if':
        do {
          this.#parentheses();
          this.#block();
        } while (scan.takeAfterLines(/elseif(?=[\s(])/iy));
        if (scan.takeAfterLines(/else(?=[\s{])/iy)) this.#block();
        break;
      case 'for':
      case 'while':
        line.repeated(() => [this.#parentheses(), this.#block()]);
        break;
      case 'do':
        line.repeated(() => [this.#block(), scan.expect(/\s*(?:while|until)/iy), this.#parentheses()]);
        break;
      case 'foreach':
        this.#forEach();
        break;
      case 'try':
        this.#block();
        while (scan.takeAfterLines(/(?:catch(?: *\[[\w.]+\])?|finally)(?=[\s{])/iy)) {
          this.#variables.within('$_', UNKNOWN, this.#block);
        }
        break;
      case 'function':
      case 'filter':
        scan.expect(/ +[\w-]+\s*/y);
        line.doubt(scan.since(start), REDEFINES, 'blind', line.trace?.origin !== undefined);
        // Its body runs later, in whichever folder is then the current one.
        line.folders = undefined;
        if (scan.sees(/\(/y)) this.#parentheses();
        this.#block();
        break;
      default:
        if (!/^(?:return|exit|throw|break|continue)$/.test(keyword)) scan.isUnread = true;
    }
  }

  #forEach(): void {
    const scan = this.#scan;
    scan.expect(/\s*\(\s*/y);
    const name = scan.take(VARIABLE) ?? '';
    scan.expect(/\s+in(?=[\s($@])/iy);
    const value = this.#statements();
    scan.expect(/\)/y);
    this.#variables.assign(name, name, value);
    this.#line.repeated(() => this.#variables.within(name, value, this.#block));
  }

  /** After `cd docs &&` the folder is known; after `cd docs;` it may be either. */
  #chain(): Value {
    const [scan, line] = [this.#scan, this.#line];
    let value = this.#pipeline();
    let possible = line.folders;
    let isSure = true;
    for (let operator = scan.take(/&&|\|\|/y); operator; operator = scan.take(/&&|\|\|/y)) {
      isSure &&= operator === '&&';
      line.folders = isSure ? (this.#entered ?? line.folders) : possible;
      scan.lines();
      if (scan.sees(KEYWORD)) scan.isUnread = true;
      this.#pipeline();
      possible = line.either(possible, line.folders);
      value = UNKNOWN;
    }
    line.folders = possible;
    return value;
  }

  #pipeline(): Value {
    const [scan, line] = [this.#scan, this.#line];
    const [start, { folders }] = [line.actions.length, line];
    const isExpression = scan.sees(STARTS_EXPRESSION) || scan.sees(NUMBER);
    let value = isExpression ? this.#expressionStatement() : this.#command();
    if (isExpression) this.#entered = undefined;
    while (scan.takeAfterLines(/\|(?!\|)/y)) {
      scan.lines();
      if (scan.sees(STARTS_EXPRESSION)) scan.isUnread = true;
      value = this.#command(value);
      this.#entered = undefined;
      // The commands of a pipeline take turns, so a later one can move an earlier one.
      if (line.folders !== folders) line.losesFolder(start);
    }
    return value;
  }

  #expressionStatement(): Value {
    const scan = this.#scan;
    const start = scan.at;
    const value = this.#expression();
    const target = scan.since(start);
    const operator = scan.take(/(?:[+*/%-]|\?\?)?=|\+\+|--/y);
    if (!operator) {
      while (this.#redirection()) scan.space();
      return value;
    }
    let given = UNKNOWN;
    if (operator.endsWith('=')) {
      scan.lines();
      this.#line.nested(() => {
        given = this.#statement();
      });
    }
    scan.space();
    this.#variables.assign(scan.since(start), target, operator === '=' ? given : UNKNOWN);
    return UNKNOWN;
  }

  #command(input?: Value): Value {
    const scan = this.#scan;
    const start = scan.at;
    const operator = scan.take(/&(?!&)|\.(?=[\s'"$({])/y);
    scan.space();
    const name = operator ? this.#argument() : scan.word();
    if (!operator && !knownText(name)) scan.isUnread = true;
    const isLoop = /^(?:foreach|where)-object$/.test(cmdletNamed(knownText(name) ?? '')?.name ?? '');
    const args: Argument[] = [];
    let takesParameters = true;
    for (scan.space(); !scan.sees(ENDS_COMMAND); scan.space()) {
      if (this.#redirection()) continue;
      if (scan.sees(/--%/y)) scan.isUnread = true;
      const parameter: string | undefined = takesParameters
        ? scan.take(/-[A-Za-z_?][\w?-]*(?::|(?=[\s;|&(){}]|$))|--(?=\s|$)/y)
        : undefined;
      takesParameters &&= parameter !== '--';
      if (parameter?.endsWith(':')) scan.space();
      const hasValue = parameter === undefined || parameter.endsWith(':');
      args.push({ parameter, value: hasValue ? this.#arguments(isLoop ? input : undefined) : undefined });
    }
    const call = { text: scan.since(start), name, args, input, isDotted: operator === '.' };
    const { output, entered } = invoke(call, this.#line);
    this.#entered = entered;
    return output;
  }

  #redirection(): boolean {
    const scan = this.#scan;
    const start = scan.at;
    const operator = scan.take(REDIRECTION);
    if (!operator || operator.includes('&')) return operator !== undefined;
    scan.space();
    if (scan.take(/\$null(?=[\s;|&)}]|$)/iy)) return true;
    const target = this.#argument();
    redirect(scan.since(start), target, this.#line);
    return true;
  }

  /** One argument, or several with commas between. `each` is what `$_` holds in a script block. */
  #arguments(each?: Value): Value {
    const scan = this.#scan;
    const values = [this.#argument(each)];
    for (scan.space(); scan.take(/,/y); scan.space()) {
      scan.lines();
      values.push(this.#argument());
    }
    return listOf(values);
  }

  #argument(each?: Value): Value {
    const scan = this.#scan;
    const start = scan.at;
    if (!scan.sees(/[('"{@]|\$\(/y) && !scan.sees(VARIABLE)) {
      const word = scan.word();
      if (scan.at === start) scan.skip();
      return word;
    }
    if (scan.sees(/@[\w-]+\//y)) return scan.word();
    const isVariable = scan.sees(VARIABLE);
    const value = this.#primary(each);
    if (isVariable && !scan.isAtWordEnd && !scan.sees(/[.[]|::|\?[.[]/y)) return scan.word(value);
    const whole = this.#members(value, start);
    if (!scan.isAtWordEnd) scan.isUnread = true;
    return whole;
  }

  #expression(takesCommas = true): Value {
    const scan = this.#scan;
    let value = this.#unary();
    let isList = true;
    let mayHoldFiles = false;
    for (scan.space(); ; scan.space()) {
      const operator = scan.take(OPERATOR) ?? (takesCommas ? scan.take(/,/y) : undefined);
      if (!operator) return value;
      scan.lines();
      const right = this.#unary();
      isList &&= operator === ',' && value.texts.length < 1000;
      const isText = operator === '..' || /^-(?:[ci]?(?:replace|split)|join|f)$/i.test(operator);
      // Precedence is not followed, so one other operator anywhere leaves the value unknown.
      mayHoldFiles ||= !isText && operator !== ',';
      value = isList ? listOf([value, right]) : isText && !mayHoldFiles ? SOME_TEXT : UNKNOWN;
    }
  }

  #unary(): Value {
    const scan = this.#scan;
    const start = scan.at;
    let value = UNKNOWN;
    this.#line.nested(() => {
      const type = scan.take(TYPE);
      if (type && scan.take(/::/y)) {
        const name = scan.take(MEMBER) ?? '';
        const args = scan.sees(/\(/y) ? this.#methodArguments() : undefined;
        value = this.#members(callStatic(scan.since(start), type, name, args, this.#line), start);
      } else if (type || scan.take(UNARY)) {
        // A cast runs a constructor: `[IO.StreamWriter]'a'` empties the file.
        if (type && !isPlainType(type)) scan.isUnread = true;
        scan.space();
        if (!type || scan.sees(/[$(@['"\d]/y)) this.#unary();
      } else value = this.#members(this.#primary(), start);
    });
    return value;
  }

  #primary(each: Value = UNKNOWN): Value {
    const scan = this.#scan;
    const number = scan.take(NUMBER);
    const constant =
      number === undefined ? scan.string() : /^(?:0|[1-9]\d*)$/.test(number) ? literal(number) : SOME_TEXT;
    if (constant) return constant;
    if (scan.sees(/\$/y)) return this.#expansion();
    if (scan.take(/@?(?=\()/y) !== undefined) return { ...this.#parentheses(), isBare: false };
    if (scan.take(/@\{/y)) return this.#table();
    if (!scan.sees(/\{/y)) {
      scan.isUnread = true;
      scan.take(/[@[]/y);
      return UNKNOWN;
    }
    // Whoever is given a script block may run it, any number of times.
    this.#line.repeated(() => this.#variables.within('$_', each, this.#block));
    return { ...UNKNOWN, isBlock: true };
  }

  #table(): Value {
    const scan = this.#scan;
    this.#line.nested(() => {
      for (scan.lines(); scan.take(/(?:\w+|'[\w -]*'|"[\w -]*")[ \t]*=\s*/y); scan.lines()) {
        this.#statement();
        scan.take(/;/y);
      }
    });
    scan.expect(/\}/y);
    return UNKNOWN;
  }

  #expansion(): Value {
    const scan = this.#scan;
    if (scan.take(/\$(?=\()/y)) {
      const start = scan.at;
      const value = this.#parentheses();
      // Within a string, PowerShell finds the end by counting brackets, and drops doubled quotes first.
      if (/""|`|#|['"][^'"]*[()][^'"]*['"]/.test(scan.since(start))) scan.isUnread = true;
      return value;
    }
    const name = scan.take(VARIABLE);
    const value = name === undefined ? undefined : this.#variables.read(name);
    if (name === undefined) scan.skip();
    if (!value || scan.sees(/:(?!:)/y)) scan.isUnread = true;
    return value ?? UNKNOWN;
  }

  #members(first: Value, start: number): Value {
    const scan = this.#scan;
    let value = first;
    for (let mark = scan.take(/\[|\.(?!\.)/y); mark; mark = scan.take(/\[|\.(?!\.)/y)) {
      if (mark === '[') {
        scan.lines();
        this.#expression();
        scan.expect(/\]/y);
        value = { ...UNKNOWN, isText: value.isText, items: value.items };
        continue;
      }
      const name = scan.take(MEMBER);
      if (name === undefined || scan.sees(/\{/y)) scan.isUnread = true;
      if (!scan.sees(/\(/y)) value = propertyOf(value, name ?? '');
      else {
        this.#methodArguments();
        value = callMethod(scan.since(start), value, name ?? '', this.#line);
      }
    }
    return value;
  }

  #methodArguments(): Value[] {
    const scan = this.#scan;
    const values: Value[] = [];
    scan.expect(/\(\s*/y);
    while (!scan.sees(/\)/y)) {
      values.push(this.#expression(false));
      if (!scan.takeAfterLines(/,\s*/y)) break;
    }
    scan.expect(/\s*\)/y);
    return values;
  }
}
