import { isUtf8 } from 'node:buffer';
import { createHash } from 'node:crypto';
import { existsSync, readFileSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { parse as parseToml } from 'smol-toml';
import { visit } from '#jsonc-parser';
import { clientPlaces } from '../clients/folders.js';
import type { SettingsReader } from '../clients/profile.js';
import { messageOf, SkillkeepError } from '../core/errors.js';
import { isRecord } from '../core/records.js';
import { readTextIfExists } from '../disk/files.js';
import { parseJson } from '../format/json.js';
import type { Places } from '../project/places.js';

const CODE = 'invalid-client-settings';
const HINT = 'Fix the file, and run the command again.';

/** Without `text`, the file is deleted. */
export interface FileEdit {
  readonly path: string;
  readonly text: string | undefined;
}

export function invalidSettings(message: string): SkillkeepError {
  return new SkillkeepError(CODE, message, HINT);
}

/** Refuses a file with bytes that would not survive being written back. */
export function readForEditing(path: string): string | undefined {
  const text = readTextIfExists(path);
  if (!text?.includes('\uFFFD') || isUtf8(readFileSync(path))) return text;
  throw new SkillkeepError(CODE, `${path} is not UTF-8.`, 'Save it as UTF-8, and run the command again.');
}

export function parseClientSettings(text: string | undefined, path: string): Record<string, unknown> {
  const settings = text?.trim() ? parseJson(text, path, CODE, HINT) : {};
  if (isRecord(settings)) return settings;
  throw invalidSettings(`${path} does not hold a JSON object.`);
}

export function isStrictJson(text: string): boolean {
  try {
    JSON.parse(text);
    return true;
  } catch {
    return false;
  }
}

export function settingsReader(places: Places): SettingsReader {
  return {
    ...clientPlaces(places),
    readJson: (path) => parseClientSettings(readTextIfExists(path), path),
    readToml,
    sha256: (text) => createHash('sha256').update(text).digest('hex'),
  };
}

export function isOnPath(program: string, { env }: Places): boolean {
  return (env.PATH ?? '').split(delimiter).some((folder) => existsSync(join(folder, program)));
}

function readToml(path: string): unknown {
  try {
    return parseToml(readTextIfExists(path) ?? '');
  } catch (error) {
    throw invalidSettings(`${path} cannot be read: ${messageOf(error).split('\n')[0]}`);
  }
}

/** What is under `hooks`: by event, a list of groups of handlers. */
export function groupsByEvent(text: string | undefined, path: string): Record<string, unknown> {
  const { hooks = {} } = parseClientSettings(text, path);
  if (!isRecord(hooks)) throw invalidSettings(`In ${path}, "hooks" is not an object.`);
  refuseRepeatedKeys(text ?? '', path);
  return hooks;
}

/** If a key appears twice, our edit would change the first while the client reads the last. */
function refuseRepeatedKeys(text: string, path: string): void {
  const seen = new Set<string>();
  visit(text, {
    onObjectProperty(key, _offset, _length, line, _column, parents): void {
      const route = [...parents(), key];
      if (route[0] !== 'hooks') return;
      if (seen.has(String(route))) throw invalidSettings(`${path}:${line + 1} gives "${key}" a second time.`);
      seen.add(String(route));
    },
  });
}
