import { estimateTokenCount } from 'tokenx';
import type { CatalogSkill } from '../../catalog/types.js';
import { type ListingOptions, listingOf } from '../../session/listing.js';

// Codex shows only the first line, and some clients have a `skill` tool of their own.
const LEAD =
  "Before a task, look for a skill that fits it with this server's `search_skills`, and load it with this " +
  "server's `skill` tool.";
const LEAD_TOKENS = estimateTokenCount(LEAD);
/** Claude Code drops the rest, and the listing shortens itself better than that. */
const MOST_DEFAULT_CHARACTERS = 4096;
const DEFAULT_BUDGETS = [1600, 1300, 1100, 900, 700, 500];

/** A connection's start-up text. */
export function instructionsFor(skills: readonly CatalogSkill[], { budget, pinned }: ListingOptions): string {
  if (!skills.some(({ modelInvocable }) => modelInvocable)) return '';
  const within = (tokens: number): string =>
    tokens >= LEAD_TOKENS
      ? LEAD + listingOf(skills, { budget: tokens - LEAD_TOKENS, pinned }).text
      : listingOf(skills, { budget: tokens, pinned }).text.trim();
  if (budget !== undefined) return within(budget);
  return within(
    DEFAULT_BUDGETS.find((tokens) => within(tokens).length <= MOST_DEFAULT_CHARACTERS) ?? LEAD_TOKENS,
  );
}
