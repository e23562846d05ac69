import type { Severity } from '../../core/diagnostic.js';
import { type Client, isClient, type Target } from './targets.js';

interface Weight {
  readonly severity: Severity;
  /** With `--target spec`. Without it, the reference validator has no view, and nothing is reported. */
  readonly spec?: Severity;
  /** Clients that were seen to cope, for which it is only a warning. */
  readonly copes?: readonly Client[];
}

const FATAL: Weight = { severity: 'error', spec: 'error' };
const ERROR: Weight = { severity: 'error' };
const WARNING: Weight = { severity: 'warning' };
const SPEC_ONLY: Weight = { severity: 'warning', spec: 'error' };

/** Every finding. docs/findings.md explains each; test/real-clients/validate.test.ts checks `copes`. */
export const CODES = {
  'nothing-found': FATAL,
  unreadable: FATAL,
  'limit-exceeded': FATAL,
  'file-name-case': { severity: 'error', spec: 'warning' },
  'linked-file': { ...ERROR, copes: ['claude-code', 'gemini-cli', 'opencode'] },
  'not-text': FATAL,
  'not-utf8': { ...FATAL, copes: ['claude-code', 'gemini-cli', 'opencode'] },
  'utf-16': { ...FATAL, copes: ['gemini-cli'] },
  'byte-order-mark': { ...FATAL, copes: ['claude-code', 'gemini-cli', 'opencode'] },
  'bare-carriage-returns': ERROR,
  'invisible-character': WARNING,

  'missing-frontmatter': FATAL,
  'unclosed-frontmatter': FATAL,
  'frontmatter-not-first': FATAL,
  'odd-closing-fence': ERROR,
  'dashes-in-frontmatter': { severity: 'error', spec: 'warning', copes: ['codex', 'gemini-cli', 'opencode'] },
  'invalid-yaml': FATAL,
  'frontmatter-not-a-map': FATAL,
  'yaml-repaired': FATAL,
  'duplicate-key': { ...FATAL, copes: ['claude-code', 'gemini-cli'] },
  'hash-in-text': { severity: 'warning', spec: 'warning' },
  'yaml-style': SPEC_ONLY,

  'missing-name': { ...FATAL, copes: ['claude-code', 'codex'] },
  'invalid-name': FATAL,
  'name-mismatch': FATAL,
  'missing-description': FATAL,
  'description-too-long': { ...FATAL, copes: ['claude-code', 'codex', 'gemini-cli', 'opencode'] },
  'compatibility-too-long': SPEC_ONLY,
  'wrong-type': FATAL,
  'invalid-field': WARNING,
  'misspelt-key': WARNING,
  'unknown-key': { severity: 'info', spec: 'error' },
  'ignored-key': WARNING,
  'lookalike-description': WARNING,

  'unreadable-restriction': { severity: 'error', spec: 'warning' },
  'tools-name-clients': WARNING,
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
  'missing-file': WARNING,
  'link-outside-skill': WARNING,
  'script-crlf': ERROR,
  'script-not-executable': WARNING,
  'unsafe-path': ERROR,
  'bad-signature': WARNING,
} satisfies Record<string, Weight>;

export type Code = keyof typeof CODES;

export function isCode(code: string): code is Code {
  return Object.hasOwn(CODES, code);
}

/** Undefined when the target has no view. `graded` is a check's own verdict on this case, for clients. */
export function severityOf(code: Code, target: Target, graded?: Severity): Severity | undefined {
  const { severity, spec, copes }: Weight = CODES[code];
  if (target === 'spec') return spec;
  return graded ?? (isClient(target) && copes?.includes(target) ? 'warning' : severity);
}
