// A client's settings file, in which the hooks of `enforce` and a plugin's entries stand beside the user's own.
import { isUtf8 } from 'node:buffer';
import { readFileSync } from 'node:fs';
import { parse as parseToml } from 'smol-toml';
import { messageOf, SkillkeepError } from '../core/errors.js';
import { isRecord } from '../core/records.js';
import { readTextIfExists } from '../disk/files.js';
import { parseJson } from '../format/json.js';

const CODE = 'invalid-client-settings';
const HINT = 'Fix the file, and run the command again.';

export function invalidSettings(message: string, hint: string = HINT): SkillkeepError {
  return new SkillkeepError(CODE, message, hint);
}

/** Refuses a file with bytes that would not survive being written back, such as UTF-16. */
export function readForEditing(path: string): string | undefined {
  const text = readTextIfExists(path);
  if (text === undefined || isUtf8(readFileSync(path))) return text;
  throw invalidSettings(`${path} is not UTF-8.`, 'Save it as UTF-8, and run the command again.');
}

/** JSON with comments, or TOML. A file that is missing or blank has no settings. */
export function parseClientSettings(text: string | undefined, path: string): Record<string, unknown> {
  if (!text?.trim()) return {};
  if (path.endsWith('.toml')) {
    try {
      return parseToml(text);
    } catch (error) {
      throw invalidSettings(`${path} cannot be read: ${messageOf(error).split('\n')[0]}`);
    }
  }
  const settings = parseJson(text, path, CODE, HINT);
  if (isRecord(settings)) return settings;
  throw invalidSettings(`${path} does not hold a JSON object.`);
}
