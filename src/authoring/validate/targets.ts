import { clientNamed } from '../../clients/names.js';
import type { ProfiledClient } from '../../clients/profiles.js';
import { hasProfile, PROFILED_CLIENTS, PROFILES } from '../../clients/profiles.js';
import { SkillkeepError } from '../../core/errors.js';
import { didYouMean } from '../../core/suggest.js';
import { SPEC_KEYS } from '../../format/keys.js';

export const DESCRIBING_KEYS: readonly string[] = SPEC_KEYS.filter((key) => key !== 'allowed-tools');

export type Client = ProfiledClient;

/** Whose view to take: that of every client, of the specification's reference validator, or of one client. */
export type Target = 'all' | 'spec' | Client;

export const TARGETS: readonly Target[] = ['all', 'spec', ...PROFILED_CLIENTS];

export function isClient(name: string): name is Client {
  return hasProfile(name);
}

export function targetNamed(name: string): Target {
  const target = TARGETS.find((known) => known === (clientNamed(name) ?? name));
  if (target) return target;
  const hint = `${didYouMean(name, TARGETS)}The targets are ${TARGETS.join(', ')}.`;
  throw new SkillkeepError('usage', `"${name}" is not a target that skillkeep can validate for.`, hint);
}

/** Whether the target is a client that was seen to put up with the fault, for which it is then only a warning. */
export function tolerates(target: Target, fault: string): boolean {
  return isClient(target) && PROFILES[target].skillFormat.tolerates.some((known) => known === fault);
}

/** Whether the target is a client with this trait, or is all clients. */
export function hasTrait(
  target: Target,
  trait: 'needsMetadataMap' | 'needsAsciiName' | 'expandsPositionals' | 'runsLoadCommands',
): boolean {
  return isClient(target) ? PROFILES[target].skillFormat[trait] === true : target === 'all';
}
