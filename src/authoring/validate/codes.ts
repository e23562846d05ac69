import type { Severity } from '../../core/diagnostic.js';
import type { Target } from './targets.js';
import { tolerates } from './targets.js';

interface Weight {
  readonly severity: Severity;
  /** With `--target spec`. Without it, the reference validator has no view, and nothing is reported. */
  readonly spec?: Severity;
}

const FATAL: Weight = { severity: 'error', spec: 'error' };
const ERROR: Weight = { severity: 'error' };
const WARNING: Weight = { severity: 'warning' };
const INFO: Weight = { severity: 'info' };
const SPEC_ONLY: Weight = { severity: 'warning', spec: 'error' };

/** Every finding. docs/findings.md explains each; test/real-clients/validate.test.ts checks them in real clients. */
export const CODES = {
  'nothing-found': FATAL,
  unreadable: FATAL,
  'limit-exceeded': FATAL,
  'file-name-case': { severity: 'error', spec: 'warning' },
  'linked-file': ERROR,
  'not-text': FATAL,
  'not-utf8': FATAL,
  'utf-16': FATAL,
  'byte-order-mark': FATAL,
  'bare-carriage-returns': ERROR,
  'invisible-character': WARNING,
  'conflict-markers': ERROR,
  'unfilled-template': WARNING,

  'missing-frontmatter': FATAL,
  'unclosed-frontmatter': FATAL,
  'frontmatter-not-first': FATAL,
  'odd-closing-fence': ERROR,
  'dashes-in-frontmatter': { severity: 'error', spec: 'warning' },
  'invalid-yaml': FATAL,
  'frontmatter-not-a-map': FATAL,
  'yaml-repaired': FATAL,
  'duplicate-key': FATAL,
  'hash-in-text': { severity: 'warning', spec: 'warning' },
  'yaml-style': SPEC_ONLY,

  'missing-name': FATAL,
  'invalid-name': FATAL,
  'name-mismatch': FATAL,
  'duplicate-name': ERROR,
  'missing-description': FATAL,
  'description-too-long': FATAL,
  'compatibility-too-long': SPEC_ONLY,
  'wrong-type': FATAL,
  'invalid-field': WARNING,
  'misspelt-key': WARNING,
  'unknown-key': { severity: 'info', spec: 'error' },
  'ignored-key': WARNING,
  'lookalike-description': WARNING,

  'unreadable-restriction': { severity: 'error', spec: 'warning' },
  'foreign-permissions': INFO,
  'tools-name-clients': INFO,
  'tools-key': ERROR,
  'empty-tools': WARNING,
  'misspelt-tool': WARNING,
  'unknown-tool': WARNING,
  'dead-rule': WARNING,
  'refused-command': WARNING,
  'foreign-subagent': ERROR,
  'restriction-lost': WARNING,

  'empty-body': WARNING,
  'oversized-body': WARNING,
  'positional-argument': WARNING,
  'fenced-load-command': WARNING,
  'missing-file': WARNING,
  'link-outside-skill': WARNING,
  'unmet-need': WARNING,
  'script-crlf': ERROR,
  'script-not-executable': WARNING,
  'unsafe-path': ERROR,
  'bad-signature': ERROR,
  'plugin-root-alone': WARNING,
  'invalid-cases': WARNING,

  'invalid-manifest': ERROR,
  'broken-plugin-part': WARNING,
} satisfies Record<string, Weight>;

export type Code = keyof typeof CODES;

export function isCode(code: string): code is Code {
  return Object.hasOwn(CODES, code);
}

/** The findings that, as errors, make some client skip the item. */
// biome-ignore format: a list of words
const LOADING_FAULTS: readonly Code[] = [
  'unreadable', 'limit-exceeded', 'file-name-case', 'linked-file', 'not-text', 'not-utf8', 'utf-16', 'byte-order-mark',
  'bare-carriage-returns', 'missing-frontmatter', 'unclosed-frontmatter', 'frontmatter-not-first', 'odd-closing-fence',
  'dashes-in-frontmatter', 'invalid-yaml', 'frontmatter-not-a-map', 'yaml-repaired', 'duplicate-key', 'missing-name',
  'invalid-name', 'missing-description', 'description-too-long', 'wrong-type', 'invalid-field',
  'unreadable-restriction', 'foreign-subagent', 'invalid-manifest',
];

export function stopsLoading(code: string): boolean {
  return isCode(code) && LOADING_FAULTS.includes(code);
}

/** Undefined when the target has no view. `graded` is a check's own verdict on this case, for clients. */
export function severityOf(code: Code, target: Target, graded?: Severity): Severity | undefined {
  const { severity, spec }: Weight = CODES[code];
  if (target === 'spec') return spec;
  return graded ?? (tolerates(target, code) ? 'warning' : severity);
}
