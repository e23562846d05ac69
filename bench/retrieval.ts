import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Bench } from './suite.js';

export interface LabelledSkill {
  readonly name: string;
  readonly description: string;
  readonly body: string;
}

export interface Request {
  readonly query: string;
  readonly relevant: readonly string[];
}

export function readLines<Row>(path: string): Row[] {
  return readFileSync(path, 'utf8')
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line));
}

/** A set of skills with requests that its publisher labelled. */
export function readSet(bench: Bench, name: string): { skills: LabelledSkill[]; requests: Request[] } {
  const path = (file: string): string => join(bench.retrievalDir, name, `${file}.jsonl`);
  return { skills: readLines(path('skills')), requests: readLines(path('queries')) };
}

export function writeSkills(root: string, skills: Iterable<LabelledSkill>): string {
  for (const { name, description, body } of skills) {
    mkdirSync(join(root, name), { recursive: true });
    const text = `---\nname: ${name}\ndescription: ${JSON.stringify(description)}\n---\n\n${body}\n`;
    writeFileSync(join(root, name, 'SKILL.md'), text);
  }
  return root;
}

/** As many skills as asked for, made by numbering copies of real ones. */
export function* copiesOf(skills: readonly LabelledSkill[], count: number): Generator<LabelledSkill> {
  for (let nth = 0; nth < count; nth++) {
    const skill = skills[nth % skills.length] as LabelledSkill;
    yield { ...skill, name: `${skill.name}-${nth}` };
  }
}
