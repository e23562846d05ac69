import { dirname, resolve } from 'node:path';
import type { CatalogSkill, SkillStore } from '../catalog/types.js';
import { groupBy } from '../core/lists.js';
import { isInside } from '../core/paths.js';
import { isRecord } from '../core/records.js';
import type { Decision, Policy, Restriction, ToolCall } from '../policy/types.js';
import { findFileOwner, findSkill, ruleNames } from './skill-names.js';
import { FILE_TOOL, SKILL_TOOL } from './tools/skill-tools.js';

export type SessionPolicy = Pick<
  Policy,
  'cwd' | 'decide' | 'hides' | 'missingTools' | 'filesOf' | 'fileRules' | 'kindOf'
> & {
  /** Whether the call is known to change a skill, a subagent or a command, or what `further` holds. */
  changesShared(call: ToolCall, further?: readonly string[]): Promise<boolean>;
};

/** Sessions share a store, and each would otherwise make a pass over all of its skills. */
const folderCache = new WeakMap<readonly CatalogSkill[], { key: string; folders: string[] }>();

/**
 * The host's policy, applied to a store: the store's folders are write-protected, also after its skills change,
 * and a `Skill(…)` rule covers a skill under each of its names. `definitions` are the files of subagents and commands.
 */
export function sessionPolicy(
  base: Policy,
  store: SkillStore,
  definitions: readonly string[],
): SessionPolicy {
  let latest: { skills: readonly CatalogSkill[]; policy: Policy } | undefined;
  const current = (): Policy => {
    const { skills } = store;
    if (latest?.skills !== skills) {
      latest = {
        skills,
        policy: base.with({ protect: protectedFolders(skills, store.roots ?? [], base.cwd) }),
      };
    }
    return latest.policy;
  };
  return {
    cwd: base.cwd,
    hides: (tool, active) => base.hides(tool, active),
    missingTools: (rules, hostTools) => base.missingTools(rules, hostTools),
    filesOf: (call) => base.filesOf(call),
    fileRules: (call, active) => current().fileRules(call, active),
    kindOf: (tool) => base.kindOf(tool),
    async changesShared(call, further = []): Promise<boolean> {
      const kind = base.kindOf(call.tool);
      if (kind !== 'write' && kind !== 'shell') return false;
      // A root that holds the working folder holds the model's own files too.
      const roots = (store.roots ?? []).filter((root) => !isInside(resolve(base.cwd, root), base.cwd));
      const folders = store.skills.flatMap(({ dir }) => dir ?? []);
      return base.changes(call, [...roots, ...folders, ...definitions, ...further]);
    },
    decide(call, active = []): Promise<Decision> {
      const named = underEachName(call, store);
      return named ? decideSkillCall(current(), named, active) : current().decide(call, active);
    },
  };
}

/**
 * The roots, and for skills outside them the folder that holds each, so that a new skill cannot be written beside
 * one either. Where that folder holds the working folder too, only the skill's own is protected.
 */
function protectedFolders(skills: readonly CatalogSkill[], roots: readonly string[], cwd: string): string[] {
  const key = [cwd, ...roots].join('\0');
  const cached = folderCache.get(skills);
  if (cached?.key === key) return cached.folders;
  const byParent = groupBy(
    skills.flatMap(({ dir }) => dir ?? []),
    dirname,
  );
  const outsideRoots = [...byParent].flatMap(([written, dirs]) => {
    const parent = resolve(cwd, written);
    if (roots.some((root) => isInside(resolve(cwd, root), parent))) return [];
    return isInside(parent, cwd) ? dirs : parent;
  });
  const folders = [...roots, ...outsideRoots];
  folderCache.set(skills, { key, folders });
  return folders;
}

interface SkillCalls {
  /** One for each name of the skill. */
  readonly calls: readonly ToolCall[];
  /** The call as it was made. A `plugin:` in it is the model's word, so it can earn a deny and never an allow. */
  readonly asMade: ToolCall;
}

/** For a call that names a skill, the same call under each name of that skill. Undefined if it has no other. */
function underEachName(call: ToolCall, store: SkillStore): SkillCalls | undefined {
  const { tool, input } = call;
  const namesSkill = [SKILL_TOOL, FILE_TOOL].includes(tool.toLowerCase());
  if (!namesSkill || !isRecord(input) || typeof input.name !== 'string') return undefined;
  const readsFile = tool.toLowerCase() === FILE_TOOL && typeof input.path === 'string';
  const typed = readsFile ? findFileOwner(store, input.name, String(input.path)).name : input.name;
  const skill = findSkill(store, typed);
  if (!skill) return undefined;
  const names = new Set([...(store.find(typed) ? [typed] : []), ...ruleNames(store, skill)]);
  if (names.size === 1 && names.has(input.name)) return undefined;
  return { calls: Array.from(names, (name) => ({ ...call, input: { ...input, name } })), asMade: call };
}

/** A deny or ask rule applies if it matches any of the names. A `tools` list needs to allow only one of them. */
async function decideSkillCall(
  policy: Policy,
  { calls, asMade }: SkillCalls,
  active: readonly Restriction[],
): Promise<Decision> {
  const decideEach = (restrictions: readonly Restriction[]): Promise<Decision[]> =>
    Promise.all(calls.map((call) => policy.decide(call, restrictions)));
  const unlisted = active.map(({ tools: _, ...rest }) => rest);
  const made = await policy.decide(asMade, unlisted);
  const withoutToolLists = [...(await decideEach(unlisted)), ...(made.basis === 'uncovered' ? [] : [made])];
  const mostPermissive = (await decideEach(active)).reduce((a, b) => (isStricter(a, b) ? b : a));
  return withoutToolLists.reduce((a, b) => (isStricter(b, a) ? b : a), mostPermissive);
}

function isStricter(decision: Decision, other: Decision): boolean {
  const order = ['allow', 'ask', 'deny'];
  return order.indexOf(decision.verdict) > order.indexOf(other.verdict);
}
