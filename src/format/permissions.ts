import { RE2JS } from 're2js';
import { messageOf } from '../core/errors.js';
import { type Permissions, readPermissionLists, unreadable } from './permission-lists.js';
import { isPlainCommand } from './rules.js';

export type { Permissions };

/** Reads `permissions` and checks its regular expressions, whose engine is slow to load. */
export function readPermissions(value: unknown): Permissions {
  const permissions = readPermissionLists(value);
  for (const [tool, { allowed_commands = [], denied_commands = [] }] of Object.entries(permissions)) {
    for (const entry of [...allowed_commands, ...denied_commands]) {
      checkPattern(entry, `the commands of ${tool}`);
    }
  }
  return permissions;
}

function checkPattern(entry: string, place: string): void {
  try {
    if (!isPlainCommand(entry)) RE2JS.compile(entry);
  } catch (error) {
    throw unreadable(`"${entry}" in ${place} is not a linear-time regular expression (${messageOf(error)}).`);
  }
}
