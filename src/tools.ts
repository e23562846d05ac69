export type { Workspace } from './session/types.js';
export type { WorkspaceInputs } from './session/workspace.js';
export type { Executor, ExecutorResult } from './tools/executor.js';
export type { WorkspaceOptions } from './tools/options.js';
export { createWorkspace } from './tools/workspace.js';
