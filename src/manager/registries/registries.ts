import type { Diagnostic } from '../../core/diagnostic.js';
import { SkillkeepError } from '../../core/errors.js';
import { nameFault } from '../../format/names.js';
import type { Fetcher } from '../../sources/fetcher.js';
import { locate, locateRecorded } from '../../sources/locator.js';
import type { NetworkOptions } from '../../sources/source.js';
import { SourceIndex } from '../../sources/source-index.js';
import type { ChangeOptions, Outcome } from '../change.js';
import { changeSettings } from '../change.js';
import type { Failure } from '../errors.js';
import { failureOf } from '../errors.js';
import { fetching } from '../fetching.js';
import { type Layout, nearestScope } from '../installed/layout.js';
import { type KnownRegistry, knownRegistries, type RegistryOptions, saveIndex } from './registry-index.js';
import { BUILT_IN_NAMES } from './registry-settings.js';

export interface RefreshResult {
  readonly results: readonly {
    readonly name: string;
    readonly status: 'refreshed' | 'error';
    readonly skills?: number;
    readonly error?: Failure;
  }[];
  readonly diagnostics: readonly Diagnostic[];
}

/** Reads registries from their sources. One that fails keeps what it had, and a bad skill is only reported. */
export function refreshRegistries(options: RegistryOptions & NetworkOptions = {}): Promise<RefreshResult> {
  return fetching(nearestScope(options), async (fetcher, layout) => {
    const rows = knownRegistries(layout, options.names).map(async (registry) => {
      try {
        return {
          name: registry.name,
          status: 'refreshed' as const,
          skills: await refresh(registry, layout, fetcher),
        };
      } catch (error) {
        return { name: registry.name, status: 'error' as const, error: failureOf(error, options.signal) };
      }
    });
    return { results: await Promise.all(rows), diagnostics: fetcher.diagnostics };
  });
}

async function refresh(registry: KnownRegistry, layout: Layout, fetcher: Fetcher): Promise<number> {
  const located = locateRecorded(registry.source, { ...layout.places, cwd: registry.base }, layout.scope);
  const snapshot = await fetcher.open(
    registry.scope === 'built-in' ? { ...located, path: 'skills' } : located,
  );
  const index = new SourceIndex(snapshot, 'skill', fetcher);
  const skills = new Map<string, string>();
  for (const { name, definition, diagnostics, candidate } of await index.reader.items()) {
    if (definition && !candidate.isIncidental && !skills.has(name)) {
      skills.set(name, definition.description.trim());
    }
    if (!definition) {
      fetcher.diagnostics.push(...diagnostics.map((found) => ({ ...found, severity: 'warning' as const })));
    }
  }
  for (const { name, description } of await index.pointers()) {
    if (!skills.has(name)) skills.set(name, description);
  }
  if (skills.size === 0) {
    throw new SkillkeepError('no-skills', `${registry.source} has no skills.`, 'Check the source.');
  }
  saveIndex(
    layout,
    registry,
    [...skills.keys()].sort().map((name) => ({ name, description: skills.get(name) ?? '' })),
  );
  return skills.size;
}

/** Names a source in the scope's settings. It needs no network; `refreshRegistries` reads it. */
export function addRegistry(
  name: string,
  source: string,
  options: ChangeOptions & { readonly force?: boolean } = {},
): Promise<Outcome> {
  return changeSettings(options, `registry add ${name}`, ({ layout, settings }) => {
    const fault = BUILT_IN_NAMES.includes(name) ? 'is built in' : nameFault(name);
    if (fault) throw new SkillkeepError('invalid-name', `The name "${name}" ${fault}.`, 'Choose another.');
    const located = locate(source, layout.places, layout.scope);
    if (located.secretUrl) {
      const hint = "Leave them out, and store them with git's credential helper.";
      throw new SkillkeepError(
        'invalid-source',
        'Credentials in a URL would be written to the settings.',
        hint,
      );
    }
    const isOnDisk = located.source_type === 'local' || /^(\.\/|file:)/.test(located.source);
    const ref = located.ref ? `#${located.ref}` : '';
    // `GH_HOST` is this user's, and the settings may be everyone's.
    const isOnOwnHost = located.source !== locateRecorded(source, layout.places, layout.scope).source;
    const page =
      located.path && `${located.source.replace(/\.git$/, '')}/tree/${located.ref ?? 'HEAD'}/${located.path}`;
    const stored = isOnDisk
      ? located.source + ref
      : isOnOwnHost
        ? page || located.source + ref
        : source.trim();
    const taken = settings.registries?.[name];
    if (typeof taken === 'string' && taken !== stored && !options.force) {
      throw new SkillkeepError(
        'already-exists',
        `The registry "${name}" is ${taken} already.`,
        'Replace it with --force.',
      );
    }
    return { result: {}, actions: [{ type: 'set', key: ['registries', name], value: stored }] };
  });
}

export function removeRegistry(name: string, options: ChangeOptions = {}): Promise<Outcome> {
  return changeSettings(options, `registry remove ${name}`, ({ layout, settings }) => {
    if (!Object.hasOwn(settings.registries ?? {}, name)) {
      const hint = '"skillkeep registry list" shows where each is set; -g is for your own.';
      throw new SkillkeepError(
        'unknown-registry',
        `${layout.scope.settingsPath} has no registry named "${name}".`,
        hint,
      );
    }
    return { result: {}, actions: [{ type: 'set', key: ['registries', name], value: undefined }] };
  });
}
