// Claude Code replaces `$0`, `$1` and so on wherever they stand, whenever a skill is called with that many words.

import type { Document } from '../../format/frontmatter.js';
import type { SkillMetadata } from '../../format/skill.js';
import { lastPart } from '../../review/needs/prose.js';
import type { FileReport } from './file-report.js';
import { hasTrait } from './targets.js';

const POSITIONAL = /\$\d(?!\w)(?<!\\..)/g;
const PRICE = /^\$\d(?:[.,]\d|\+|\/\w|[-–]\$?\d| (?:per|each)\b)/;
const MOST_LOOKED_AT = 200;

/** Reports one place: the first that is likely to do harm, or else the first of all, as an info. */
export function checkPositionals(
  report: FileReport,
  { body, bodyLine }: Document,
  skill: SkillMetadata,
): void {
  if (!hasTrait(report.target, 'expandsPositionals') || skill.arguments) return;
  const places: number[] = [];
  for (const { index } of body.matchAll(POSITIONAL)) if (places.push(index) === MOST_LOOKED_AT) break;
  if (places.length === 0) return;
  const isCode = (index: number): boolean => report.passageAt(report.offsetOf(bodyLine) + index).isCode;
  const takesArguments = skill.argumentHint !== undefined || body.includes('$ARGUMENTS');
  const isAwk = (index: number): boolean => /\bawk\b[^|]*'/.test(lastPart(body, index, '\n'));
  const words = places.filter((index) => !PRICE.test(body.slice(index, index + 8)));
  // An author who means them counts from `$0`, and says so outside code.
  const isMeant = takesArguments && words.some((index) => body[index + 1] === '0' && !isCode(index));
  const prices = places.filter((index) => !words.includes(index));
  // A skill that asks for no arguments is seldom given many.
  const harmful = takesArguments ? (words.find(isAwk) ?? (isMeant ? prices : places)[0]) : undefined;
  const index = harmful ?? (isMeant ? undefined : places[0]);
  if (index === undefined) return;
  report.add('positional-argument', {
    at: report.spanAt(report.offsetOf(bodyLine) + index, 2),
    message: `Claude Code replaces "${body.slice(index, index + 2)}" with a word of the skill's arguments, counting from $0.`,
    hint: 'If you mean that, declare "arguments". If not, reword it, or move it to a file of its own.',
    severity: harmful === undefined ? 'info' : undefined,
  });
}
