// A plugin's skills, commands and subagents, for a client that takes them one by one.

import { posix } from 'node:path';
import type { ScopePaths } from '../clients/profile.js';
import { PROFILES, type ProfiledClient } from '../clients/profiles.js';
import { type Diagnostic, reporting } from '../core/diagnostic.js';
import { fileOf } from '../disk/tree.js';
import { splitEntries } from '../format/entries.js';
import { cutAtFences } from '../format/fences.js';
import { readDocument } from '../format/frontmatter.js';
import { findLoadCommands } from '../format/load-commands.js';
import { CODEX_SETTINGS_FILE, SKILL_FILE } from '../format/skill.js';
import { splitPath } from '../items/listing.js';
import { parseCommand, type SlashCommand } from '../items/parse-command.js';
import { type Plugin, type PluginPart, subagentName, withRootExpanded } from '../items/plugin.js';
import { AGENT_PLUGIN_MANIFEST } from '../items/plugin-manifest.js';
import { type Conversion, convertSubagent } from '../subagents/convert.js';
import { parseSubagent } from '../subagents/parse-subagent.js';
import {
  below,
  type Delivery,
  type FileOutput,
  generatedFolder,
  outputPath,
  ownName,
  type Request,
} from './delivery.js';

interface ReadParts<Value> {
  readonly found: readonly (Value & { readonly part: PluginPart })[];
  readonly missing: readonly string[];
}

export interface SkillChoices {
  readonly folders: ScopePaths;
  /** How the model is to write the plugin's folder. */
  readonly root: string;
  /** The client puts the plugin's name before a skill's, if it finds the manifest at the end of the link. */
  readonly isPrefixed?: boolean;
}

/** A link to each skill or, where the client would get that wrong, a SKILL.md that is right and leads to the rest. */
export function writeSkills(
  request: Request,
  { folders, root, isPrefixed }: SkillChoices,
): Partial<Delivery> {
  const { plugin, tree } = request;
  const findsPrefix = plugin.manifestPath !== AGENT_PLUGIN_MANIFEST && plugin.manifest.name === plugin.name;
  const { found, missing } = readParts(plugin, 'skill', (text) => ({ text }));
  const files = found.map(({ part, text }): FileOutput => {
    const [folder] = splitPath(part.file);
    const path = outputPath(request, below(folders, ownName(plugin.name, part.name)));
    const fenced = cutAtFences(text);
    const isRightAsItIs = withRootExpanded(text, root) === text && (findsPrefix || !isPrefixed);
    if (isRightAsItIs || typeof fenced === 'string') return { path, linkTo: folder };
    const name = `name: ${JSON.stringify(`${plugin.name}:${declaredName(plugin, part)}`)}`;
    const keys = isPrefixed
      ? [
          name,
          ...splitEntries(fenced.yaml)
            .filter(({ key }) => key !== 'name')
            .flatMap(({ lines }) => lines),
        ]
      : [fenced.yaml];
    const note = `This skill's files are in ${posix.join(root, folder)}, and its relative paths start there.`;
    const skill = `---\n${keys.join('\n').trimEnd()}\n---\n${note}\n\n${withRootExpanded(fenced.body, root)}`;
    const settings = tree.filter(
      (file) => file.path === posix.join(folder, CODEX_SETTINGS_FILE) && file.kind !== 'link',
    );
    return generatedFolder(path, [
      fileOf(SKILL_FILE, skill),
      ...settings.map((file) => ({ ...file, path: CODEX_SETTINGS_FILE })),
    ]);
  });
  return { files, missing };
}

/** The name in a skill's frontmatter, by which clients other than Claude Code know it. */
export function declaredName({ readText }: Plugin, { name, file }: PluginPart): string {
  return readDocument(readText(file), file, [])?.fields.text('name') ?? name;
}

/** For a client that fills in no numbered argument and runs no `!` command, what the model must know of those. */
export function explainPlaceholders(body: string, given: string): string[] {
  return [
    ...(/\$(?:ARGUMENTS|\d)/.test(body)
      ? [`The arguments are ${given}. $ARGUMENTS is all of them, $0 the first, and $1 the second.`]
      : []),
    ...(findLoadCommands(body).length > 0
      ? ['The commands marked with "!" have not been run. Run them first, and use their output.']
      : []),
  ];
}

export function readCommands(plugin: Plugin): ReadParts<SlashCommand> {
  return readParts(plugin, 'command', (text, { name, file }) =>
    parseCommand(text, { name: `${plugin.name}:${name}`, path: file }, []),
  );
}

/** Without `root`, the prompts keep the variable. */
export function convertSubagents(
  { plugin, acceptsLoss }: Request,
  client: ProfiledClient,
  root?: string,
): ReadParts<Conversion & { name: string }> {
  const { found, missing } = readParts(plugin, 'subagent', (text, part) => {
    const { subagent } = parseSubagent(text, { path: splitPath(part.file)[1] });
    if (!subagent) return undefined;
    const name = subagentName(plugin, part, subagent.name);
    const prompt = root === undefined ? subagent.prompt : withRootExpanded(subagent.prompt, root);
    return { ...convertSubagent({ ...subagent, name, prompt }, client), name };
  });
  const unheld = acceptsLoss ? [] : found.filter(({ lost }) => lost.length > 0);
  const names = unheld.map(({ name }) => name).join(', ');
  return {
    found: found.filter((each) => !unheld.includes(each)),
    missing: [
      ...missing,
      ...(names
        ? [
            `subagents whose restrictions it cannot keep (${names}), unless you add it again with --accept-loss`,
          ]
        : []),
    ],
  };
}

export function writeSubagents(request: Request, client: ProfiledClient, root: string): Partial<Delivery> {
  const { folders, fileEnding } = PROFILES[client].subagents;
  const { found, missing } = convertSubagents(request, client, root);
  const pathOf = ({ name }: PluginPart): string =>
    outputPath(request, below(folders, ownName(request.plugin.name, name) + fileEnding));
  return { files: found.map(({ part, text }) => ({ path: pathOf(part), text })), missing };
}

function readParts<Value extends object>(
  plugin: Plugin,
  kind: PluginPart['kind'],
  read: (text: string, part: PluginPart) => Value | undefined,
): ReadParts<Value> {
  const parts = plugin.parts.filter((part) => part.kind === kind);
  const found: (Value & { part: PluginPart })[] = [];
  const unread: Diagnostic[] = [];
  for (const part of parts) {
    reporting(part.file, unread, () => {
      const value = read(plugin.readText(part.file), part);
      if (value) found.push({ ...value, part });
    });
  }
  const failed = parts.filter((part) => !found.some((each) => each.part === part));
  return { found, missing: failed.map(({ file }) => `${file}, which does not load`) };
}
