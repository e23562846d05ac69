import type { Finding } from '../../authoring/validate/file-report.js';
import type { Validation } from '../../authoring/validate/validate.js';
import type { Severity } from '../../core/diagnostic.js';
import { byKind, DEFAULT_KIND, ITEM_KINDS } from '../../items/kinds.js';
import { countOf, shortPath } from '../output.js';
import { paint, printable, type Style, widthOf } from '../terminal.js';
import { wrap } from '../wrap.js';

const STYLES: Readonly<Record<Severity, Style>> = { error: 'red', warning: 'yellow', info: 'dim' };

export function textLines({ results, diagnostics, fixed }: Validation): string[] {
  const count = (severity: Severity): number =>
    diagnostics.filter((each) => each.severity === severity).length;
  const counts = byKind((kind) => results.filter((result) => result.kind === kind).length);
  const kinds = ITEM_KINDS.filter((kind) => counts[kind] > 0);
  const checked = (kinds.length > 0 ? kinds : [DEFAULT_KIND]).map((kind) => countOf(counts[kind], kind));
  const fixable = diagnostics.filter((finding) => finding.fixable).length;
  const locked = results.filter((result) => result.locked).length;
  const tally = `${countOf(count('error'), 'error')}, ${countOf(count('warning'), 'warning')}`;
  const verdict = count('error') + count('warning') > 0 ? tally : paint('green', 'valid');
  return [
    ...fixed.map((finding) => `${paint('green', 'fixed')} ${placeOf(finding)} ${finding.code}`),
    ...(fixed.length > 0 ? [''] : []),
    ...diagnostics.flatMap(findingLines),
    `${checked.join(' and ')}${locked > 0 ? ` (${locked} locked)` : ''}: ${verdict}.${fixable > 0 ? ` --fix repairs ${fixable}.` : ''}`,
  ];
}

function placeOf({ path, line, column }: Finding): string {
  return `${shortPath(path)}:${line}:${column}`;
}

function findingLines(finding: Finding): string[] {
  const { severity, code, message, hint } = finding;
  return [
    `${placeOf(finding)}: ${paint(STYLES[severity], severity)} ${paint('dim', `[${code}]`)}`,
    `  ${wrap(printable(message), widthOf('stdout') - 2, 2)}`,
    ...frameLines(finding),
    `  ${paint('cyan', 'hint:')} ${wrap(printable(hint), widthOf('stdout') - 8, 8)}`,
    '',
  ];
}

/** Spelling out a hidden character makes the line longer, so the carets are measured again. */
function frameLines({ frame, line, severity }: Finding): string[] {
  const [source, carets = ''] = frame.split('\n');
  if (!source) return [];
  const shown = (text: string): string =>
    printable(text).replace(/\p{Cf}/gu, (char) => `\\u{${char.codePointAt(0)?.toString(16)}}`);
  const start = carets.indexOf('^');
  const indent = ' '.repeat(shown(source.slice(0, start)).length);
  const marks = '^'.repeat(shown(source.slice(start, carets.length)).length || 1);
  return [
    `  ${paint('dim', `${line} |`)} ${shown(source)}`,
    `  ${paint('dim', `${' '.repeat(String(line).length)} |`)} ${indent}${paint(STYLES[severity], marks)}`,
  ];
}
