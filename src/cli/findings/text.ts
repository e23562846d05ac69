import type { Finding } from '../../authoring/validate/file-report.js';
import type { Validation } from '../../authoring/validate/validate.js';
import type { Severity } from '../../core/diagnostic.js';
import { groupBy } from '../../core/lists.js';
import { DEFAULT_KIND, ITEM_KINDS } from '../../items/kinds.js';
import { countOf, shortPath } from '../output.js';
import { paint, printable, type Style, widthOf } from '../terminal.js';
import { wrap } from '../wrap.js';

const STYLES: Readonly<Record<Severity, Style>> = { error: 'red', warning: 'yellow', info: 'dim' };

const MOST_REPEATS_SHOWN = 5;

export function textLines(
  { results, diagnostics, fixed, ignored }: Validation,
  { dryRun, verbose }: { dryRun?: boolean; verbose?: boolean },
): string[] {
  const count = (severity: Severity): number =>
    diagnostics.filter((each) => each.severity === severity).length;
  const ofKind = groupBy(results, ({ kind }) => kind);
  const kinds = [...ITEM_KINDS, 'marketplace' as const].filter((kind) => ofKind.has(kind));
  const checked = (kinds.length > 0 ? kinds : [DEFAULT_KIND]).map((kind) =>
    countOf(ofKind.get(kind)?.length ?? 0, kind),
  );
  const fixable = diagnostics.filter((finding) => finding.fixable).length;
  const locked = results.filter((result) => result.locked).length;
  const tally = `${countOf(count('error'), 'error')}, ${countOf(count('warning'), 'warning')}`;
  const verdict = count('error') + count('warning') > 0 ? tally : paint('green', 'valid');
  return [
    ...fixed.map(
      (finding) => `${paint('green', dryRun ? 'would fix' : 'fixed')} ${placeOf(finding)} ${finding.code}`,
    ),
    ...(fixed.length > 0 ? [''] : []),
    ...(verbose ? diagnostics.flatMap(findingLines) : groupsOf(diagnostics).flatMap(groupLines)),
    ...(verbose ? ignored.map((path) => `passed over ${printable(shortPath(path))}`) : []),
    ...(ignored.length > 0 && !verbose
      ? [
          `Passed over ${ignored.length} in tests, templates, archives or ignored paths, which --verbose lists.`,
        ]
      : []),
    `${checked.join(', ').replace(/, (?=\S+ \w+$)/, ' and ')}${locked > 0 ? ` (${locked} locked)` : ''}: ${verdict}.${fixable > 0 ? ` --fix repairs ${fixable}.` : ''}`,
  ];
}

/** Each error stands alone. Other findings with one code and one remedy stand together. */
function groupsOf(findings: readonly Finding[]): Finding[][] {
  const groups = groupBy(findings, (finding) =>
    finding.severity === 'error' ? finding : `${finding.severity} ${finding.code} ${finding.hint}`,
  );
  // Infos come first, so that a terminal leaves what matters in view.
  const rank = ([first]: Finding[]): number => (first?.severity === 'info' ? 0 : 1);
  return [...groups.values()].sort((a, b) => rank(a) - rank(b));
}

function groupLines([first, ...repeats]: Finding[]): string[] {
  const shown = repeats.slice(0, MOST_REPEATS_SHOWN).map((each) => {
    const said = each.message === first?.message ? '' : ` ${printable(each.message)}`;
    return `  also ${placeOf(each)}${said}`;
  });
  const more = repeats.length - shown.length;
  if (more > 0) shown.push(`  and ${more} more, which --verbose shows`);
  return first ? [...findingLines(first).slice(0, -1), ...shown, ''] : [];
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
