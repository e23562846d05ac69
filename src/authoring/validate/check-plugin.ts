import { basename } from 'node:path';
import { asSkillkeepError } from '../../core/errors.js';
import { portableRelative } from '../../disk/paths.js';
import type { Document } from '../../format/frontmatter.js';
import { readPluginFolder } from '../../items/plugin.js';
import { CLAUDE_MANIFEST } from '../../items/plugin-manifest.js';
import { type FileReport, TOP } from './file-report.js';
import { findPluginAround } from './surroundings.js';

/** Checks a plugin's manifest, and the hooks and servers that it leads to. Its skills and subagents are checked as such. */
export function checkPlugin(report: FileReport, dir: string): string | undefined {
  const spanOf = (text: string): typeof TOP =>
    report.text.includes(text) ? report.spanAt(report.text.indexOf(text), text.length) : TOP;
  try {
    const { manifest, manifestPath, diagnostics } = readPluginFolder(dir);
    for (const { path, message } of diagnostics) {
      const part = portableRelative(dir, path);
      const hint = 'Fix that file, or the path in the manifest.';
      report.add('broken-plugin-part', {
        at: spanOf(part),
        message: message.includes(path) ? message : `${part}: ${message}`,
        hint,
      });
    }
    if (typeof manifest.name !== 'string' || !/^\S+$/.test(manifest.name))
      report.add('invalid-manifest', {
        at: spanOf('"name"'),
        message: 'A plugin needs a name, without spaces.',
        hint: `Add "name": "${basename(dir)}".`,
      });
    const isFolder = (path: unknown): boolean => typeof path === 'string' && !path.endsWith('.md');
    if (manifestPath === CLAUDE_MANIFEST && [manifest.agents].flat().some(isFolder)) {
      const message = 'Claude Code refuses the whole plugin if "agents" names a folder.';
      report.add('invalid-manifest', {
        at: spanOf('"agents"'),
        message,
        hint: 'List each file, or leave the key out and use agents/.',
      });
    }
    return typeof manifest.name === 'string' ? manifest.name : undefined;
  } catch (error) {
    const { code, message } = asSkillkeepError(error);
    if (code === 'invalid-manifest' || code === 'unsafe-path')
      report.add('invalid-manifest', { at: TOP, message, hint: 'Fix the manifest.' });
    else report.addError(error);
    return undefined;
  }
}

/** No client fills in the plugin's root for a skill that is installed by itself. */
export function checkPluginRoot(report: FileReport, { body, bodyLine }: Document, dir: string): void {
  const found = /\$\{?(?:CLAUDE_)?PLUGIN_ROOT\}?\/[\w.]/.exec(body);
  if (!found || findPluginAround(dir)) return;
  report.add('plugin-root-alone', {
    at: report.spanAt(report.offsetOf(bodyLine) + found.index, found[0].length - 2),
    message: "The skill uses its plugin's root, and is in no plugin here.",
    hint: 'Install the whole plugin with --plugin or, in your own skill, move the file in and use ${CLAUDE_SKILL_DIR}.',
  });
}
