import { basename, dirname, join, sep } from 'node:path';
import type { ClientId } from '../../clients/names.js';
import { clientNamed } from '../../clients/names.js';
import { PROFILED_CLIENTS, PROFILES } from '../../clients/profiles.js';
import { SUBAGENT_FOLDERS, SUBAGENT_HOME, subagentFileEnding } from '../../clients/subagent-folders.js';
import type { Diagnostic } from '../../core/diagnostic.js';
import { isInside } from '../../core/paths.js';
import { foldersUpward, portableRelative } from '../../disk/paths.js';
import { cutAtFences } from '../../format/fences.js';
import type { Fields } from '../../format/fields.js';
import type { Document } from '../../format/frontmatter.js';
import { type FoundItem, fileLabel } from '../../items/finder.js';
import { convertSubagent } from '../../subagents/convert.js';
import { isModelAlias } from '../../subagents/models.js';
import { parseSubagent } from '../../subagents/parse-subagent.js';
import type { Subagent } from '../../subagents/subagent.js';
import { checkCommands } from './check-commands.js';
import { checkInvisible } from './check-encoding.js';
import { checkFrontmatter, load } from './check-frontmatter.js';
import { checkSpelling, keySpan } from './check-keys.js';
import { checkRules } from './check-rules.js';
import { type FileReport, TOP } from './file-report.js';
import type { NearbyFiles } from './nearby-files.js';
import { type Client, isClient } from './targets.js';

// biome-ignore format: a word list reads better packed
const CLAUDE_KEYS = [
  'name', 'description', 'tools', 'disallowedTools', 'model', 'permissionMode', 'maxTurns', 'skills',
  'mcpServers', 'hooks', 'memory', 'color', 'effort', 'isolation', 'background', 'initialPrompt',
];

const MOST_FOLDERS_TO_A_BUILD = 4;

/** `found` is absent for a file that the user named. A file in another client's own folder is judged as that client's. */
export async function checkSubagent(
  report: FileReport,
  found: FoundItem | undefined,
  around: NearbyFiles,
): Promise<Partial<Pick<Subagent, 'name' | 'frontmatter'>>> {
  checkInvisible(report);
  const path = report.path.replaceAll(sep, '/');
  const isIn = (folder: string): boolean => path.includes(`/${folder}/`);
  const plugin = around.findPlugin(dirname(report.path));
  const reader = findOwner(path, isIn);
  const owner = reader ?? findBuiltFor(report.path, plugin, around);
  const mayBePage = !reader || !!found?.insideSkill || isSupportingPage(path, report.text);
  if (found && owner && mayBePage && lacksFrontmatter(report)) {
    reportPage(report, false);
    return {};
  }
  if (owner && !(isClient(owner) && PROFILES[owner].subagents.readsSourceFormat)) {
    const { document } = load(report, () => {}) ?? {};
    if (document && isClient(owner)) checkUnconverted(report, document.fields, owner);
    return { name: document?.fields.text('name') ?? fileLabel(path) };
  }
  const isLoose = !!found && !owner && !isIn(SUBAGENT_HOME);
  const isInPlugin = !!plugin && isInside(join(plugin, 'agents'), report.path);
  const fenced = isLoose && !report.text.includes('\0') ? cutAtFences(report.text) : 'no-closing';
  const isOtherPage =
    typeof fenced !== 'string' && !isInPlugin && !/^\W*(?:name|description|tools)\W*:/im.test(fenced.yaml);
  if (fenced === 'no-opening' || isOtherPage) {
    reportPage(report, isInPlugin);
    return {};
  }
  const loaded = load(report, (_, diagnostics) => readSubagent(report, diagnostics), { kind: 'subagent' });
  if (!loaded) return {};
  const { document, value: subagent } = loaded;
  checkFrontmatter(report, document);
  if (subagent?.format !== 'swarm-sdk')
    checkForClaude(report, document, !owner && plugin !== undefined, isLoose && !isInPlugin);
  if (!subagent) return {};
  checkRules(report, document.fields, subagent);
  await checkCommands(report, document.bodyLine, { ...subagent, kind: 'subagent' });
  if (isClient(report.target)) {
    // What is installed there reaches clients only after conversion.
    if (!isIn(SUBAGENT_HOME)) checkUnconverted(report, document.fields, report.target);
    checkConversion(report, subagent, report.target);
  }
  return { name: subagent.name, frontmatter: subagent.frontmatter };
}

function lacksFrontmatter({ text }: FileReport): boolean {
  return !text.includes('\0') && cutAtFences(text) === 'no-opening';
}

/** Authors keep shared notes among subagents: in a subfolder, or under a name such as `_rules.md` or `INDEX.md`. */
function isSupportingPage(path: string, text: string): boolean {
  const isApart = !/\/agents?\/[^/]+$/.test(path) || /^(?:_|[A-Z_-]+\.md$)/.test(basename(path));
  return isApart && !path.endsWith('.agent.md') && !/^\W*You are\b/m.test(text);
}

/** The client in whose folder the file is, or else the one whose special ending it has. */
function findOwner(path: string, isIn: (folder: string) => boolean): Client | undefined {
  const hasOwnEnding = (client: Client): boolean => {
    const ending = subagentFileEnding(client);
    return ending !== '.md' && path.endsWith(ending);
  };
  return (
    PROFILED_CLIENTS.find((client) => SUBAGENT_FOLDERS[client].some(isIn)) ??
    PROFILED_CLIENTS.find(hasOwnEnding)
  );
}

/** A repository may keep a build for each client, as in `dist/opencode/agent/` or beside `.cursor-plugin`. */
function findBuiltFor(path: string, plugin: string | undefined, around: NearbyFiles): ClientId | undefined {
  const top = around.findRepository(dirname(path));
  const folders = [...foldersUpward(dirname(path))].slice(0, MOST_FOLDERS_TO_A_BUILD);
  for (const folder of folders) {
    if (folder === plugin && around.has(folder, '.claude-plugin')) return undefined;
    const marks = [...around.list(folder).keys()].flatMap((name) => /^\.(.+)-plugin$/.exec(name)?.[1] ?? []);
    // Below `agents`, a folder is named for a subject.
    const isAboveAgents = /(?:^|\/)(?:sub)?agents?\//.test(portableRelative(folder, path));
    const names = folder === top || !isAboveAgents ? marks : [...marks, basename(folder).replace(/^\./, '')];
    const client = names.map(clientNamed).find((id) => id !== undefined);
    if (client || folder === top) return client === 'claude-code' ? undefined : client;
  }
  return undefined;
}

/** Markdown without a subagent's frontmatter in a plain `agents` folder is a page, or a source that a build completes. */
function reportPage(report: FileReport, isInPlugin: boolean): void {
  report.add('missing-frontmatter', {
    at: TOP,
    message: isInPlugin
      ? 'The file has no frontmatter, so Claude Code lists it as a subagent with no description and every tool.'
      : "The file lacks a subagent's frontmatter, so it is not taken for one.",
    hint: 'If it is one, give it a "name" and a "description" between two lines of "---". If not, move it.',
    severity: isInPlugin ? 'warning' : 'info',
  });
}

function readSubagent({ text, path }: FileReport, diagnostics: Diagnostic[]): Subagent | undefined {
  const parsed = parseSubagent(text, { path });
  // It reads the document again, so its diagnostics start with the ones that are there already.
  const added = parsed.diagnostics.slice(diagnostics.length);
  diagnostics.push(...added.filter(({ code }) => code !== 'unknown-tool'));
  return parsed.subagent;
}

function checkForClaude(
  report: FileReport,
  { fields, firstLine }: Document,
  isInPlugin: boolean,
  mayBeSource: boolean,
): void {
  checkSpelling(report, fields, CLAUDE_KEYS, mayBeSource);
  // In a plugin, Claude Code names a subagent after its file.
  if (isInPlugin || fields.text('name') !== undefined) return;
  const message = 'The subagent has no name, so Claude Code skips it.';
  report.add('missing-name', { at: { line: firstLine }, message, hint: 'Add "name:".', severity: 'error' });
}

/** What goes wrong when this very file is put in the client's folder. */
function checkUnconverted(report: FileReport, fields: Fields, client: Client): void {
  const hint = `Run "skillkeep convert <file> --to ${client}" on a Claude Code subagent, or install it with "skillkeep add".`;
  const model = fields.text('model') ?? '';
  const file = { frontmatter: fields.values, modelAlias: isModelAlias(model) ? model : undefined };
  for (const { key, message } of PROFILES[client].subagents.findProblems(file)) {
    report.add('foreign-subagent', { at: key ? keySpan(fields, key) : TOP, message, hint });
  }
}

function checkConversion(report: FileReport, subagent: Subagent, client: Client): void {
  const { lost } = convertSubagent(subagent, client);
  if (lost.length === 0) return;
  report.add('restriction-lost', {
    at: TOP,
    message: `Even after conversion, ${client} cannot hold the subagent to: ${lost.join('; ')}.`,
    hint: 'Its users have to install it with --accept-loss.',
  });
}
