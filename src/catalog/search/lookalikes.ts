import { IndexBuilder } from './build-index.js';
import { Ranker } from './ranker.js';

interface Described {
  readonly name: string;
  readonly description: string;
}

/** A rival that scores this share of a skill's own score, for the skill's own words, is as good as it. */
const LIKENESS = 0.88;

/** For each skill whose description search cannot tell from another's, that other skill. Names play no part. */
export function findLookalikes<Skill extends Described>(skills: readonly Skill[]): Map<Skill, Skill> {
  const builder = new IndexBuilder();
  for (const { description } of skills) builder.add(null, ['', description, '']);
  const ranker = new Ranker(
    skills.map((skill) => ({ name: '', skill })),
    builder.finish(),
  );
  const lookalikes = new Map<Skill, Skill>();
  for (const skill of skills) {
    const hits = ranker.rank(
      skill.description,
      2,
      ({ skill: other }) => other === skill || other.name !== skill.name,
    );
    const rival = hits.find(({ item }) => item.skill !== skill);
    if (rival && rival.score >= LIKENESS * (hits[0]?.score ?? 0)) lookalikes.set(skill, rival.item.skill);
  }
  return lookalikes;
}
