import { dirname, join, posix } from 'node:path';
import { isInside } from '../../core/paths.js';
import { isRecord } from '../../core/records.js';
import { resolveRealPath } from '../../disk/paths.js';
import { findManifest } from '../../items/plugin.js';
import type { Declaration } from '../../items/plugin-manifest.js';
import { checkParts } from './check-plugin.js';
import { type FileReport, TOP } from './file-report.js';
import type { NearbyFiles } from './nearby-files.js';
import { openJson, spanOfText } from './plugin-json.js';
import type { Target } from './targets.js';

/** Checks a marketplace's file, and the parts of each plugin that only its entry there declares. */
export function checkMarketplace(
  path: string,
  target: Target,
  around: NearbyFiles,
): { name?: string; reports: [FileReport, ...FileReport[]] } {
  const { report, json } = openJson(path, target, 'invalid-manifest');
  if (!json) return { reports: [report] };
  const { name, owner, plugins, metadata } = json;
  const lacking = [
    typeof name !== 'string' && '"name": "my-tools"',
    !(isRecord(owner) && typeof owner.name === 'string') && '"owner": {"name": "My Name"}',
    !Array.isArray(plugins) && '"plugins": []',
  ];
  for (const sample of lacking.filter((each) => each !== false)) {
    const message = `Claude Code refuses a marketplace without ${sample.slice(0, sample.indexOf(':'))} in this form.`;
    report.add('invalid-manifest', { at: TOP, message, hint: `Write ${sample}.` });
  }
  const pluginRoot =
    isRecord(metadata) && typeof metadata.pluginRoot === 'string' ? metadata.pluginRoot : undefined;
  const others = (Array.isArray(plugins) ? plugins : []).flatMap((entry: unknown) =>
    checkEntry(report, isRecord(entry) ? entry : {}, pluginRoot, around),
  );
  return { name: typeof name === 'string' ? name : undefined, reports: [report, ...others] };
}

function checkEntry(
  report: FileReport,
  entry: Declaration,
  pluginRoot: string | undefined,
  around: NearbyFiles,
): FileReport[] {
  const { name, source } = entry;
  const refuse = (text: unknown, message: string, hint: string): [] => {
    report.add('invalid-manifest', {
      at: spanOfText(report, typeof text === 'string' ? text : 'plugins'),
      message,
      hint,
    });
    return [];
  };
  if (typeof name !== 'string' || (typeof source !== 'string' && !isRecord(source)))
    return refuse(
      name ?? source,
      'Each plugin needs a "name" and a "source".',
      'Write {"name": "kit", "source": "./plugins/kit"}.',
    );
  if (typeof source !== 'string') return [];
  const cannot = `The plugin "${name}" cannot be installed:`;
  if (!/^\.\.?(?:\/|$)/.test(source) && pluginRoot === undefined)
    return refuse(
      source,
      `${cannot} its source does not start with "./".`,
      'Start a folder with "./". For a repository, write {"source": "github", "repo": "owner/name"}.',
    );
  const root = dirname(dirname(report.path));
  const folder = posix.join(source.startsWith('.') ? '' : (pluginRoot ?? ''), source);
  if (/^\.\.(?:\/|$)/.test(folder))
    return refuse(
      source,
      `${cannot} its source leaves the marketplace.`,
      'Give a path from the folder that holds .claude-plugin.',
    );
  if (!around.has(root, folder))
    return refuse(source, `${cannot} there is no "${folder}".`, 'Fix the path, or remove the entry.');
  const dir = join(root, folder).replace(/[\\/]$/, '');
  // A plugin with a manifest is checked by itself, and a link could lead to anybody's files.
  if (findManifest(dir) || !isInside(resolveRealPath(root), resolveRealPath(dir))) return [];
  return checkParts(report, dir, { manifest: {}, entry }, around);
}
