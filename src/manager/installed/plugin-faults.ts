// What keeps clients from loading a scope's plugins just as they are locked.

import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { pluginsFolder, readPluginsIn } from '../../catalog/plugins.js';
import type { ClientId } from '../../clients/names.js';
import type { Diagnostic } from '../../core/diagnostic.js';
import { reporting } from '../../core/diagnostic.js';
import type { Plugin } from '../../items/plugin.js';
import type { EntryOutput } from '../../plugins/delivery.js';
import { declaredName } from '../../plugins/loose-parts.js';
import { PLUGIN_CLIENTS, PLUGIN_WRITERS } from '../../plugins/writers.js';
import { userScope } from '../../project/scope.js';
import type { InstalledScope } from './installed-scope.js';
import type { Layout } from './layout.js';
import type { PluginOutputs, PluginVersion } from './plugin-outputs.js';
import { fingerprintOfEntry, placeOfEntry } from './plugin-outputs.js';

/** A client that has none of a plugin may be new here. One that has some of it must have all, and nothing else. */
export function findPluginFault(
  layout: Layout,
  outputs: PluginOutputs,
  version: PluginVersion,
): string | undefined {
  const [files, entries] = [outputs.findFiles(version.name), outputs.findEntries(version.name)];
  const install = layout.command('install');
  const identify = (entry: EntryOutput): string => placeOfEntry(entry) + fingerprintOfEntry(entry);
  const present = new Set(entries.map(identify));
  for (const client of new Set([...files, ...entries].map((each) => each.client))) {
    const wanted = outputs.deliver(version, client);
    const given = new Set(wanted.entries.map(identify));
    const other = entries.find((entry) => entry.client === client && !given.has(identify(entry)));
    if (other)
      return `${client} reads another "${other.key.join('.')}", in ${other.path}. Run ${install} or, to drop your edits, ${layout.command('install --force')}.`;
    const lacking =
      wanted.files.find(({ path }) => !existsSync(path)) ??
      wanted.entries.find((entry) => !present.has(identify(entry)));
    if (lacking) return `${client} lacks a part of it, at ${lacking.path}. Run ${install}.`;
  }
  return undefined;
}

/** Skills that hide each other in a client that has no prefixes, and plugins that the user's scope has as well. */
export function findPluginClashes(
  installed: InstalledScope,
  clients: readonly ClientId[],
  added: readonly Plugin[] = [],
): Diagnostic[] {
  const { layout, lockfile } = installed;
  const { scope, places } = layout;
  const folder = layout.itemsFolder('plugin', false);
  const others = existsSync(folder) ? readPluginsIn(scope, folder, []) : [];
  const plugins = [...added, ...others.filter(({ name }) => !added.some((each) => each.name === name))];
  const affected = PLUGIN_CLIENTS.filter(
    (client) => clients.includes(client) && PLUGIN_WRITERS[client].hasBareNames,
  );
  const owners = new Map<string, string[]>();
  for (const plugin of affected.length > 0 ? plugins : []) {
    for (const part of plugin.parts.filter(({ kind }) => kind === 'skill')) {
      reporting(part.file, [], () => {
        const name = declaredName(plugin, part);
        const isAlone =
          Object.hasOwn(lockfile.entries, name) && !installed.isDisabled({ kind: 'skill', name });
        owners.set(name, [...(owners.get(name) ?? (isAlone ? [name] : [])), `${plugin.name}:${name}`]);
      });
    }
  }
  const warning = (code: string, message: string, hint: string): Diagnostic => ({
    code,
    severity: 'warning',
    message,
    path: '',
    hint,
  });
  const hidden = [...owners.values()].filter((names) => names.length > 1).map((names) => names.join(' and '));
  const users = pluginsFolder(userScope(places));
  const doubled =
    scope.root === places.home ? [] : plugins.filter(({ name }) => existsSync(join(users, name)));
  return [
    ...hidden.map((names) =>
      warning(
        'same-skill-name',
        `Of ${names}, only one loads in ${affected.join(' and ')}.`,
        'Remove one, or rename it in its SKILL.md and record that with "skillkeep patch".',
      ),
    ),
    ...doubled.map(({ name }) =>
      warning(
        'plugin-in-both-scopes',
        `You have the plugin ${name} in your own scope too, and clients may run the hooks of both.`,
        `Run "skillkeep disable -g plugin:${name}" to keep to the project's.`,
      ),
    ),
  ];
}
