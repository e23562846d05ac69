// What one client is given of a plugin. It is plain data, which the manager puts in place.

import { basename, dirname, join } from 'node:path';
import type { ScopePaths } from '../clients/profile.js';
import type { Diagnostic } from '../core/diagnostic.js';
import type { Tree } from '../disk/tree.js';
import { fileOf } from '../disk/tree.js';
import type { Plugin } from '../items/plugin.js';

/** A link to a folder of the plugin, a folder of our making, or a file of our making. */
export type FileOutput = {
  readonly path: string;
  /** The folder that all plugins share, if that is not the one that `path` is in. */
  readonly sharedFolder?: string;
} & ({ readonly linkTo: string } | { readonly tree: Tree } | { readonly text: string });

/** A place in a settings file that is also the user's. With `marker`, it is the item of the list at `key` that holds that text. */
export interface EntryPlace {
  readonly path: string;
  readonly key: readonly string[];
  readonly marker?: string;
}

export interface EntryOutput extends EntryPlace {
  readonly value: unknown;
}

export interface Delivery {
  readonly files: readonly FileOutput[];
  readonly entries: readonly EntryOutput[];
  /** What the client does not get, such as `its Stop hook`. */
  readonly missing: readonly string[];
  /** What the user must still do, as sentences. */
  readonly steps: readonly string[];
}

/** Where the plugin is installed. */
export interface Destination {
  readonly dir: string;
  /** Absent in the user's scope. */
  readonly projectRoot?: string;
  /** The git repository that the project is in. */
  readonly repository?: string;
  /** The real place of a client's path in this scope. */
  locate(paths: ScopePaths): string;
}

export interface Request extends Destination {
  readonly plugin: Plugin;
  /** Without the marketplace's entry. */
  readonly tree: Tree;
  /** Whether to write a subagent whose restrictions the client cannot keep. */
  readonly acceptsLoss: boolean;
}

/** Where any version of a plugin may have something for one client. It is how an outdated part is found. */
export interface Claims {
  /** In these, the names that `isOwnName` accepts. */
  readonly folders?: readonly ScopePaths[];
  readonly paths?: readonly ScopePaths[];
  /** Folders that are made only to hold some of `paths`, and go once they are empty. */
  readonly holders?: readonly ScopePaths[];
  /** Folders that the user may have by the same name. Each is ours only with our marker in it. */
  readonly markedFolders?: readonly ScopePaths[];
  /** In these settings files, the keys below `key` that `isOwnName` accepts, or else the hooks that name such a file. */
  readonly settings?: readonly { readonly file: ScopePaths; readonly key: string }[];
}

export interface PluginWriter {
  /** It knows a plugin's skills by their bare names, and loads only one skill of each name. */
  readonly hasBareNames?: boolean;
  claims(name: string): Claims;
  write(request: Request): Delivery;
}

export const MARKER_FILE = '.skillkeep-generated';

/** No item's name has two hyphens in a row, so what is named for a plugin never takes an item's place. */
export function ownName(plugin: string, part: string): string {
  return `${plugin}--${part.replace(/[^\p{L}\p{N}._-]+/gu, '-')}`;
}

/** Copilot writes an enabled plugin as `plugin@marketplace`. */
export function isOwnName(plugin: string, name: string): boolean {
  return name.replace(`${plugin}@`, '').startsWith(`${plugin}--`);
}

/** The plugins whose names are in this text: a folder's listing, or a client's settings. */
export function pluginsNamedIn(text: string): string[] {
  const names = text.matchAll(
    /(?:^|["/@])([\p{L}\p{N}]+(?:-[\p{L}\p{N}]+)*)--(?:plugin(?:\.js)?$|launcher\.mjs|skillkeep")/gmu,
  );
  return Array.from(names, ([, name = '']) => name);
}

export function below([project, user]: ScopePaths, name: string): ScopePaths {
  return [`${project}/${name}`, `${user}/${name}`];
}

/** The place of an output. A link there is replaced, not followed, so only its folder is resolved. */
export function outputPath({ locate }: Pick<Destination, 'locate'>, paths: ScopePaths): string {
  const [project, user] = paths;
  return join(locate([dirname(project), dirname(user)]), project.slice(project.lastIndexOf('/') + 1));
}

/** A folder of our making. Its marker tells it from one of the user's, and from a copy that stands in for a link. */
export function generatedFolder(path: string, tree: Tree): FileOutput {
  const files = tree.filter((file) => file.path !== MARKER_FILE);
  return {
    path,
    tree: [
      ...files,
      fileOf(MARKER_FILE, 'skillkeep made this folder from a plugin, and keeps it current.\n'),
    ],
  };
}

/** Parts whose names differ can still be given one path, on some file systems at least. The first of them has it. */
export function withoutClashes<Output extends { readonly path: string }>(
  outputs: readonly Output[],
): { files: Output[]; missing: string[] } {
  const first = new Map(outputs.toReversed().map((output) => [output.path.toLowerCase(), output]));
  const isFirst = (output: Output): boolean => first.get(output.path.toLowerCase()) === output;
  const missing = outputs
    .filter((output) => !isFirst(output))
    .map(({ path }) => `a second part that would be ${basename(path)}`);
  return { files: outputs.filter(isFirst), missing };
}

export function combine(...deliveries: readonly Partial<Delivery>[]): Delivery {
  const { files, missing: clashes } = withoutClashes(deliveries.flatMap((each) => each.files ?? []));
  return {
    files,
    entries: deliveries.flatMap(({ entries = [] }) => entries),
    missing: [...new Set([...deliveries.flatMap(({ missing = [] }) => missing), ...clashes])],
    steps: deliveries.flatMap(({ steps = [] }) => steps),
  };
}

/** What the user is told when a client is given a plugin. */
export function describeDelivery(plugin: string, client: string, { missing, steps }: Delivery): Diagnostic[] {
  const lacks = `Of the plugin ${plugin}, ${client} does not get: ${missing.join('; ')}.`;
  return [
    ...(missing.length > 0
      ? [{ code: 'plugin-not-whole', severity: 'warning', message: lacks, path: '' } as const]
      : []),
    // With a code for each client, the steps are never folded into one note.
    ...steps.map(
      (step): Diagnostic => ({
        code: `step-in-${client}`,
        severity: 'info',
        message: `In ${client}: ${step}`,
        path: '',
      }),
    ),
  ];
}
