import { SkillkeepError } from './errors.js';

const KIB = 1024;
const MIB = 1024 * KIB;

const LIMITS = {
  definitionBytes: { most: 4 * MIB, words: '4 MiB for a SKILL.md or subagent file' },
  frontmatterBytes: { most: 64 * KIB, words: '64 KiB of frontmatter' },
  casesBytes: { most: 4 * MIB, words: '4 MiB for a file of trigger cases' },
  skillFiles: { most: 20_000, words: '20,000 files in one skill' },
  skillBytes: { most: 256 * MIB, words: '256 MiB for one skill' },
  patchedFileBytes: { most: 32 * MIB, words: '32 MiB for one file in a patch' },
  downloadBytes: { most: 512 * MIB, words: '512 MiB for one download' },
  shellBytes: { most: MIB, words: '1 MiB for a shell line' },
  shellDepth: { most: 100, words: '100 levels of nesting in a shell line' },
  bases: { most: 100, words: '100 bases, counting each way to one' },
  catalogSkills: { most: 100_000, words: '100,000 skills in a catalog' },
} as const;

export type Limit = keyof typeof LIMITS;

/** How long a download may go without progress. */
export const STALL_MS = 30_000;

export function limitOf(limit: Limit): number {
  return LIMITS[limit].most;
}

/** Throws `limit-exceeded`, naming the limit, when `amount` is past it. */
export function checkLimit(limit: Limit, amount: number, subject: string): void {
  if (amount <= LIMITS[limit].most) return;
  throw new SkillkeepError(
    'limit-exceeded',
    `${subject} is past the limit of ${LIMITS[limit].words}.`,
    'Make it smaller, or split it.',
  );
}
