import type * as Bash from 'unbash';

export const PLAIN = /^[\w@%+=:,./-]+$/;
const NUMBERS = /^[\d\s+\-*/%()<>=!&|^~?:,;]*$/;
const NUMERIC_VARIABLE = /\$[?#$]|\$\{#\w+(?:\[[@*]\])?\}/g;
export const UNPARSED = 'it does not parse as bash';
export const ARITHMETIC = 'arithmetic on a variable can run commands';
export const REDEFINES = 'it changes what later commands mean';
const COMPARES_NUMBERS = /^-(?:eq|ne|lt|le|gt|ge)$/;

/** Why a node may run commands that its children do not show. */
export function hazardOf(node: Bash.SyntaxNode, source: string): string | false {
  switch (node.type) {
    case 'Word':
      return !node.parts && unparsed(node.text);
    case 'Literal':
      return unparsed(node.text);
    case 'CommandExpansion':
      // `${ …; }` runs in the current shell, and `$((` is read as arithmetic first.
      return (!node.script || /^\$(?:\{|\(\()/.test(node.text)) && UNPARSED;
    case 'ProcessSubstitution':
      return (!node.script || node.text[2] === '(') && UNPARSED;
    case 'Subshell':
      // Bash tries `((` as arithmetic, and loses track of here-documents when it reads it again.
      return source[node.pos + 1] === '(' && 'it opens like arithmetic';
    case 'Redirect':
      if (!node.target) return UNPARSED;
      if (node.operator.endsWith('&') && /^0+-?$/.test(node.target.value)) return 'it reopens the input';
      return node.operator.endsWith('&') && !PLAIN.test(node.target.text) && 'bash expands its target twice';
    case 'ParameterExpansion':
      return parameterHazard(node);
    case 'Assignment':
      return (
        (node.value.type === 'Word' && node.value.text[0] === '(' && UNPARSED) || arithmetic(node.index?.text)
      );
    case 'ArrayValue':
      return arithmetic(node.elements.find(({ text }) => text[0] === '[')?.text);
    case 'ArithmeticExpansion':
      return arithmetic(node.text.slice(2, -1));
    case 'ArithmeticCommand':
      return arithmetic(node.body);
    case 'ArithmeticFor':
      return arithmetic(source.slice(node.pos + 'for'.length, node.body.pos).replace(/do\s*$/, ''));
    case 'TestBinary':
      return (
        COMPARES_NUMBERS.test(node.operator) && (arithmetic(node.left.value) || arithmetic(node.right.value))
      );
    case 'TestUnary':
      return node.operator === '-v' && !/^\w+$/.test(node.operand.text) && arithmetic(node.operand.text);
    case 'Function':
    case 'Coproc':
      return REDEFINES;
    case 'ExtendedGlob':
      return 'what this pattern means depends on the shell';
    case 'HereDoc':
      return !endsPlainly(node) && 'it is unclear where the here-document ends';
    default:
      return false;
  }
}

/** A second line of defence: text that the parser took as plain must hold no substitution. */
function unparsed(text: string): string | false {
  return /[`$]/.test(text) && /`|\$[({[]/.test(text.replace(/\\./gs, '_')) && UNPARSED;
}

/** A variable in arithmetic is itself evaluated, and one that holds `a[$(command)]` runs the command. */
function arithmetic(text = ''): string | false {
  return !NUMBERS.test(text.replace(NUMERIC_VARIABLE, '0')) && ARITHMETIC;
}

function parameterHazard({ index, operation, prefix, text }: Bash.ParameterExpansionPart): string | false {
  const isPrompt = operation?.type === 'Transform' && !/^[QEAaUuLKk]$/.test(operation.operand.text);
  if (prefix === '!' || isPrompt || operation?.type === 'Unknown') return 'this expansion can run commands';
  // Whether quotes quote here depends on the operator, the context and the version of bash.
  if (/['"]/.test(text) && (/[`(]/.test(text) || (text.includes("'") && text.includes('$', 1)))) {
    return 'its quoting is ambiguous';
  }
  const slice = operation?.type === 'Slice' ? operation.offset.text + (operation.length?.text ?? '') : '';
  return arithmetic(slice) || (index?.text !== '@' && arithmetic(index?.text));
}

/** Shells disagree on `EOF)`, on odd delimiters, and on a line joined to the one that would end the text. */
function endsPlainly({ delimiter, body, closing }: Bash.HereDoc): boolean {
  if (!delimiter || !closing || !/^\\?(['"]?)[\w .-]+\1$/.test(delimiter.text)) return false;
  if (!delimiter.quoted && /(?:^|\S|\n\t*)\\\n|\\\n$/.test(body.text)) return false;
  return !body.text
    .split('\n')
    .some((text) => text.trimStart().startsWith(delimiter.value) && text.includes(')'));
}
