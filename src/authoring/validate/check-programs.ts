// A plugin's hooks and MCP servers. A client says little when one of them does not start.

import { statSync } from 'node:fs';
import { join } from 'node:path';
import { uniqueBy } from '../../core/lists.js';
import { isInside } from '../../core/paths.js';
import { isRecord } from '../../core/records.js';
import { resolveRealPath } from '../../disk/paths.js';
import { foldKey } from '../../format/keys.js';
import { CLAUDE_MANIFEST, type Declaration, type PartPlaces } from '../../items/plugin-manifest.js';
import { hooksIn, serversIn } from '../../items/plugin-programs.js';
import { roleByName } from '../../items/roles.js';
import { FileReport, TOP } from './file-report.js';
import type { NearbyFiles } from './nearby-files.js';
import { type JsonFile, openJson, spanOfText } from './plugin-json.js';

/** A file of the plugin, with what stands before it in a command. */
const OWN_FILE = /\$\{?(?:CLAUDE_)?PLUGIN_ROOT\}?"?\/([\w./-]+\.\w+)(?=["'\s;]|$)/g;
/** The command looks first, or has a way out. */
const IS_GUARDED = /\|\||\btest |\[ |\bif /;

// biome-ignore format: a word list reads better packed
const EVENTS = [
  'PreToolUse', 'PostToolUse', 'UserPromptSubmit', 'SessionStart', 'SessionEnd', 'Stop', 'SubagentStart', 'SubagentStop',
  'PreCompact', 'Notification', 'PermissionRequest',
];

/** Gives the reports of the files that hold them. What is written out in a manifest goes into `declaring`. */
export function checkPrograms(
  declaring: FileReport,
  dir: string,
  { hooks, servers }: PartPlaces,
  manifestPath: string | undefined,
  around: NearbyFiles,
): FileReport[] {
  const isForClaude = (manifestPath ?? CLAUDE_MANIFEST) === CLAUDE_MANIFEST;
  const open = (place: string | Declaration, refusesMark: boolean): JsonFile[] => {
    if (typeof place !== 'string') return [{ report: declaring, json: place }];
    // A bundle of a server is an archive.
    if (!around.has(dir, place) || /\.(?:mcpb|dxt)$/.test(place)) return [];
    const path = join(dir, place);
    // A link from a cloned repository could put any file's lines into a code frame.
    const boundary = resolveRealPath(around.findRepository(dir) ?? dir);
    if (isInside(boundary, resolveRealPath(path)))
      return [openJson(path, declaring.target, 'broken-plugin-part', { refusesMark })];
    const message = `"${place}" is a link that leaves the plugin.`;
    declaring.add('broken-plugin-part', {
      at: spanOfText(declaring, place),
      message,
      hint: 'Put the file itself there.',
    });
    return [];
  };
  const hookFiles = hooks.flatMap((place) => open(place, true));
  const serverFiles = servers.flatMap((place) => open(place, false));
  const scripts: FileReport[] = [];
  const checkCommand = (report: FileReport, { command, args }: Declaration): void => {
    if (typeof command !== 'string' || IS_GUARDED.test(command)) return;
    const line = [command, ...(Array.isArray(args) ? args : [])].join(' ');
    for (const { 1: path = '', index } of line.matchAll(OWN_FILE)) {
      const before = line.slice(0, index);
      if (!around.has(dir, path)) reportMissing(report, path, before);
      else if (/^["']?$/.test(before)) scripts.push(...checkExecutable(join(dir, path), report));
    }
  };
  for (const { report, json } of hookFiles) {
    if (!json) continue;
    if (report !== declaring && isForClaude) checkHooksFile(report, json);
    for (const { event, handler } of hooksIn(json)) {
      if (isForClaude) checkEvent(report, event);
      if (handler.type === 'command' && !isText(handler.command) && !isText(handler.bash))
        reportIdle(report, event, `A hook for ${event} has no "command".`);
      checkCommand(report, handler);
    }
  }
  for (const { report, json } of serverFiles)
    for (const { name, settings } of json ? serversIn(json, manifestPath) : []) {
      if (isForClaude && !isText(settings.command) && settings.url === undefined)
        reportIdle(report, name, `The MCP server "${name}" has no "command" and no "url".`);
      checkCommand(report, settings);
    }
  const files = [...hookFiles, ...serverFiles].map(({ report }) => report);
  return [...uniqueBy(scripts, ({ path }) => path), ...files.filter((report) => report !== declaring)];
}

function checkHooksFile(report: FileReport, json: Declaration): void {
  if (isRecord(json.hooks) || (json.hooks === undefined && json.modules !== undefined)) return;
  report.add('broken-plugin-part', {
    at: json.hooks === undefined ? TOP : spanOfText(report, 'hooks'),
    message:
      'Claude Code reads hooks only from a map of events under "hooks", and reports an error for this file.',
    hint: 'Write {"hooks": {"PreToolUse": [{"hooks": [...]}]}}, or delete the file.',
  });
}

function isText(value: unknown): boolean {
  return typeof value === 'string' && value !== '';
}

function reportIdle(report: FileReport, key: string, message: string): void {
  report.add('broken-plugin-part', {
    at: spanOfText(report, key),
    message,
    hint: 'Add it, or remove the entry.',
  });
}

/** Clients add events often, so an unknown one is a fault only if it is a known one spelt otherwise. */
function checkEvent(report: FileReport, event: string): void {
  const meant = EVENTS.find((known) => known !== event && foldKey(known) === foldKey(event));
  if (!meant) return;
  const message = `Claude Code has no event "${event}", so this hook never runs.`;
  report.add('broken-plugin-part', { at: spanOfText(report, event), message, hint: `Write "${meant}".` });
}

function reportMissing(report: FileReport, path: string, before: string): void {
  const isOutput = /(?:>|\s--?[\w-]+[ =])\s*["']?$/.test(before);
  if (isOutput || path.split('/').some((name) => roleByName(name) !== 'shipped')) return;
  report.add('broken-plugin-part', {
    at: spanOfText(report, path),
    message: `The plugin starts "${path}", and does not have it.`,
    hint: 'Add it, or fix the path.',
  });
}

function checkExecutable(path: string, { target }: FileReport): FileReport[] {
  if (process.platform === 'win32' || statSync(path).mode & 0o100) return [];
  const report = new FileReport(path, '', target);
  report.add('script-not-executable', {
    at: TOP,
    message: 'The plugin starts this script by its name, and it is not executable.',
    hint: 'Run "chmod +x" on it.',
    fix: 'make-executable',
  });
  return [report];
}
