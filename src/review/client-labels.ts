// Clients read labels from files that also hold servers, hooks and policy: a skill's title and icon from Codex's
// `agents/openai.yaml`, and a plugin's version and author from its manifest or marketplace.
import { isDeepStrictEqual } from 'node:util';
import { isRecord } from '../core/records.js';
import { CODEX_SETTINGS_FILE } from '../format/skill.js';
import { readYaml } from '../format/yaml.js';

const LABEL = /^(?:display_name|short_description|default_prompt|icon_small|icon_large|brand_color)$/;

const MANIFEST = /(?:^|\/)(?:plugin|marketplace|marketplace-entry|gemini-extension)\.json$/;
const MANIFEST_LABEL =
  /^(?:version|description|displayName|author|owner|homepage|repository|license|keywords|category|tags)$/;

/** Whether a change to a file sets nothing but those labels, or stops the model from choosing the skill. */
export function changesOnlyLabels(path: string, before: string | undefined, after: string): boolean {
  if (before && after !== '{}' && MANIFEST.test(path)) return changesOnlyManifestLabels(before, after);
  if (!`/${path}`.endsWith(`/${CODEX_SETTINGS_FILE}`)) return false;
  const [old, next] = [withoutLabels(before ?? '{}'), withoutLabels(after)];
  if (!old || !next) return false;
  const policy = { ...(isRecord(old.policy) && old.policy), allow_implicit_invocation: false };
  return isDeepStrictEqual(next, old) || isDeepStrictEqual(next, { ...old, policy });
}

function changesOnlyManifestLabels(before: string, after: string): boolean {
  const unlabelled = (value: unknown): unknown => {
    if (!isRecord(value)) return value;
    const { plugins, metadata, ...rest } = value;
    const others = Object.entries(rest).filter(([key]) => !MANIFEST_LABEL.test(key));
    return [others, unlabelled(metadata), Array.isArray(plugins) ? plugins.map(unlabelled) : plugins];
  };
  try {
    return isDeepStrictEqual(unlabelled(JSON.parse(before)), unlabelled(JSON.parse(after)));
  } catch {
    // Clients may differ on what such a file says.
    return false;
  }
}

function withoutLabels(yaml: string): Record<string, unknown> | undefined {
  const { value } = readYaml(yaml);
  if (!isRecord(value)) return undefined;
  const { interface: shown = {}, ...settings } = value;
  if (!isRecord(shown)) return value;
  const others = Object.entries(shown).filter(([key, each]) => !LABEL.test(key) || typeof each !== 'string');
  return { ...settings, interface: Object.fromEntries(others) };
}
