import { existsSync, readFileSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { foldersUpward } from '../disk/paths.js';

const IN_CACHE = /^((.*[\\/]plugins)[\\/]cache[\\/]([^\\/]+)[\\/]([^\\/]+)[\\/][^\\/]+)(?:[\\/]|$)/;
/** A plugin of `.agents/plugins` needs no manifest, and goes by its folder's name. */
const INSTALLED = /^(.*[\\/]\.agents[\\/]plugins[\\/]([^\\/]+))(?:[\\/]|$)/;
const MANIFEST = join('.claude-plugin', 'plugin.json');

/** What Claude Code's plugin variables stand for in the skill in `dir`. None has a value outside a plugin. */
export function findPluginVariables(dir: string, home: string): Record<string, string> {
  const [, installed, name = ''] = INSTALLED.exec(dir) ?? [];
  if (installed) {
    const data = join(process.env.SKILLKEEP_HOME || join(home, '.skillkeep'), 'plugin-data', name);
    return { CLAUDE_PLUGIN_ROOT: installed, CLAUDE_PLUGIN_DATA: data };
  }
  const [, cached, cachedIn, marketplace, cachedName] = IN_CACHE.exec(dir) ?? [];
  const holder = basename(dirname(dir)) === 'skills' ? dirname(dirname(dir)) : undefined;
  // A plugin needs no manifest. Clients' own skill folders are in hidden ones, such as `.claude`.
  const root =
    cached ??
    [...foldersUpward(dir)].find((folder) => existsSync(join(folder, MANIFEST))) ??
    (holder && !basename(holder).startsWith('.') ? holder : undefined);
  if (root === undefined) return {};
  const origin = marketplace ?? (basename(dirname(root)) === 'skills' ? 'skills-dir' : 'inline');
  const id = `${cachedName ?? readName(root)}@${origin}`.replace(/[^\w-]/g, '-');
  const plugins = cachedIn ?? join(process.env.CLAUDE_CONFIG_DIR || join(home, '.claude'), 'plugins');
  return { CLAUDE_PLUGIN_ROOT: root, CLAUDE_PLUGIN_DATA: join(plugins, 'data', id) };
}

function readName(root: string): string {
  try {
    return String(JSON.parse(readFileSync(join(root, MANIFEST), 'utf8')).name ?? basename(root));
  } catch {
    return basename(root);
  }
}
