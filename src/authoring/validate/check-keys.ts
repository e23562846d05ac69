import { PROFILES } from '../../clients/profiles.js';
import type { Severity } from '../../core/diagnostic.js';
import { closestWord } from '../../core/suggest.js';
import type { Fields } from '../../format/fields.js';
import { foldKey, isKnownKey, isRestrictionKey } from '../../format/keys.js';
import type { FileReport, Span } from './file-report.js';
import { type Client, DESCRIBING_KEYS, isClient } from './targets.js';

const CLIENT_KEYS = Object.values(PROFILES).flatMap(({ skillFormat }) => skillFormat.keys);
const SKILL_KEYS = [...DESCRIBING_KEYS, ...new Set(CLIENT_KEYS), 'tools', 'permissions'];
/** Without one of these, the file is skipped or can do more than its author meant. */
const VITAL_KEYS = ['name', 'description', 'disable-model-invocation', 'permissionMode', 'maxTurns'];
/** A misspelt key with such a value changes nothing. */
const DEFAULTS: Readonly<Record<string, unknown>> = {
  'user-invocable': true,
  'disable-model-invocation': false,
};
/** Words of their own that authors use as keys, a letter or two from a key of ours. */
const OTHER_WORDS = /^(agents|models|modes?|skill|path|content|contact|command|tags|books|roles)$/;

export function keySpan(fields: Fields, key: string): Span {
  return { line: fields.lineOf(key), length: fields.spelling(key)?.length };
}

export function checkSkillKeys(report: FileReport, fields: Fields): void {
  const { target } = report;
  const misspelt = checkSpelling(report, fields, SKILL_KEYS);
  if (!isClient(target)) return;
  const honoured: readonly string[] = [...DESCRIBING_KEYS, ...PROFILES[target].skillFormat.keys];
  for (const key of Object.keys(fields.values)) {
    if (honoured.includes(key) || misspelt.includes(key)) continue;
    const problem = { at: keySpan(fields, key), message: `${target} ignores "${key}".` };
    if (SKILL_KEYS.includes(key)) report.add('ignored-key', { ...problem, hint: remedyFor(key, target) });
    else {
      report.add('unknown-key', {
        ...problem,
        hint: 'It does no harm; "metadata" is the place for such notes.',
      });
    }
  }
}

function remedyFor(key: string, client: Client): string {
  if (isRestrictionKey(key)) return 'It holds there only for users who have run "skillkeep enforce".';
  if (key === 'when_to_use') return 'Say it in the description, which every client reads.';
  return PROFILES[client].skillFormat.keyAlternatives?.[key] ?? 'Make sure that the skill works without it.';
}

/**
 * Clients read a key in one spelling only. Gives the keys that were reported. A file that
 * `mayBeSource` lies where no client looks, so a build may respell its keys.
 */
export function checkSpelling(
  report: FileReport,
  fields: Fields,
  known: readonly string[],
  mayBeSource = false,
): string[] {
  return Object.keys(fields.values).filter((key) => {
    if (known.includes(key)) return false;
    const respelt = known.find((each) => foldKey(each) === foldKey(key));
    const meant = respelt ?? guessKey(key, known);
    if (meant === undefined) return false;
    const isTaken = Object.hasOwn(fields.values, meant);
    if (isTaken && !isRestrictionKey(meant)) return false;
    const at = keySpan(fields, key);
    if (report.findings.some(({ code, line }) => code === 'unreadable-restriction' && line === at.line)) {
      return true;
    }
    const source = report.lineText(at.line);
    const isSafe = respelt && !isTaken && source.startsWith(`${key}:`);
    report.add('misspelt-key', {
      at,
      message: `Clients do not read "${key}". Did you mean "${meant}"?`,
      hint: `Rename it to "${meant}".`,
      severity:
        mayBeSource && respelt && !isRestrictionKey(meant)
          ? 'warning'
          : gradeMisspelling(meant, fields.values[key]),
      fix: isSafe
        ? { line: at.line, lineCount: 1, replacement: [meant + source.slice(key.length)] }
        : undefined,
    });
    return true;
  });
}

function gradeMisspelling(meant: string, value: unknown): Severity | undefined {
  if (Object.hasOwn(DEFAULTS, meant) && DEFAULTS[meant] === value) return 'info';
  return isRestrictionKey(meant) || VITAL_KEYS.includes(meant) ? 'error' : undefined;
}

function guessKey(key: string, known: readonly string[]): string | undefined {
  if (isKnownKey(key) || OTHER_WORDS.test(key)) return undefined;
  // People rarely mistype the first letter, so `escalation` is no slip for `isolation`.
  const meant = misspeltWord(key, known);
  return meant && (meant[0] === key[0]?.toLowerCase() || meant.slice(1).endsWith(key.slice(1)))
    ? meant
    : undefined;
}

/** In a short word, two swapped letters are more edits than `closestWord` allows. */
export function misspeltWord(typed: string, known: readonly string[]): string | undefined {
  const letters = (word: string): string => [...word].sort().join('');
  const isShuffled = (word: string): boolean =>
    word.length === typed.length && letters(word) === letters(typed);
  return closestWord(typed, known) ?? known.find(isShuffled);
}
