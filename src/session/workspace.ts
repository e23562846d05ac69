// biome-ignore-all lint/suspicious/noTemplateCurlyInString: it is a variable of plugins
import { posix, relative, sep } from 'node:path';
import type { CatalogSkill, LoadedSkill, SkillStore } from '../catalog/types.js';
import { SKILL_FILE } from '../format/skill.js';
import type { Restriction } from '../policy/types.js';
import type { SessionPolicy } from './session-policy.js';
import type { Workspace } from './types.js';

/** The input of each of a workspace's tools. */
export type WorkspaceInputs = {
  Read: { file_path: string; offset?: number; limit?: number };
  Write: { file_path: string; content: string };
  Edit: { file_path: string; old_string: string; new_string: string; replace_all?: boolean };
  Glob: { pattern: string; path?: string };
  Grep: { pattern: string; path?: string; glob?: string; ignore_case?: boolean };
  Bash: { command: string; timeout?: number };
};

/** The session offers these, but a host chooses among them as among its own. */
export const WORKSPACE_TOOLS = ['Read', 'Write', 'Edit', 'Glob', 'Grep', 'Bash'] as const;

/**
 * The policy for a session with a workspace. The model names a skill's files by where the workspace has them,
 * so that is the folder that counts as the skill's own, and that `${CLAUDE_SKILL_DIR}` in its rules stands for.
 */
export function workspacePolicy(
  policy: SessionPolicy,
  store: SkillStore,
  workspace: Workspace | undefined,
): SessionPolicy {
  if (!workspace) return policy;
  // A policy compiles each restriction once, by its identity.
  const placed = new WeakMap<Restriction, Restriction>();
  const place = (held: Restriction): Restriction => {
    const skill = held.kind === 'subagent' ? undefined : store.find(held.name);
    if (!skill) return held;
    if (!placed.has(held)) {
      const dir = workspace.folderOf({ ...held, plugin: skill.plugin });
      placed.set(held, { ...held, dir, pluginRoot: pluginRootFrom(dir, skill) ?? held.pluginRoot });
    }
    return placed.get(held) ?? held;
  };
  return {
    ...policy,
    changesShared: (call) => policy.changesShared(call, workspace.skillsDir ? [workspace.skillsDir] : []),
    decide: (call, active = []) => policy.decide(call, active.map(place)),
    // Tools look at the files on this machine, so only a skill with no folder here needs one.
    fileRules: (call, active = []) =>
      policy.fileRules(
        call,
        active.map((held) => (held.dir === undefined ? place(held) : held)),
      ),
  };
}

/** The skill as the model is told of it. */
export function asPlaced(skill: LoadedSkill, workspace: Workspace | undefined): LoadedSkill {
  const dir = workspace?.folderOf(skill);
  if (dir === undefined || dir === skill.dir) return skill;
  // A plugin's command has no folder from which its plugin's could be found.
  const body = skill.dir === undefined ? skill.body : bodyAt(dir, skill);
  return { ...skill, dir, path: `${dir}/${SKILL_FILE}`, body };
}

/** Where the skill's plugin is, if the skill's own folder is `folder`. */
export function pluginRootFrom(
  folder: string | undefined,
  { dir, plugin }: Pick<CatalogSkill, 'dir' | 'plugin'>,
): string | undefined {
  if (folder === undefined || dir === undefined || !plugin) return undefined;
  return folder === dir ? plugin.dir : posix.join(folder, ...relative(dir, plugin.dir).split(sep));
}

/** The body for a reader who finds the skill at `folder`. The catalog has filled in its plugin's folder on this machine. */
export function bodyAt(folder: string, skill: LoadedSkill): string {
  const { body, plugin } = skill;
  const root = pluginRootFrom(folder, skill) ?? '${CLAUDE_PLUGIN_ROOT}';
  return plugin ? body.replaceAll(plugin.dir, () => root) : body;
}
