import type { Places } from './places.js';
import { projectScope, userScope } from './scope.js';
import { readSettings } from './settings.js';

export interface PolicyRules {
  readonly allow: readonly string[];
  readonly ask: readonly string[];
  readonly deny: readonly string[];
  /** The project's `allow` list. Anyone can write a project's settings, so they only narrow. */
  readonly ignored: readonly string[];
}

/** The `policy` of the user's and the project's skillkeep.json together. */
export function readPolicyRules(places: Places): PolicyRules {
  const user = readSettings(userScope(places)).policy ?? {};
  const project = readSettings(projectScope(places)).policy ?? {};
  return {
    allow: user.allow ?? [],
    ask: [...(user.ask ?? []), ...(project.ask ?? [])],
    deny: [...(user.deny ?? []), ...(project.deny ?? [])],
    ignored: project.allow ?? [],
  };
}
