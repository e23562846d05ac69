import { type Location, pathBelow } from './locator.js';
import type { PathPattern } from './path-pattern.js';

const CLIENT_FOLDER = String.raw`(?:\.(?:agents|claude|codex|gemini|opencode|cursor|copilot|pikuri)|\.config/opencode)`;

/** Where clients and skillkeep find skills, subagents, settings and hooks, in any project or home. */
const PROTECTED = new RegExp(
  `/(?:${[
    String.raw`skill\.md$`,
    String.raw`skillkeep\.(?:json|lock)$`,
    String.raw`(?:opencode\.jsonc?|\.(?:claude|mcp)\.json)$`,
    String.raw`\.skillkeep(?:/|$)`,
    String.raw`\.(?!git/)[^/]+/(?:(?!worktrees/)[^/]+/)?skills?(?:/|$)`,
    String.raw`\.github/(?:agents|hooks)(?:/|$)`,
    `${CLIENT_FOLDER}$`,
    `${CLIENT_FOLDER}/(?:agents?|commands?|hooks|plugins?|patches)(?:/|$)`,
    String.raw`${CLIENT_FOLDER}/(?:settings(?:\.local)?\.json|hooks\.json|config\.toml)$`,
  ].join('|')})`,
  'i',
);

/** What a restricted model must not write, since it could free itself that way. */
export function protectedPaths(further: readonly Location[]): PathPattern {
  const isProtected = (path: string): boolean =>
    PROTECTED.test(path) ||
    further.some((place) => (pathBelow(place.path, path) ?? pathBelow(place.real, path)) !== undefined);
  return ({ path, real }) => isProtected(path) || (real !== path && isProtected(real));
}
