import { readTextIfExists } from '../disk/files.js';
import { parseSettings } from './settings.js';

/** In the work folder, which git ignores: what holds for this checkout alone. */
export const LOCAL_SETTINGS_NAME = 'local.json';

export function readLocallyDisabled(path: string): readonly string[] {
  return parseSettings(readTextIfExists(path), path).disabled ?? [];
}

/** Undefined when there is nothing to keep. */
export function formatLocallyDisabled(disabled: readonly string[]): string | undefined {
  return disabled.length > 0 ? `${JSON.stringify({ disabled: disabled.toSorted() }, null, 2)}\n` : undefined;
}
