// The JSON files of a plugin. skillkeep reads them as people type them, and Claude Code does not.

import { asSkillkeepError } from '../../core/errors.js';
import { isRecord } from '../../core/records.js';
import { decodeText } from '../../core/text.js';
import { parseJson } from '../../format/json.js';
import type { Declaration } from '../../items/plugin-manifest.js';
import { readWithinLimit } from './check-encoding.js';
import type { Code } from './codes.js';
import { FileReport, MOST_FINDINGS_OF_A_CODE, type Span, TOP } from './file-report.js';
import type { Target } from './targets.js';

export interface JsonFile {
  readonly report: FileReport;
  /** Absent if it cannot be read, which the report then says. */
  readonly json?: Declaration;
}

/** Reports, under `code`, whatever keeps a client from reading the file. Claude Code forgives a byte-order mark in most. */
export function openJson(path: string, target: Target, code: Code, { refusesMark = false } = {}): JsonFile {
  let bytes: Buffer;
  try {
    bytes = readWithinLimit(path);
  } catch (error) {
    const report = new FileReport(path, '', target);
    report.addError(error);
    return { report };
  }
  const report = new FileReport(path, decodeText(bytes), target);
  const mark = /^(?:fffe|feff|efbbbf)/.exec(bytes.toString('hex', 0, 3))?.[0];
  report.canBeRewritten = !report.text.includes('\uFFFD');
  if (mark && (refusesMark || mark !== 'efbbbf')) {
    const fault = mark === 'efbbbf' ? 'starts with a byte-order mark' : 'is saved as UTF-16';
    const message = `The file ${fault}, so Claude Code cannot read it.`;
    report.add(code, { at: TOP, message, hint: 'Save it as UTF-8 without a mark.', fix: 'save-as-utf8' });
  }
  return { report, json: parseStrictly(report, code) };
}

function parseStrictly(report: FileReport, code: Code): Declaration | undefined {
  const hint = 'Write strict JSON.';
  let json: unknown;
  try {
    json = JSON.parse(report.text);
  } catch {
    try {
      json = parseJson(report.text, '', 'invalid-manifest', hint);
    } catch (error) {
      const failure = asSkillkeepError(error);
      const [, line = '1', fault] = /^:(\d+) (.*)/s.exec(failure.message) ?? [];
      report.add(code, { at: { line: Number(line) }, message: `The file ${fault}`, hint: failure.hint });
      return undefined;
    }
    const message = 'JSON has no comments and no trailing commas, so Claude Code cannot read the file.';
    report.add(code, { at: findLeniency(report), message, hint: 'Remove it.' });
  }
  if (isRecord(json)) return json;
  report.add(code, {
    at: TOP,
    message: 'The file does not hold a JSON object.',
    hint: 'Put its keys within { and }.',
  });
  return undefined;
}

/** The first comment or trailing comma. */
function findLeniency(report: FileReport): Span {
  const found = [...report.text.matchAll(/"(?:[^"\\]|\\.)*"|\/[/*]|,(?=\s*[}\]])/g)].find(
    ([text]) => text[0] !== '"',
  );
  return found ? report.spanAt(found.index, found[0].length) : TOP;
}

const STRING = /"(?:[^"\\\n]|\\.)*"/g;
/** A marketplace can have thousands of faults, so each file's strings are looked through once. */
const placesOfStrings = new WeakMap<FileReport, Map<string, number>>();

/** Where a text first stands: as a whole string, or else within one. */
export function spanOfText(report: FileReport, text: string): Span {
  let places = placesOfStrings.get(report);
  if (!places) {
    const strings = [...report.text.matchAll(STRING)].reverse();
    places = new Map(strings.map(({ 0: quoted, index }) => [quoted.slice(1, -1), index + 1]));
    placesOfStrings.set(report, places);
  }
  const spelt = JSON.stringify(text).slice(1, -1);
  const at =
    places.get(spelt) ?? (report.findings.length < MOST_FINDINGS_OF_A_CODE ? report.text.indexOf(spelt) : -1);
  return at < 0 ? TOP : report.spanAt(at, spelt.length);
}
