import { createHash } from 'node:crypto';
import { existsSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { visit } from '#jsonc-parser';
import { clientPlaces } from '../clients/folders.js';
import type { SettingsReader } from '../clients/profile.js';
import { isRecord } from '../core/records.js';
import { readTextIfExists } from '../disk/files.js';
import { invalidSettings, parseClientSettings } from '../project/client-settings-file.js';
import type { Places } from '../project/places.js';

/** Without `text`, the file is deleted. */
export interface FileEdit {
  readonly path: string;
  readonly text: string | undefined;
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
    readConfig: (path) => parseClientSettings(readTextIfExists(path), path),
    sha256: (text) => createHash('sha256').update(text).digest('hex'),
  };
}

export function isOnPath(program: string, { env }: Places): boolean {
  return (env.PATH ?? '').split(delimiter).some((folder) => existsSync(join(folder, program)));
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
