import { once } from 'node:events';
import { hasCode, messageOf, SkillkeepError } from '../core/errors.js';
import { checkLimit } from '../core/limits.js';
import { escapeBody } from '../session/prompt/markup.js';
import { defineTool } from '../session/tools/define-tool.js';
import type { SessionTool, Workspace, WorkspaceUser } from '../session/types.js';
import type { WorkspaceInputs } from '../session/workspace.js';
import type { Executor } from './executor.js';
import { CappedText, withTimeLimit } from './limits.js';
import type { WorkspaceSettings } from './options.js';
import { describeAppeared, type Sandbox } from './sandbox/sandbox.js';
import { SkillCopier } from './skill-files.js';

/** Where the Bash tool runs its commands. */
export interface Shell {
  /** What the model should know about it. */
  readonly description: string;
  /** Gives the exit code. When `signal` aborts, it throws. */
  run(command: string, user: WorkspaceUser, output: CappedText, signal: AbortSignal): Promise<number>;
}

export function bashTool(shell: Shell, user: WorkspaceUser, { timeoutMs }: WorkspaceSettings): SessionTool {
  return defineTool<WorkspaceInputs['Bash']>(
    {
      name: 'Bash',
      description: `Runs a bash line, and gives its output. Each call starts anew in the working folder. ${shell.description}`,
      properties: {
        command: { type: 'string', description: 'It gets no input, and nothing outlives it.' },
        timeout: { type: 'integer', description: `In milliseconds. The default and the most: ${timeoutMs}.` },
      },
      required: ['command'],
    },
    async ({ command, timeout = 0 }, outer) => {
      checkLimit('shellBytes', Buffer.byteLength(command), 'The command');
      // Bash would drop it, and run another line than the one that was judged.
      if (command.includes('\0'))
        throw new SkillkeepError('invalid-input', 'The command holds a NUL.', 'Remove it.');
      const output = new CappedText();
      const ms = timeout > 0 ? Math.min(timeout, timeoutMs) : timeoutMs;
      let failure = '';
      try {
        const exitCode = await withTimeLimit(ms, outer, (signal) => shell.run(command, user, output, signal));
        if (exitCode !== 0) failure = `Exit code ${exitCode}.`;
      } catch (error) {
        if (!hasCode(error, 'timeout')) throw error;
        failure = messageOf(error);
      }
      const text = [String(output).trimEnd(), failure].filter(Boolean).join('\n') || 'It printed nothing.';
      return { text: escapeBody(text), failed: failure !== '' };
    },
  );
}

export function sandboxShell(sandbox: Sandbox, { cwd, allowHosts, env }: WorkspaceSettings): Shell {
  const names = Object.keys(env);
  return {
    description: [
      `A sandbox confines it to that folder, ${cwd}; skills and settings are read-only. /tmp is empty in each call.`,
      allowHosts.length > 0
        ? `It can reach only these hosts: ${allowHosts.join(', ')}.`
        : 'It has no network.',
      ...(names.length > 0 ? [`These variables are set: ${names.join(', ')}.`] : []),
    ].join(' '),
    async run(command, user, output, signal): Promise<number> {
      const onAppeared = (paths: readonly string[]): void => {
        output.add(`\n${describeAppeared(paths)} Tell the user.`);
        user.warn('protected-path-created', describeAppeared(paths));
      };
      try {
        return await sandbox.run({
          command,
          catalog: user.catalog,
          skills: user.skills(),
          rules: await user.fileRules({ tool: 'Bash', input: { command } }),
          signal,
          onAppeared,
          onOutput: (text) => output.add(text),
        });
      } catch (error) {
        // The tool's result goes to the model, and it is the host who can mend this.
        if (error instanceof SkillkeepError && hasCode(error, 'no-sandbox')) {
          user.warn(error.code, `${error.message} ${error.hint}`);
        }
        throw error;
      }
    },
  };
}

export function executorShell(
  executor: Executor,
  { cwd, folderOf }: Pick<Workspace, 'cwd' | 'folderOf'>,
): Shell {
  const copier = executor.writeFile && new SkillCopier(executor.writeFile.bind(executor));
  const execute = async (
    command: string,
    user: WorkspaceUser,
    signal: AbortSignal,
  ): ReturnType<Executor['run']> => {
    for (const skill of user.skills().loaded) {
      const folder = folderOf(skill);
      if (folder) await copier?.copy(user.catalog, skill.name, folder);
    }
    signal.throwIfAborted();
    return executor.run(command, { cwd, signal });
  };
  return {
    description: 'Give paths from there.',
    async run(command, user, output, signal): Promise<number> {
      // The time limit holds even if the executor ignores the signal.
      const stopped = once(signal, 'abort').then(() => undefined);
      const result = await Promise.race([execute(command, user, signal).catch(throwFailure), stopped]);
      signal.throwIfAborted();
      if (typeof result?.exitCode !== 'number') throwFailure('It gave no "exitCode".');
      output.add([result.stdout, result.stderr].filter(Boolean).join('\n'));
      return result.exitCode;
    },
  };
}

function throwFailure(cause: unknown): never {
  if (cause instanceof SkillkeepError) throw cause;
  throw new SkillkeepError('executor-failed', `The executor failed: ${messageOf(cause)}`, 'Tell the user.', {
    cause,
  });
}
