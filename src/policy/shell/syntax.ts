// With hazards.ts and syntax-values.ts, the only module that knows the parser.
import type * as Bash from 'unbash';
import { forEachChild, parse } from 'unbash';
import { checkLimit } from '../../core/limits.js';
import { type Action, ANY_TEXT, ANY_WORDS, type Folders, type Word } from '../action.js';
import { hazardOf, PLAIN, UNPARSED } from './hazards.js';
import { isUnlisted, type Line } from './line.js';
import { inputOf, mayBeUnset, noteValues } from './syntax-values.js';
import { outputOf, type Trace } from './trace.js';
import { emptiedPieces, joinPieces, type Piece } from './words.js';

const MOST_SCANNED = 500_000_000;
const EVALUATES_OUTPUT = /^(?:eval ("?)\$|(?:source|\.) <)\([^()`]*\)\1(?: 2>\/dev\/null)?$/;

/** Reports to `line` all that a script can do. */
export function readScript(source: string, line: Line): void {
  // Bash joins such lines before it reads them, so `$\`, a line end and `(` open a substitution.
  if (source.includes('\\\n') && /[$<>(){&|=\]]\\\n|\S\\\n\S/.test(source)) {
    line.doubt(source, 'a backslash splits a word or an operator across lines');
  }
  if (isQuickToParse(source)) new ScriptWalker(source, line).visit(parse(source));
  else line.doubt(source, 'it holds too many substitutions for its length');
}

/** The parser may scan the rest of the text at each substitution or here-document, and a slow verdict times a hook out. */
function isQuickToParse(source: string): boolean {
  if (source.length ** 2 <= MOST_SCANNED) return true;
  let opened = 0;
  let depth = 0;
  let deepest = 0;
  for (const mark of source.match(/\$[[{]|<<|[(`)}\]]/g) ?? []) {
    const closes = ')}]'.includes(mark);
    if (!closes) opened++;
    if (mark !== '`' && mark !== '<<') depth = Math.max(0, depth + (closes ? -1 : 1));
    deepest = Math.max(deepest, depth);
  }
  if (opened * source.length <= MOST_SCANNED) return true;
  checkLimit('shellDepth', deepest, 'The line');
  return false;
}

class ScriptWalker {
  #source: string;
  readonly #line: Line;
  /** For a trace: what the last command printed, and what the next one gets through a pipe. */
  #printed: Trace['input'];
  #piped: Trace['input'];
  /** For a trace: what is left of a word if its gaps come to nothing. */
  readonly #emptied = new Map<Word, readonly Word[]>();

  constructor(source: string, line: Line) {
    this.#source = source;
    this.#line = line;
  }

  readonly visit = (node: Bash.SyntaxNode): void => {
    const line = this.#line;
    const children = (): void => forEachChild(node, this.visit);
    this.#inspect(node);
    if (line.trace) noteValues(node, line, line.trace);
    switch (node.type) {
      case 'Statement':
        if (node.background) line.apart(children);
        else this.visit(node.command);
        break;
      case 'Command':
        this.#command(node);
        break;
      case 'AndOr':
        this.#list(node);
        break;
      case 'Redirect':
        this.#redirect(node);
        break;
      case 'Redirected':
        node.redirects.forEach(this.visit);
        this.visit(node.command);
        break;
      case 'Script':
        line.nested(() => this.#script(node));
        break;
      case 'CompoundList':
      case 'ParameterExpansion':
      case 'ArithmeticGroup':
      case 'TestGroup':
        line.nested(children);
        break;
      case 'Subshell':
        line.apart(children);
        break;
      case 'ProcessSubstitution':
      case 'CommandExpansion':
        this.#handingOn('value', () => line.apart(children));
        break;
      case 'Pipeline':
        this.#pipeline(node);
        break;
      case 'For':
      case 'Select':
      case 'ArithmeticFor':
      case 'While':
        line.repeated(children);
        break;
      default:
        children();
    }
  };

  #text({ pos, end }: { readonly pos: number; readonly end: number }): string {
    return this.#source.slice(pos, end);
  }

  /** What a node does by itself, apart from its children. */
  #inspect(node: Bash.SyntaxNode): void {
    const hazard = hazardOf(node, this.#source);
    if (hazard) this.#line.doubt(this.#text(node), hazard, 'blind', node.type === 'Function');
    const variable = variableSetBy(node);
    if (variable !== undefined) this.#line.assigns(this.#text(node), variable);
  }

  #handingOn(output: Trace['output'], read: () => void): void {
    const { trace } = this.#line;
    const outer = trace?.output;
    if (trace) trace.output = outer === 'value' ? outer : output;
    read();
    if (trace) trace.output = outer;
  }

  #pipeline({ commands }: Bash.Pipeline): void {
    for (const [at, command] of commands.entries()) {
      const isFed = at > 0 && command.type === 'Command' && commands[at - 1]?.type === 'Command';
      this.#piped = isFed ? this.#printed : undefined;
      if (at === commands.length - 1) this.visit(command);
      else this.#handingOn('pipe', () => this.visit(command));
    }
  }

  /** A script in backticks has a source of its own, without the escapes. */
  #script(node: Bash.ParsedScript): void {
    if (node.errors?.some(({ message }) => message.includes('nesting depth'))) {
      throw new RangeError('Too deep.');
    }
    const outer = this.#source;
    this.#source = node.source ?? outer;
    if (node.errors?.length) this.#line.doubt(this.#text(node), UNPARSED);
    node.commands.forEach(this.visit);
    this.#source = outer;
  }

  /** After `cd docs &&` the folder is known; after `cd docs;` it may be either. */
  #list({ commands, operators }: Bash.AndOr): void {
    const line = this.#line;
    let possible = line.folders;
    for (const [at, command] of commands.entries()) {
      if (operators[at - 1] === '||') line.folders = possible;
      const entered = command.type === 'Command' ? this.#command(command) : void this.visit(command);
      possible = line.either(possible, line.folders);
      if (operators[at - 1] === '||') line.folders = possible;
      else if (entered) line.folders = entered;
    }
    line.folders = possible;
  }

  /** Gives the folders that the command enters if it succeeds. */
  #command(node: Bash.Command): Folders {
    const piped = this.#piped;
    this.#piped = undefined;
    const { actions, trace } = this.#line;
    const start = actions.length;
    const words = node.name ? this.#words(node.name) : [];
    for (const part of node.prefix) {
      this.visit(part);
      if (part.type === 'Assignment') this.#line.assigns(part.text, part.name, node.name !== undefined);
    }
    for (const part of node.suffix) {
      if (part.type === 'Word') words.push(...this.#words(part));
      else if (part.type !== 'Assignment') this.visit(part);
      else words.push(this.#declaration(part));
    }
    if (trace) {
      const inner = actions.slice(start);
      // What a program prints for `eval`, it could as well run itself, so it is left to the client with the program.
      const isOfPrograms = inner.length > 0 && inner.every(({ program }) => program && isUnlisted(program));
      if (isOfPrograms && EVALUATES_OUTPUT.test(this.#text(node))) return undefined;
      this.#traceStreams(node, words, piped, inner, trace);
    }
    const { folders } = this.#line;
    const entered = this.#line.runs(this.#text(node), words);
    if (words.some((word) => this.#emptied.has(word))) {
      const emptied = words.flatMap((word) => this.#emptied.get(word) ?? word);
      this.#line.mayRun(this.#text(node), emptied, folders);
    }
    return entered;
  }

  /** Tells the trace what a command reads as its input, and what it writes to files. `inner` has its redirections. */
  #traceStreams(
    node: Bash.Command,
    words: readonly Word[],
    piped: Trace['input'],
    inner: readonly Action[],
    trace: Trace,
  ): void {
    const fileOf = (redirect: Bash.Redirection): Word | undefined =>
      inner.findLast(({ text }) => text === this.#text(redirect))?.files[0]?.word;
    const source = node.redirects.findLast(({ operator }) => operator[0] === '<');
    trace.input = source?.descriptor ? undefined : source ? inputOf(source, fileOf(source)) : piped;
    const printed = outputOf(words, trace.input);
    const outputs = node.redirects.filter(
      ({ operator, descriptor }) => operator.includes('>') && !descriptor,
    );
    this.#printed = node.redirects.some(({ operator }) => operator.includes('>')) ? undefined : printed;
    if (printed?.text === undefined) return;
    const files = [...outputs.slice(-1).map(fileOf), ...(words[0]?.text === 'tee' ? words : [])];
    for (const file of files) if (file) trace.scripts.written.set(file, printed.text);
  }

  #declaration(node: Bash.Assignment): Word {
    const { name, index, value } = node;
    if (index || value.type === 'ArrayValue') {
      this.visit(node);
      return { text: `${name}=${ANY_TEXT}` };
    }
    return { text: `${name}=${joinPieces(this.#pieces(value)).replaceAll(ANY_WORDS, ANY_TEXT)}` };
  }

  #words(word: Bash.Word): Word[] {
    if (PLAIN.test(word.text)) return [{ text: word.text }];
    const pieces = this.#pieces(word);
    const words = this.#line.expand(pieces);
    const left = emptiedPieces(pieces);
    if (left && words.length === 1 && words[0]) {
      const isQuoted = word.text.includes('"');
      this.#emptied.set(words[0], left.length > 0 || isQuoted ? this.#line.expand(left) : []);
    }
    return words;
  }

  #pieces(word: Bash.Word): Piece[] {
    if (word.parts) return this.#piecesOf(word.parts, false, []);
    this.#inspect(word);
    return [{ text: word.text, quoted: false }];
  }

  #piecesOf(parts: readonly Bash.WordPart[], inQuotes: boolean, pieces: Piece[]): Piece[] {
    for (const part of parts) {
      if (part.type === 'DoubleQuoted') this.#piecesOf(part.parts, true, pieces);
      else pieces.push(this.#piece(part, inQuotes));
    }
    return pieces;
  }

  #piece(part: Bash.WordPart, inQuotes: boolean): Piece {
    const quoted = (text: string): Piece => ({ text, quoted: true });
    switch (part.type) {
      case 'Literal':
        this.#inspect(part);
        return inQuotes ? quoted(part.value) : { text: part.text, quoted: false };
      case 'SingleQuoted':
        return quoted(part.value);
      case 'AnsiCQuoted':
        // Other escapes can end the word early, or spell bytes that are no text.
        return quoted(/\\[^nt'"\\]/.test(part.text) && !/^[ -~]*$/.test(part.value) ? ANY_TEXT : part.value);
      case 'Glob':
      case 'BraceExpansion':
        if (!/['"$`<>()]/.test(part.text)) return { text: part.text, quoted: false };
        break;
      case 'CommandExpansion': {
        const document = inQuotes ? this.#quotedDocument(part) : undefined;
        if (document !== undefined) return quoted(document);
        break;
      }
      default:
        if (/^\$(?:HOME|\{HOME\})$/.test(part.text) && (inQuotes || !/[\s*?[]/.test(this.#line.home))) {
          return quoted(this.#line.home);
        }
    }
    const { trace } = this.#line;
    const listings = trace?.unknowns.listed.length;
    this.visit(part);
    if (part.type === 'ProcessSubstitution') return quoted('/dev/fd/63');
    const isList = part.type !== 'CommandExpansion' && part.text.includes('@');
    const isNumber = /^\$[?#$]$/.test(part.text);
    // A script on disk gets its variables from whoever runs it.
    const mayBeEmpty =
      trace &&
      trace.origin === undefined &&
      (mayBeUnset(part, trace) || (!inQuotes && trace.unknowns.listed.length !== listings));
    return { ...quoted((inQuotes && !isList) || isNumber ? ANY_TEXT : ANY_WORDS), mayBeEmpty };
  }

  /** `$(cat <<'EOF' … EOF)` is how long messages are quoted, so it counts as its text. */
  #quotedDocument({ script }: Bash.CommandExpansionPart): string | undefined {
    const [statement, another] = script?.commands ?? [];
    const command = statement?.command;
    if (another || script?.errors?.length || script?.source || command?.type !== 'Command') return undefined;
    const [document, more] = command.suffix;
    if (command.name?.text !== 'cat' || command.prefix.length > 0 || more || statement?.background) {
      return undefined;
    }
    if (document?.type !== 'HereDoc' || document.descriptor || document.operator !== '<<') return undefined;
    if (!document.delimiter?.quoted && /[$`\\]/.test(document.body.text)) return undefined;
    this.visit(document);
    this.#line.runs('cat', [{ text: 'cat' }], true);
    const { text } = document.body;
    let end = text.length;
    while (text[end - 1] === '\n') end--;
    return text.slice(0, end);
  }

  #redirect(node: Bash.Redirect): void {
    const { descriptor, target, operator } = node;
    if (descriptor) this.visit(descriptor);
    if (!target || (operator.endsWith('&') && /^(?:\d+-?|-)$/.test(target.text))) return;
    // A file that is open on any descriptor but the input can be written as /dev/stdout or /dev/fd/3.
    const mayWrite = operator.includes('>') || (descriptor && this.#text(descriptor) !== '0');
    for (const word of this.#words(target)) {
      if (operator[0] === '<') this.#line.redirects(this.#text(node), word, 'read');
      if (mayWrite) this.#line.redirects(this.#text(node), word, 'write');
    }
  }
}

function variableSetBy(node: Bash.SyntaxNode): string | undefined {
  if (node.type === 'For' || node.type === 'Select') return node.name.text;
  if (node.type === 'FileDescriptorVariable') return node.name;
  const assigns = node.type === 'ParameterExpansion' && /^:?=$/.test(node.operation?.operator ?? '');
  return assigns ? node.parameter : undefined;
}
