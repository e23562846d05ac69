import { type Diagnostic, diagnosticFromError } from '../core/diagnostic.js';
import { SkillkeepError } from '../core/errors.js';
import { resolveInTree } from '../disk/safe-tree.js';
import { definitionText, type Tree, type TreeFile } from '../disk/tree.js';
import type { SkillRestrictions } from '../format/skill.js';
import { isSkillFileName, SKILL_FILE, type Skill } from '../format/skill.js';
import { isCopilotAgentFile } from '../subagents/copilot-tools.js';
import { parseSubagent } from '../subagents/parse-subagent.js';
import type { Subagent } from '../subagents/subagent.js';
import type { ItemKind } from './kinds.js';
import { parseSkill } from './parse-skill.js';
import type { Plugin } from './plugin.js';
import { pluginInTree } from './plugin.js';
import { invalidManifest } from './plugin-manifest.js';

/** A plugin has no one file that defines it. Its `frontmatter` is its manifest, and its `body` names its parts. */
export interface PluginDefinition
  extends SkillRestrictions,
    Pick<Skill, 'name' | 'description' | 'frontmatter'> {
  readonly plugin?: Plugin;
}

/** What an item's own file says. */
export type Definition = (Skill | Subagent | PluginDefinition) & {
  /** A skill's instructions, or a subagent's prompt. */
  readonly body: string;
};

export interface ParsedDefinition {
  /** Absent exactly when a diagnostic is an error. */
  readonly definition?: Definition;
  readonly diagnostics: readonly Diagnostic[];
}

interface Format {
  /** The file of the tree that defines the item. */
  file(tree: Tree): TreeFile | undefined;
  read(tree: Tree, defaultName: string, path: string, copilot: boolean): ParsedDefinition;
}

const FORMATS: Readonly<Record<ItemKind, Format>> = {
  skill: {
    file(tree): TreeFile | undefined {
      const file =
        tree.find(({ path }) => path === SKILL_FILE) ?? tree.find(({ path }) => isSkillFileName(path));
      const target = file?.kind === 'link' ? resolveInTree(tree, file.path) : file?.path;
      return tree.find(({ path }) => path === target);
    },
    read(tree, defaultName, path): ParsedDefinition {
      const { skill, diagnostics } = parseSkill(textOf('skill', tree), { expectedName: defaultName, path });
      // A skill is installed in a folder of its own name, so the source's folder does not matter.
      return { definition: skill, diagnostics: diagnostics.filter(({ code }) => code !== 'name-mismatch') };
    },
  },
  subagent: {
    file: (tree) => tree[0],
    read(tree, defaultName, path, copilot): ParsedDefinition {
      const { subagent, diagnostics } = parseSubagent(textOf('subagent', tree), {
        path: `${defaultName}.md`,
        copilot,
      });
      // Each client's conversion says what becomes of the fields that skillkeep itself does not honour.
      const relevant = diagnostics.filter(
        ({ code }) => code !== 'unsupported-field' && !(code === 'unknown-tool' && isCopilotAgentFile(path)),
      );
      return {
        definition: subagent && { ...subagent, body: subagent.prompt },
        diagnostics: relevant.map((found) => ({ ...found, path })),
      };
    },
  },
  plugin: {
    file: () => undefined,
    read(tree, name): ParsedDefinition {
      if (tree.length === 0) throw invalidManifest('The plugin has no files.');
      const plugin = pluginInTree(name, tree);
      const { description, manifest, parts, diagnostics } = plugin;
      const body = parts.map((part) => `- ${part.kind} ${name}:${part.name} (${part.file})`).join('\n');
      return { definition: { name, description, frontmatter: manifest, body, plugin }, diagnostics };
    },
  },
};

function textOf(kind: ItemKind, tree: Tree): string {
  const file = definitionFile(kind, tree);
  if (file) return definitionText(file);
  throw new SkillkeepError('invalid-skill', `There is no ${SKILL_FILE} to read.`, 'Check the path.');
}

/** The SKILL.md, after links, or the subagent's one file. A plugin has none. */
export function definitionFile(kind: ItemKind, tree: Tree): TreeFile | undefined {
  return FORMATS[kind].file(tree);
}

/** `defaultName` is for a file that gives no name; `path` is for diagnostics; `copilot` is as for `parseSubagent`. */
export function readDefinition(
  kind: ItemKind,
  tree: Tree,
  defaultName: string,
  path: string,
  copilot = false,
): ParsedDefinition {
  try {
    return FORMATS[kind].read(tree, defaultName, path, copilot);
  } catch (error) {
    return { diagnostics: [diagnosticFromError(error, path)] };
  }
}

export function pluginOf(definition: Definition | undefined): Plugin | undefined {
  return definition && 'plugin' in definition ? definition.plugin : undefined;
}

/** Throws if the item does not load. */
export function requireDefinition(kind: ItemKind, tree: Tree, name: string): Definition {
  const { definition, diagnostics } = readDefinition(kind, tree, name, name);
  if (definition) return definition;
  throw doesNotLoad(kind, name, diagnostics);
}

export function doesNotLoad(
  kind: ItemKind,
  name: string,
  diagnostics: readonly Diagnostic[],
): SkillkeepError {
  const { code = '', message, line, hint } = diagnostics.find(({ severity }) => severity === 'error') ?? {};
  const isOwnCode = code === 'unsafe-path' || code === 'limit-exceeded';
  const place = line === undefined ? '' : ` (line ${line})`;
  return new SkillkeepError(
    isOwnCode ? code : `invalid-${kind}`,
    `The ${kind} "${name}" does not load${place}. ${message}`,
    hint ?? 'Tell its author.',
  );
}
