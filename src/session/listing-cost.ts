import { estimateTokenCount } from 'tokenx';
import type { SkillMetadata } from '../format/skill.js';
import { catalogEntry } from './render.js';

/** An estimate of the tokens that a skill's entry adds to every request. */
export function listingTokens(skill: Pick<SkillMetadata, 'name' | 'description'>): number {
  return estimateTokenCount(catalogEntry(skill));
}
