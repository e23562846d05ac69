import { readTextIfExists } from '../disk/files.js';
import { parseJson } from '../format/json.js';
import { checkShape } from '../format/shape.js';
import type { Scope } from './scope.js';
import { SettingsSchema } from './settings-schema.js';

/** The content of skillkeep.json; `settings-schema.ts` says what each key means. */
export interface Settings {
  readonly clients?: readonly string[];
  readonly disabled?: readonly string[];
  readonly registries?: Readonly<Record<string, string>>;
  readonly allowedSources?: readonly string[];
  readonly publishers?: Readonly<Record<string, string>>;
  readonly approved?: Readonly<Record<string, string>>;
  readonly requireSignatures?: boolean;
  readonly policy?: {
    readonly allow?: readonly string[];
    readonly ask?: readonly string[];
    readonly deny?: readonly string[];
  };
}

const CODE = 'invalid-settings';
const HINT = `Mend the file. Its keys are ${Object.keys(SettingsSchema.entries).slice(1).join(', ')}.`;

export function parseSettings(text: string | undefined, path: string): Settings {
  if (!text?.trim()) return {};
  return checkShape(SettingsSchema, parseJson(text, path, CODE, HINT), { path, code: CODE, hint: HINT });
}

/** A project's settings are untrusted input: they may narrow what happens, and never widen it. */
export function readSettings(scope: Scope | undefined): Settings {
  return scope ? parseSettings(readTextIfExists(scope.settingsPath), scope.settingsPath) : {};
}
