// The plugins in reach, whose parts the catalog has under `<plugin>:<name>`.

import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { type Diagnostic, reporting } from '../core/diagnostic.js';
import { KINDS } from '../items/kinds.js';
import { isNamedInSettings } from '../items/names.js';
import { parseCommand, type SlashCommand } from '../items/parse-command.js';
import {
  findPluginFolders,
  type Plugin,
  type PluginPart,
  readPluginFolder,
  withRootExpanded,
} from '../items/plugin.js';
import { readSettingsFile } from '../project/inherited-settings.js';
import type { Section } from '../project/lockfile.js';
import { readLockfileOf } from '../project/parse-lockfile.js';
import type { Places } from '../project/places.js';
import { type Scope, scopesInReach } from '../project/scope.js';
import { sharedFileTest } from './resources.js';
import type { PluginPlace } from './types.js';

export interface FoundPlugin extends Plugin, PluginPlace {
  readonly scope: Scope;
}

export function pluginsFolder({ itemsDir }: Scope): string {
  return join(itemsDir, KINDS.plugin.folders.enabled);
}

/** The nearest of each name, less the disabled ones. One that cannot be read becomes a diagnostic. */
export function findPlugins(places: Places, diagnostics: Diagnostic[]): FoundPlugin[] {
  const found = new Map<string, FoundPlugin>();
  for (const scope of scopesInReach(places).filter((each) => existsSync(pluginsFolder(each)))) {
    let disabled: readonly string[] = [];
    reporting(scope.settingsPath, [], () => {
      disabled = readSettingsFile(scope, () => undefined).settings.disabled ?? [];
    });
    for (const plugin of readPluginsIn(scope, pluginsFolder(scope), diagnostics)) {
      const { name, dir } = plugin;
      if (disabled.some((entry) => isNamedInSettings(entry, 'plugin', { installed: name }))) continue;
      const winner = found.get(name);
      if (!winner) found.set(name, plugin);
      else if (winner.dir !== dir)
        diagnostics.push({
          code: 'shadowed',
          severity: 'warning',
          message: `The plugin "${name}" is shadowed by the one at ${winner.dir}.`,
          path: dir,
        });
    }
  }
  return [...found.values()];
}

/** Those with a manifest, and those that the lockfile has an entry for. */
export function readPluginsIn(scope: Scope, folder: string, diagnostics: Diagnostic[]): FoundPlugin[] {
  let locked: Section = {};
  reporting(scope.lockfilePath, diagnostics, () => {
    locked = readLockfileOf(scope).plugins;
  });
  const names = new Set([
    ...findPluginFolders(folder),
    ...Object.keys(locked).filter((name) => existsSync(join(folder, name))),
  ]);
  const plugins: FoundPlugin[] = [];
  for (const name of [...names].sort()) {
    const dir = join(folder, name);
    reporting(dir, diagnostics, () => {
      const plugin = readPluginFolder(dir, locked[name]?.declared);
      const isShared = sharedFileTest(dir);
      plugins.push({ ...plugin, parts: plugin.parts.filter(({ file }) => isShared(file)), dir, scope });
    });
  }
  return plugins;
}

/** Reads each part of one kind. One that cannot be read becomes a diagnostic. */
export function readEachPart<Value>(
  plugin: FoundPlugin,
  kind: PluginPart['kind'],
  diagnostics: Diagnostic[],
  read: (part: PluginPart, path: string) => Value | undefined,
): Value[] {
  const values: Value[] = [];
  for (const part of plugin.parts.filter((each) => each.kind === kind)) {
    const path = join(plugin.dir, part.file);
    reporting(path, diagnostics, () => {
      const value = read(part, path);
      if (value) values.push(value);
    });
  }
  return values;
}

export function readPluginCommands(plugin: FoundPlugin, diagnostics: Diagnostic[]): SlashCommand[] {
  return readEachPart(plugin, 'command', diagnostics, ({ name, file }, path) => {
    const command = parseCommand(
      plugin.readText(file),
      { name: `${plugin.name}:${name}`.replace(/\s+/g, '-'), path },
      diagnostics,
    );
    return (
      command && { ...command, body: withRootExpanded(command.body, plugin.dir), pluginRoot: plugin.dir }
    );
  });
}
