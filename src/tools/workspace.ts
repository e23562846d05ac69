import { posix } from 'node:path';
import { portableRelative } from '../disk/paths.js';
import { refusingOtherArguments } from '../session/tools/define-tool.js';
import type { SessionTool, Workspace } from '../session/types.js';
import { bashTool, executorShell, type Shell, sandboxShell } from './bash-tool.js';
import { editTool, readTool, type WithReach, writeTool } from './file-tools.js';
import { withTimeLimit } from './limits.js';
import { readWorkspaceSettings, type WorkspaceOptions, type WorkspaceSettings } from './options.js';
import { Reach } from './reach.js';
import { Sandbox } from './sandbox/sandbox.js';
import { globTool, grepTool } from './search-tools.js';
import { folderName } from './skill-files.js';

/**
 * The tools have Claude Code's names and main arguments, which a policy knows. This Grep leaves out the files that rules
 * deny, so it need not be stopped for a folder that holds one.
 */
const MAPPINGS: Workspace['mappings'] = { Grep: { kind: 'list', as: 'Grep', field: 'path' } };

/**
 * Gives a session the tools Read, Write, Edit, Glob, Grep and Bash, confined to a working folder.
 * Sessions may share a workspace, and then share its files.
 *
 * @example
 * const session = createSession({ catalog: await loadCatalog(), workspace: createWorkspace({ cwd: 'work' }) });
 */
export function createWorkspace(options: WorkspaceOptions = {}): Workspace {
  const settings = readWorkspaceSettings(options);
  const { shell, folderOf } = chooseShell(settings);
  const workspace: Workspace = {
    cwd: settings.cwd,
    mappings: MAPPINGS,
    skillsDir: settings.executor?.skillsDir,
    folderOf,
    tools(user): SessionTool[] {
      const withReach: WithReach = (call, outer, work) =>
        withTimeLimit(settings.timeoutMs, outer, async (signal) =>
          work(new Reach(workspace, user, await user.fileRules(call)), signal),
        );
      const fileTools = [readTool, writeTool, editTool, globTool, grepTool].map((define) =>
        define(withReach),
      );
      return [...fileTools, bashTool(shell, user, settings)].map(refusingOtherArguments);
    },
  };
  return workspace;
}

function chooseShell(settings: WorkspaceSettings): { shell: Shell; folderOf: Workspace['folderOf'] } {
  const { executor, cwd } = settings;
  if (!executor) {
    const sandbox = new Sandbox(settings, { launcher: 'library' });
    return { shell: sandboxShell(sandbox, settings), folderOf: (skill) => sandbox.folderOf(skill) };
  }
  const { skillsDir } = executor;
  const folderOf: Workspace['folderOf'] = ({ name, dir, plugin }) => {
    if (skillsDir === undefined) return dir;
    if (!plugin || dir === undefined) return posix.join(skillsDir, folderName(name));
    // A plugin keeps its shape, so that its skills find the files that it shares.
    return posix.join(skillsDir, `${folderName(plugin.name)}--plugin`, portableRelative(plugin.dir, dir));
  };
  return { shell: executorShell(executor, { cwd, folderOf }), folderOf };
}
