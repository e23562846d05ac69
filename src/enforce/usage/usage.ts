import { skillNames } from '../../catalog/discover.js';
import { SkillkeepError, withTypedErrors } from '../../core/errors.js';
import { groupBy } from '../../core/lists.js';
import { byName } from '../../core/order.js';
import { didYouMean } from '../../core/suggest.js';
import { isNamedInSettings, type Names } from '../../items/names.js';
import { type ChangeOptions, changeSettings, type Outcome } from '../../manager/change.js';
import { list } from '../../manager/commands/list.js';
import type { ScopeOptions } from '../../manager/installed/layout.js';
import { findPlaces } from '../../project/places.js';
import { Lookups } from '../hook/skill-roots.js';
import { someClientHas } from '../unmatched-restrict.js';
import { findMainRoot, readUsage, sumUsage, type Usage } from './record.js';

export interface SkillUsage {
  readonly name: string;
  /** In how many turns a hook saw it load, in any client. */
  readonly loads: number;
  /** An ISO 8601 time; null if it was never seen. */
  readonly lastUsed: string | null;
  /** What its listing adds to every request, as `list` estimates it. */
  readonly tokens: number;
}

export interface Proposal {
  readonly name: string;
  /** The entry for `restrict`. */
  readonly restriction: { readonly tools: readonly string[] };
  /** What it rests on. `uncovered` counts the calls that every restriction would stop or ask about. */
  readonly seen: Pick<Usage, 'loads' | 'calls' | 'uncovered' | 'clients'>;
}

/** A host's own folder has no clients, and so no hook. */
type Where = Omit<ScopeOptions, 'dir'>;

interface UsedSkill {
  readonly name: string;
  readonly names: Names;
  readonly tokens: number;
  readonly used?: Usage;
}

/** How much each skill in reach was used, the most used first. The user's own skills count in every project. */
export function usage(options: Where & { readonly name?: string } = {}): Promise<{ skills: SkillUsage[] }> {
  return withTypedErrors(async () => {
    const { name: typed, ...where } = options;
    const all = await readUsedSkills(where);
    const skills = (typed === undefined ? all : [pickSkill(all, typed)]).map(({ name, used, tokens }) => ({
      name,
      loads: used?.loads ?? 0,
      lastUsed: used?.lastUsed ?? null,
      tokens,
    }));
    return { skills: skills.sort((a, b) => b.loads - a.loads || byName(a, b)) };
  });
}

/** The narrowest `tools` that covers what the skill was seen to do under `enforce --watch`. */
export function proposeRestriction(typed: string, options: Where = {}): Promise<Proposal> {
  return withTypedErrors(async () => {
    const { name, used } = pickSkill(await readUsedSkills(options), typed);
    if (!used?.calls) {
      const hint = 'Run "skillkeep enforce --watch", use the skill for its usual work, and try again.';
      throw new SkillkeepError('nothing-watched', `No call of "${name}" has been watched.`, hint);
    }
    const { loads, calls, uncovered, clients, rules } = used;
    const tools = rules
      .filter((rule) => !rules.some((other) => other !== rule && includes(other, rule)))
      .sort();
    // An empty list would restrict nothing, and loading a skill is always allowed.
    return {
      name,
      restriction: { tools: tools.length > 0 ? tools : ['Skill'] },
      seen: { loads, calls, uncovered, clients },
    };
  });
}

/** Puts the proposal in `restrict`, in place of the entry's `tools`. Its other keys stay. */
export async function writeRestriction(
  typed: string,
  options: Omit<ChangeOptions, 'dir'> = {},
): Promise<Proposal & Outcome> {
  const { cwd, home, env, global } = options;
  const proposal = await proposeRestriction(typed, { cwd, home, env, global });
  const { name, restriction } = proposal;
  return changeSettings(options, `usage ${name} --write`, () => ({
    result: proposal,
    actions: [{ type: 'set', key: ['restrict', name, 'tools'], value: restriction.tools }],
  }));
}

async function readUsedSkills(options: Where): Promise<UsedSkill[]> {
  const places = findPlaces(options);
  const [record, repository] = [readUsage(places), findMainRoot(places)];
  const byItsName = groupBy(record, ({ name }) => name);
  const listed = (await list(options)).skills.filter(
    ({ scope, state }) => scope !== 'bundled' && state !== 'disabled',
  );
  const skills = listed.map((skill): UsedSkill => {
    const { name, scope, tokens } = skill;
    const totals =
      byItsName.get(name)?.filter((each) => scope === 'user' || each.repository === repository) ?? [];
    return {
      name,
      names: skillNames(skill),
      tokens,
      used: totals.length > 0 ? totals.reduce(sumUsage) : undefined,
    };
  });
  const [listedNames, lookups] = [new Set(listed.map(({ name }) => name)), new Lookups()];
  // Clients also load command files, and the skills of plugins that they installed themselves.
  for (const used of options.global ? [] : record.filter((each) => each.repository === repository)) {
    const { name } = used;
    if (listedNames.has(name) || !(await someClientHas(name, places, lookups))) continue;
    skills.push({ name, names: { declared: name }, tokens: 0, used });
  }
  return skills;
}

function pickSkill(skills: readonly UsedSkill[], typed: string): UsedSkill {
  const skill =
    skills.find(({ name }) => name === typed) ??
    skills.find(({ names }) => isNamedInSettings(typed, 'skill', names));
  if (skill) return skill;
  const inPlugins = skills.filter(({ name }) => name.endsWith(`:${typed}`));
  if (inPlugins.length === 1 && inPlugins[0]) return inPlugins[0];
  const hint = `${didYouMean(
    typed,
    skills.map(({ name }) => name),
  )}"skillkeep usage" shows every skill.`;
  throw new SkillkeepError('unknown-skill', `There is no skill named "${typed}".`, hint);
}

/** Whether the first of two recorded rules allows all that the second does. */
function includes(wider: string, rule: string): boolean {
  if (!wider.includes('(')) return rule.startsWith(`${wider}(`);
  const start = wider.replace(/:\*\)$/, ' ').replace(/\/\*\*\)$/, '/');
  return start !== wider && rule.startsWith(start);
}
