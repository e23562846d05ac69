import type { CatalogSkill, SkillStore } from '../catalog/types.js';
import { byName } from '../core/order.js';
import type { SlashCommand } from '../items/parse-command.js';
import { acceptedNames } from './skill-names.js';

/** Something that the user can call as `/name`. */
export interface Completion {
  readonly name: string;
  readonly description: string;
  readonly argumentHint?: string;
  readonly kind: 'skill' | 'command';
}

/** The name and arguments of a message that starts with a slash. */
export function parseSlash(message: string): { name: string; given: string } | undefined {
  const [typed, name] = /^\s*\/(\S+)/.exec(message) ?? [];
  return typed && name ? { name, given: message.slice(typed.length).trim() } : undefined;
}

/** A slash command ends at white space, so a name such as "Hook Development" is offered as the installed one. */
function withTypableName(store: SkillStore, skill: CatalogSkill): CatalogSkill {
  return { ...skill, name: acceptedNames(store, skill).find((name) => !/\s/.test(name)) ?? skill.name };
}

/** A command hides a skill of the same name. */
export function findCompletions(
  store: SkillStore,
  commands: readonly SlashCommand[],
  typed: string,
): Completion[] {
  const start = typed.replace(/^\//, '').toLowerCase();
  const skills = store.skills.map((skill) => (/\s/.test(skill.name) ? withTypableName(store, skill) : skill));
  const found = new Map<string, Completion>();
  for (const [kind, entries] of [['skill', skills] as const, ['command', commands] as const]) {
    for (const { name, description, argumentHint, userInvocable } of entries) {
      // `/pd` also offers `office:pdf`.
      const isMatch = `:${name.toLowerCase()}`.includes(`:${start}`);
      if (!userInvocable || /\s/.test(name) || !isMatch) continue;
      found.set(name, { name, description, kind, ...(argumentHint && { argumentHint }) });
    }
  }
  return [...found.values()].sort(byName);
}
