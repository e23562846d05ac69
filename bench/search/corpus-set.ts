import { readdirSync, readFileSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { parseSkill } from '../../src/index.js';
import { type LabelledSkill, type Request, readLines } from '../retrieval.js';

export const HALVES = ['tuning', 'held-out'] as const;

/** A request that no skill fits has none that is relevant. */
export interface CorpusRequest extends Request {
  readonly kind: 'short' | 'long';
}

/** Repositories keep translations of their skills in `docs/`, and copies for each client in hidden folders. */
const COPY = /[\\/](?:docs[\\/]|\.)/;

/** The skills that the requests in `requests/` were labelled with: those that a model may load, one of each name. */
export function readCorpusSkills(corpusDir: string): LabelledSkill[] {
  const root = join(corpusDir, 'skills');
  const paths = readdirSync(root, { recursive: true, encoding: 'utf8' })
    .filter((path) => basename(path) === 'SKILL.md' && !COPY.test(path))
    .sort();
  const skills = paths.flatMap(
    (path) =>
      parseSkill(readFileSync(join(root, path), 'utf8'), { expectedName: basename(dirname(path)) }).skill ??
      [],
  );
  return skills
    .filter(
      ({ name, modelInvocable }, at) => modelInvocable && skills.findIndex((one) => one.name === name) === at,
    )
    .map(({ name, description, whenToUse, body }) => ({
      name,
      description: whenToUse ? `${description}. ${whenToUse}` : description,
      body,
    }));
}

export function readCorpusRequests(half: (typeof HALVES)[number]): CorpusRequest[] {
  return readLines(join(import.meta.dirname, 'requests', `${half}.jsonl`));
}
