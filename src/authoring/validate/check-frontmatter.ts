import { type Diagnostic, hasErrors, type Severity } from '../../core/diagnostic.js';
import { type Document, readDocument } from '../../format/frontmatter.js';
import { isProseKey } from '../../format/keys.js';
import { nameFault, slugOf } from '../../format/names.js';
import type { Repair } from '../../format/repair.js';
import { nameLine, quoteYaml, readYaml } from '../../format/yaml.js';
import type { ItemKind } from '../../items/kinds.js';
import { type Code, isCode } from './codes.js';
import type { FileReport, LineFix, Problem, Span } from './file-report.js';
import type { Target } from './targets.js';
import { hasTrait, tolerates } from './targets.js';

interface Context {
  /** Default: `skill`. */
  readonly kind?: ItemKind;
  /** To parse instead of the report's own. */
  readonly text?: string;
  readonly folderName?: string;
}

/** Runs the loader's parser, then `read` on its document, and turns their diagnostics into findings. */
export function load<Value>(
  report: FileReport,
  read: (document: Document, diagnostics: Diagnostic[]) => Value,
  context: Context = {},
): { document: Document; value: Value; loads: boolean } | undefined {
  const diagnostics: Diagnostic[] = [];
  const document = readDocument(context.text ?? report.text, report.path, diagnostics);
  const loaded = document && { document, value: read(document, diagnostics), loads: !hasErrors(diagnostics) };
  for (const diagnostic of diagnostics) {
    // A value that is not YAML was taken as text, and that is the one fault to report.
    const isRepaired = document?.repairs.some(
      ({ offset }) => document.firstLine + offset === diagnostic.line,
    );
    if (diagnostic.code === 'invalid-field' && isRepaired && report.has('yaml-repaired')) continue;
    const code = codeOf(diagnostic, document, report.target);
    const { message, hint = 'Fix that value.', line = 1 } = diagnostic;
    const details = document && detailsOf(report, document, diagnostic, context);
    if (code) report.add(code, { at: valueOn(report, line), message, hint, ...details });
  }
  return loaded;
}

function codeOf(
  { code, severity }: Diagnostic,
  document: Document | undefined,
  target: Target,
): Code | undefined {
  // `openDefinition` looks for these bytes in the whole file.
  if (code === 'not-utf8') return undefined;
  // Quoting for a hash can hide that the same value is not YAML at all.
  const isOnlyRepair = document?.repairs.every((repair) => repair.code === 'hash-in-text');
  if (code === 'hash-in-text' && document && isOnlyRepair && readYaml(document.yaml).fault) {
    return 'yaml-repaired';
  }
  // The reference validator reads no restrictions, but this one kept the YAML itself from being read.
  if (code === 'unreadable-restriction' && !document && target === 'spec') return 'invalid-yaml';
  if (isCode(code)) return code;
  // Other warnings concern only how skillkeep runs the file.
  return severity === 'error' ? 'unreadable' : undefined;
}

/** What follows the key on a line; the whole line if that is nothing. */
export function valueOn(report: FileReport, line: number): Span {
  return { line, column: (/^[\w-]+:[ \t]+(?=\S)/.exec(report.lineText(line))?.[0].length ?? 0) + 1 };
}

function detailsOf(
  report: FileReport,
  { firstLine, repairs, fields }: Document,
  { code, severity, line = 1 }: Diagnostic,
  { kind, folderName }: Context,
): Partial<Problem> {
  const repair = repairs.find((each) => each.code === code && firstLine + each.offset === line);
  if (repair) return { fix: fixOf(report, repair, line), severity: gradeRepair(report, repair, line) };
  if (code === 'invalid-name') {
    const hint = `Name it "${slugOf(folderName ?? '') || slugOf(fields.text('name') ?? '') || 'my-skill'}".`;
    // Claude Code takes any name for a subagent, and `convert` fixes it for the others.
    return kind === 'subagent' ? { hint, severity: severity === 'error' ? severity : 'info' } : { hint };
  }
  if (
    code === 'invalid-field' &&
    line === fields.lineOf('metadata') &&
    hasTrait(report.target, 'needsMetadataMap')
  ) {
    return { message: '"metadata" is not a map, so Codex skips the skill.', severity: 'error' };
  }
  if (
    code === 'frontmatter-not-first' &&
    report.text.slice(0, report.offsetOf(firstLine - 1)).trim() === ''
  ) {
    return { fix: { line: 1, lineCount: firstLine - 2, replacement: [] } };
  }
  if (code === 'missing-name' && folderName && !nameFault(folderName) && fields.get('name') === undefined) {
    return { fix: { line: firstLine, lineCount: 0, replacement: [nameLine(folderName)] } };
  }
  return {};
}

/** A repair that would lose text, a repeated key's value or a comment, is left to the author. */
function fixOf(
  report: FileReport,
  { code, lineCount, replacement }: Repair,
  line: number,
): LineFix | undefined {
  const lines = report.text.slice(report.offsetOf(line), report.offsetOf(line + lineCount)).split('\n');
  const losesComment = lines.some((text) => text.startsWith('#') && !replacement.includes(text));
  return code === 'duplicate-key' || losesComment ? undefined : { line, lineCount, replacement };
}

/** A line that is not YAML is only a warning for a client that was seen to read it all the same. */
function gradeRepair(report: FileReport, { code, lineCount }: Repair, line: number): Severity | undefined {
  if (code !== 'yaml-repaired' || lineCount > 1) return undefined;
  const [, key = '', value = ''] = /^([\w-]+): (.*)$/.exec(report.lineText(line)) ?? [];
  const isForgiven = isProseKey(key)
    ? tolerates(report.target, /^\p{L}/u.test(value) ? 'colon-in-prose' : 'sign-before-prose')
    : key === 'argument-hint' && tolerates(report.target, 'unquoted-argument-hint');
  return isForgiven ? 'warning' : undefined;
}

/** What the loader forgives without a word, and some client does not. */
export function checkFrontmatter(report: FileReport, { firstLine, bodyLine, yaml, fields }: Document): void {
  if (yaml.includes('---')) reportDashes(report, firstLine);
  const line = bodyLine - 1;
  const fence = report.lineText(line).trim();
  if (/^(\.{3}|-{4,})$/.test(fence)) {
    report.add('odd-closing-fence', {
      at: { line },
      message: 'Only a line of exactly "---" ends the frontmatter in every client.',
      hint: 'Write "---".',
      severity: fence[0] === '-' && tolerates(report.target, 'long-closing-fence') ? 'warning' : undefined,
      fix: { line, lineCount: 1, replacement: ['---'] },
    });
  }
  for (const key of ['name', 'description']) {
    const text = fields.text(key);
    if (text === undefined || typeof fields.get(key) === 'string') continue;
    const at = valueOn(report, fields.lineOf(key));
    const replacement = [`${fields.spelling(key)}: ${quoteYaml(text)}`];
    report.add('wrong-type', {
      at,
      message: `YAML does not read this "${key}" as text, so some clients skip the file.`,
      hint: 'Put the value in quotes.',
      severity: tolerates(report.target, 'non-text-value') ? 'warning' : undefined,
      fix: report.lineText(at.line).endsWith(`: ${text}`)
        ? { line: at.line, lineCount: 1, replacement }
        : undefined,
    });
  }
}

export function reportDashes(report: FileReport, firstLine: number): void {
  report.add('dashes-in-frontmatter', {
    at: report.spanOf('---', firstLine),
    message: 'Claude Code ends the frontmatter at these hyphens, even in quotes, and loses what follows.',
    hint: 'Write a dash, or fewer hyphens.',
  });
}
