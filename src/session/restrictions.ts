import { isDeepStrictEqual } from 'node:util';
import type { SkillRestrictions } from '../format/skill.js';
import type { Restriction } from '../policy/types.js';

/** How long `tools`, `disallowed-tools` and `permissions` last. */
export type RestrictUntil = 'release' | 'user-message';

type Source = SkillRestrictions & Pick<Restriction, 'name' | 'dir'>;

/** What a skill, a command file or a subagent restricts, as plain JSON. */
export function restrictionOf(source: Source, kind?: 'subagent'): Restriction {
  const { name, dir, tools, disallowedTools, permissions, allowedTools } = source;
  return JSON.parse(JSON.stringify({ name, kind, dir, tools, disallowedTools, permissions, allowedTools }));
}

/**
 * Adds a skill that is being loaded. If it was edited since an earlier load, both versions narrow,
 * because the model has read both; only the new one's `allowed-tools` count.
 */
export function holding(held: readonly Restriction[], added: Restriction): Restriction[] {
  const kept = held.flatMap((earlier) => {
    if (earlier.name !== added.name || earlier.kind !== added.kind) return earlier;
    const limits = limitsOf(earlier);
    const isCovered = [limitsOf(added), folderOf(added)].some((part) => isDeepStrictEqual(part, limits));
    return isCovered ? [] : limits;
  });
  return [...kept, added];
}

/** What is left of a restriction once the user has spoken. */
export function lapsed(restriction: Restriction, until: RestrictUntil): Restriction {
  return until === 'release' ? limitsOf(restriction) : folderOf(restriction);
}

/** It restricts nothing, and keeps the skill's own files readable. */
export function folderOf({ name, dir }: Restriction): Restriction {
  return restrictionOf({ name, dir });
}

function limitsOf({ allowedTools: _declared, trusted: _trusted, ...limits }: Restriction): Restriction {
  return limits;
}
