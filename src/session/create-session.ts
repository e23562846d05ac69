import { searchSubagents, withSearch } from '../catalog/store-search.js';
import { SkillkeepError } from '../core/errors.js';
import { checkOptions, checkValue } from '../core/options.js';
import { resolveRealPath } from '../disk/paths.js';
import { removeCachedBytecode } from '../items/bytecode.js';
import type { BuiltInMapping } from '../policy/library-tools.js';
import type { Policy } from '../policy/types.js';
import { createPolicy } from '../project/policy.js';
import { SESSION_OPTIONS } from './options.js';
import { SkillSession } from './session.js';
import { sessionPolicy } from './session-policy.js';
import { FILE_TOOL, SEARCH_TOOL, SKILL_TOOL } from './tools/skill-tools.js';
import { byToolName, SHARED_TOOL, sharesOneTool } from './tools/subagent-tools.js';
import type { Session, SessionOptions, Workspace } from './types.js';
import { visibleSkills } from './visible-skills.js';
import { workspacePolicy } from './workspace.js';

/**
 * Starts one conversation, or continues it from `snapshot`. Sessions may share a catalog and a policy.
 *
 * @example
 * const session = createSession({ catalog: await loadCatalog() });
 * const system = `You are a helpful agent.${session.systemPrompt()}`;
 * await session.load('code-review');
 * const { verdict } = await session.decide({ tool: 'Bash', input: { command: 'git diff' } });
 */
export function createSession(options: SessionOptions): Session {
  checkSessionOptions(options);
  const { trust } = options;
  const grant: SessionOptions['trust'] =
    trust &&
    (async (skill) => {
      const { dir } = skill.plugin ?? skill;
      return (await trust(skill)) && (dir === undefined || removeCachedBytecode(dir));
    });
  return createDrySession({ ...options, trust: grant });
}

/** A session whose calls are only judged and never run, so that a trust grant need not delete cached bytecode. */
export function createDrySession(options: SessionOptions): Session {
  const { catalog, workspace, subagents } = options;
  const { policy = createPolicy({ uncovered: 'allow', cwd: workspace?.cwd }) } = options;
  if (workspace) checkSameFolder(policy, workspace);
  const tools: Record<string, BuiltInMapping> = { ...workspace?.mappings };
  for (const name of [SKILL_TOOL, FILE_TOOL, SEARCH_TOOL]) tools[name] = { kind: 'skill', field: 'name' };
  const as = sharesOneTool(options) ? ['Agent', 'Task', SHARED_TOOL] : undefined;
  if (as) tools[SHARED_TOOL] = { kind: 'agent', field: 'subagent' };
  for (const [tool, { name }] of byToolName(subagents))
    tools[tool] = { kind: 'agent', as, field: () => name, subagent: name };
  const files = [...(subagents ?? []), ...(options.commands ?? [])];
  const protect = files.flatMap((file) => ('path' in file && file.path ? String(file.path) : []));
  const mapped = policy.with({ tools, protect });
  return new SkillSession({
    ...options,
    searchSubagents,
    catalog: visibleSkills(withSearch(catalog), options.filter, mapped),
    policy: workspacePolicy(sessionPolicy(mapped, catalog, protect), catalog, workspace),
  });
}

function checkSessionOptions(options: SessionOptions): void {
  checkOptions('createSession', options, SESSION_OPTIONS);
  checkValue('catalog', options.catalog, SESSION_OPTIONS.catalog);
}

/** Rules that start from another folder would miss the workspace's files in silence. */
function checkSameFolder(policy: Policy, { cwd }: Workspace): void {
  if (resolveRealPath(policy.cwd) === cwd) return;
  const message = `The policy's paths start from ${policy.cwd}, and the workspace's from ${cwd}.`;
  throw new SkillkeepError('invalid-option', message, 'Write createPolicy({ cwd: workspace.cwd, … }).');
}
