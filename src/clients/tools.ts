import type { ToolMapping } from '../policy/types.js';

/** A client's own tools, each with the Claude Code tools whose work it does. */
export type ToolNames = Readonly<Record<string, readonly string[]>>;

export const READING_TOOLS: readonly string[] = ['Read', 'Grep', 'Glob', 'LS'];
export const EDITING_TOOLS: readonly string[] = ['Write', 'Edit', 'MultiEdit'];
export const DELEGATING_TOOLS: readonly string[] = ['Agent', 'Task'];

export const INERT: ToolMapping = { kind: 'inert' };

/** The one shell tool of most clients runs PowerShell on Windows, whatever it is called. */
export const SYSTEM_SHELL: ToolMapping = {
  kind: 'shell',
  dialect: process.platform === 'win32' ? 'powershell' : 'bash',
};

const PATCHED_FILE = /^\s*\*\*\* (?:(?:Add|Update|Delete) File|Move to):([^\n]*)/gm;

/** The patch tool of OpenAI's models, which several clients offer. */
export const APPLY_PATCH: ToolMapping = {
  kind: 'write',
  field: (input) =>
    Array.from(String(input.command ?? input.patchText).matchAll(PATCHED_FILE), ([, path]) => path?.trim()),
};

export function examplePatch(path: string): string {
  return `*** Begin Patch\n*** Update File: ${path}\n*** End Patch`;
}
