import type * as Bash from 'unbash';
import { ANY_TEXT, hasGap, programName, type Word } from '../action.js';
import type { Line } from './line.js';
import type { Trace } from './trace.js';
import { joinPieces, type Piece } from './words.js';

const HERE = /^\$\{?(?:PWD|CLAUDE_PROJECT_DIR)\b/;
const ALWAYS_SET = /^(?:PWD|HOME|USER|SHELL|PATH|RANDOM|CLAUDE_\w+|_)$/;
const NUMBER =
  /^"?(?:\d+|\$\?|\{\d+\.\.\d+\}|\$\(\([^()]*\)\)|\$\((?:date \+%s|seq [\d ]+|[^;&()]*\| *wc -[lc])\))"?$/;

/** Tells the trace which values a node gives to variables, and of input that commands may make values of. */
export function noteValues(node: Bash.SyntaxNode, line: Line, trace: Trace): void {
  const { unknowns } = trace;
  const hold = (words: readonly Bash.Word[], variable?: string): void => {
    const values = words.flatMap((word) => line.expand(roughPieces(word)));
    unknowns.mayHold(values);
    if (variable === undefined) return;
    const isNumber = words.length > 0 && words.every(({ text }) => NUMBER.test(text));
    const isSpelt =
      words.length > 0 && values.every(({ text }) => !hasGap(text.slice(text.lastIndexOf('/') + 1)));
    unknowns.binds(variable, isNumber ? 'number' : isSpelt ? 'name' : 'any');
  };
  switch (node.type) {
    case 'Assignment':
      if (node.append) trace.noteOpaque(false);
      hold(node.value.type === 'Word' ? [node.value] : node.value.elements, node.name);
      if (node.append) unknowns.binds(node.name, 'any');
      break;
    case 'For':
    case 'Select':
      hold(node.wordlist ?? [], node.name.text);
      break;
    case 'HereString':
      hold(node.target ? [node.target] : []);
      break;
    case 'HereDoc':
      trace.noteOpaque(true);
      break;
    case 'Redirect':
      if (node.operator === '<' && !node.target?.text.startsWith('<('))
        trace.noteOpaque(trace.output !== 'value');
      break;
    case 'AnsiCQuoted':
      trace.noteOpaque(false);
      break;
    case 'Function':
      line.functions.push(programName(node.name.text));
      // Its body runs later, in whichever folder is then the current one.
      line.folders = undefined;
      break;
    case 'ParameterExpansion':
      if (node.operation?.type === 'Default')
        hold([node.operation.operand], node.operation.operator.endsWith('=') ? node.parameter : undefined);
      else if (node.operation) trace.noteOpaque(false);
      if (HERE.test(node.text)) unknowns.mayHold([{ text: '.' }]);
      break;
    case 'SimpleExpansion':
      if (node.text === '$_') trace.noteOpaque(false);
      if (HERE.test(node.text)) unknowns.mayHold([{ text: '.' }]);
      break;
    default:
  }
}

/** Whether an expansion is of a variable that the line has not set. A client starts most lines in a new shell. */
export function mayBeUnset({ text }: Bash.WordPart, { unknowns }: Trace): boolean {
  const [, bare, name = bare] = /^\$(?:([A-Za-z_]\w*)|\{([A-Za-z_]\w*)(?::?-)?\})$/.exec(text) ?? [];
  return name !== undefined && !ALWAYS_SET.test(name) && !unknowns.isBound(name);
}

/** A word's text, with a gap for each expansion. Unlike the walker, it reports no commands. */
function roughPieces({ parts, text }: Pick<Bash.Word, 'parts' | 'text'>): Piece[] {
  if (!parts) return [{ text, quoted: false }];
  return parts.flatMap((part): Piece | Piece[] => {
    if (part.type === 'DoubleQuoted') {
      return part.parts.map((each) => ({
        text: each.type === 'Literal' ? each.value : ANY_TEXT,
        quoted: true,
      }));
    }
    if (part.type === 'SingleQuoted' || part.type === 'AnsiCQuoted')
      return { text: part.value, quoted: true };
    const isPlain = /^(?:Literal|Glob|BraceExpansion)$/.test(part.type);
    return { text: isPlain ? part.text : ANY_TEXT, quoted: !isPlain };
  });
}

/** What a redirection gives a command as its input. */
export function inputOf(source: Bash.Redirection, file: Word | undefined): Trace['input'] {
  if (source.type === 'Redirect') return source.operator === '<' && file ? { file } : undefined;
  if (source.type === 'HereString') return source.target && { text: joinPieces(roughPieces(source.target)) };
  const text = source.operator === '<<-' ? source.body.text.replace(/^\t+/gm, '') : source.body.text;
  return { text: source.delimiter?.quoted || !/[$`\\]/.test(text) ? text : text + ANY_TEXT };
}
