import { SkillkeepError } from '../../core/errors.js';
import { didYouMean } from '../../core/suggest.js';
import { clientNamed } from '../../format/client-names.js';
import { SPEC_KEYS } from '../../format/keys.js';

/** The keys of a skill that each client acts on, besides those of the specification that only describe it. */
export const CLIENT_KEYS = {
  // biome-ignore format: a word list reads better packed
  'claude-code': [
    'allowed-tools', 'disallowed-tools', 'when_to_use', 'paths', 'argument-hint', 'arguments', 'context',
    'disable-model-invocation', 'user-invocable', 'agent', 'model', 'effort', 'hooks', 'shell',
  ],
  codex: [],
  cursor: ['paths', 'disable-model-invocation'],
  'gemini-cli': [],
  'github-copilot': ['allowed-tools', 'argument-hint', 'user-invocable', 'disable-model-invocation'],
  opencode: [],
} satisfies Record<string, readonly string[]>;

export const DESCRIBING_KEYS: readonly string[] = SPEC_KEYS.filter((key) => key !== 'allowed-tools');

export type Client = keyof typeof CLIENT_KEYS;

/** Whose view to take: that of every client, of the specification's reference validator, or of one client. */
export type Target = 'all' | 'spec' | Client;

export const TARGETS = ['all', 'spec', ...Object.keys(CLIENT_KEYS)] as readonly Target[];

export function isClient(name: string): name is Client {
  return Object.hasOwn(CLIENT_KEYS, name);
}

export function targetNamed(name: string): Target {
  const target = TARGETS.find((known) => known === (clientNamed(name) ?? name));
  if (target) return target;
  const hint = `${didYouMean(name, TARGETS)}The targets are ${TARGETS.join(', ')}.`;
  throw new SkillkeepError('usage', `"${name}" is not a target that skillkeep can validate for.`, hint);
}
