// The alias in package.json gives bundlers jsonc-parser's ES build. Its default build breaks in a bundle.

import { type ParseError, parse, printParseErrorCode } from '#jsonc-parser';
import type { ErrorCode } from '../core/error-codes.js';
import { SkillkeepError } from '../core/errors.js';
import { compareText } from '../core/order.js';
import { isRecord } from '../core/records.js';
import { countLines } from './fences.js';

/** Reads JSON as people type it, with comments and trailing commas. Throws `code`, naming the line. */
export function parseJson(text: string, path: string, code: ErrorCode, hint: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    // The strict parser is much faster, so it goes first. The lenient one also says where an error is.
  }
  const errors: ParseError[] = [];
  const value: unknown = parse(text, errors, { allowTrailingComma: true });
  const [first] = errors;
  if (!first) return value;
  const line = countLines(text.slice(0, first.offset));
  if (/^<{7}/m.test(text)) {
    const message = `${path}:${line} is not valid JSON: it holds git's conflict markers.`;
    throw new SkillkeepError(code, message, 'Settle the marked lines, and run the command again.');
  }
  const fault = printParseErrorCode(first.error).replace(/\B[A-Z]/g, ' $&');
  throw new SkillkeepError(code, `${path}:${line} is not valid JSON: ${fault.toLowerCase()}.`, hint);
}

/** One text for a value, whatever the order of its keys and the quotes around it. */
export function canonicalJson(value: unknown): string | undefined {
  return JSON.stringify(value, (_key, part: unknown) => {
    if (isRecord(part)) return Object.fromEntries(Object.entries(part).sort(([a], [b]) => compareText(a, b)));
    return typeof part === 'number' || typeof part === 'boolean' ? String(part) : part;
  });
}
