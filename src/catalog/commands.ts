import type { Diagnostic } from '../core/diagnostic.js';
import { reporting } from '../core/diagnostic.js';
import { checkOptions, TEXTS } from '../core/options.js';
import { byName } from '../core/order.js';
import { readDefinitionFile } from '../disk/files.js';
import { parseCommand, type SlashCommand } from '../items/parse-command.js';
import { findPlaces, PLACE_OPTIONS } from '../project/places.js';
import { readRestrict } from '../project/restrict.js';
import type { MarkdownOptions } from './find-files.js';
import { COMMANDS_FOLDER, commandName, findCommandFiles } from './find-files.js';
import { findPlugins, readPluginCommands } from './plugins.js';

export interface LoadCommandsOptions extends MarkdownOptions {
  /** The host's own slash commands. A file with one of these names is refused. */
  readonly reservedNames?: readonly string[];
}

export interface LoadedCommands {
  /** Sorted by name. */
  readonly commands: readonly SlashCommand[];
  readonly diagnostics: readonly Diagnostic[];
}

/** Reads `.claude/commands`, where `a/b.md` is `/a:b`, and plugins' commands. A bad file becomes a diagnostic. */
export async function loadCommands(options: LoadCommandsOptions = {}): Promise<LoadedCommands> {
  checkOptions('loadCommands', options, { roots: TEXTS, reservedNames: TEXTS, ...PLACE_OPTIONS });
  const diagnostics: Diagnostic[] = [];
  const commands = new Map<string, SlashCommand>();
  const reserved = new Set(options.reservedNames?.map((name) => name.toLowerCase()));
  for (const { path, relativePath } of findCommandFiles([COMMANDS_FOLDER], options, diagnostics)) {
    const name = commandName({ relativePath });
    const winner = commands.get(name);
    if (winner) {
      const message = `The command /${name} is shadowed by the one at ${winner.path}.`;
      diagnostics.push({
        code: 'shadowed',
        severity: 'warning',
        message,
        path,
        hint: 'Rename one to use both.',
      });
    } else if (reserved.has(name.toLowerCase())) {
      const message = `This program has its own /${name}, so the command is refused.`;
      diagnostics.push({ code: 'reserved-name', severity: 'error', message, path, hint: 'Rename the file.' });
    } else {
      reporting(path, diagnostics, () => {
        const command = parseCommand(readDefinitionFile(path), { name, path }, diagnostics);
        if (command) commands.set(name, command);
      });
    }
  }
  for (const plugin of options.roots ? [] : findPlugins(findPlaces(options), diagnostics)) {
    for (const command of readPluginCommands(plugin, diagnostics))
      if (!commands.has(command.name)) commands.set(command.name, command);
  }
  const restrict = options.roots ? undefined : readRestrict(findPlaces(options));
  const restricted = Array.from(commands.values(), (each) => ({
    ...each,
    ...restrict?.limitsOn({ declared: each.name }),
  }));
  return { commands: restricted.sort(byName), diagnostics };
}
