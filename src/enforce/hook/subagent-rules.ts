import { basename, dirname } from 'node:path';
import { loadSubagents } from '../../catalog/subagents.js';
import { hookSupport } from '../../clients/profiles.js';
import type { Diagnostic } from '../../core/diagnostic.js';
import { readDefinitionFile } from '../../disk/files.js';
import { slugOf } from '../../format/names.js';
import type { Restriction } from '../../policy/types.js';
import { restrictionOf } from '../../session/restrictions.js';
import { findClientSkills } from './client-skills.js';
import type { HookContext } from './context.js';
import { findPluginParts } from './further-skills.js';
import { type ClientSkill, guessFrontmatter } from './read-skill.js';
import { subagentRoots } from './subagent-roots.js';

interface SubagentRules {
  readonly own: readonly Restriction[];
  /** The skills that it starts with. */
  readonly preloaded: readonly ClientSkill[];
}

/** The rules of the subagent that a client calls `type`. One whose restrictions cannot be read gets no tools. */
export async function readSubagentRules(
  type: string,
  { client, places }: HookContext,
): Promise<SubagentRules> {
  const [, plugin, bareName = type] = /^([^:]+):(?:.*:)?(.+)$/.exec(type) ?? [];
  const inPlugin = (plugin ? findPluginParts(plugin, client, places) : []).filter(
    ({ kind }) => kind === 'subagent',
  );
  const usualRoots = subagentRoots(client, places);
  const { subagents, diagnostics } = await loadSubagents({
    cwd: places.cwd,
    home: places.home,
    env: places.env,
    roots: inPlugin.length > 0 ? inPlugin.map(({ file }) => dirname(file)) : usualRoots,
  });
  const isMeant = (name: string): boolean => slugOf(name) === slugOf(inPlugin.length > 0 ? bareName : type);
  const hidesItsRules = ({ severity, path }: Diagnostic): boolean => {
    if (severity !== 'error') return false;
    const { name = basename(path, '.md'), mayRestrict } = guessFrontmatterAt(path);
    return isMeant(name) && mayRestrict;
  };
  const subagent = subagents.find(({ name }) => isMeant(name));
  if (diagnostics.some(hidesItsRules))
    return { own: [{ name: type, kind: 'subagent', tools: [] }], preloaded: [] };
  if (!subagent) return { own: [], preloaded: [] };
  const preloads = hookSupport(client).preloadsSkills ? subagent.skills.map((name) => ({ name })) : [];
  return {
    own: [restrictionOf({ plugin: inPlugin[0]?.plugin, ...subagent }, 'subagent')],
    preloaded: await findClientSkills(preloads, client, places),
  };
}

function guessFrontmatterAt(path: string): ReturnType<typeof guessFrontmatter> {
  try {
    return guessFrontmatter(readDefinitionFile(path));
  } catch {
    return { mayRestrict: true };
  }
}
