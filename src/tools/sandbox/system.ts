// What a command may read of the machine itself.
import { existsSync } from 'node:fs';
import { delimiter, dirname, isAbsolute, join } from 'node:path';
import { isInside } from '../../core/paths.js';
import { resolveRealPath } from '../../disk/paths.js';

// biome-ignore format: a word list reads better packed
const LINUX_FOLDERS = [
  '/usr', '/bin', '/sbin', '/lib', '/lib32', '/lib64', '/libx32', '/etc', '/nix/store', '/run/current-system',
  '/var/cache/fontconfig', '/var/lib/texmf', '/var/lib/libreoffice',
];
/** Hidden although they are in a system folder. Container images keep the host's own code in `/usr/src`. */
// biome-ignore format: a word list reads better packed
const LINUX_SECRETS = [
  '/etc/shadow', '/etc/shadow-', '/etc/gshadow', '/etc/gshadow-', '/etc/ssh', '/etc/ssl/private', '/etc/pki/tls/private',
  '/etc/letsencrypt', '/etc/secrets', '/usr/src',
];
/** Programs on macOS need much of the system to start, so only the places of users' files are hidden. */
const MACOS_HIDDEN = ['/Users', '/Volumes', '/private/tmp', '/private/var/folders', '/private/var/root'];

/** Where version managers and distributions keep a toolchain. It matches the part of a `PATH` entry to grant. */
const TOOLCHAIN = new RegExp(
  `^(?:.*?/(?:${[
    String.raw`\.(?:nvm|fnm|volta|pyenv|rbenv|asdf|sdkman|linuxbrew)`,
    String.raw`\.(?:cargo|bun|deno|local)/bin`,
    String.raw`\.local/share/(?:mise|fnm|pnpm)`,
    String.raw`\.?(?:(?:mini|ana)conda|miniforge|micromamba)\d?`,
  ].join('|')})|/opt/[^/]+(?=/s?bin$)|/opt/hostedtoolcache)(?=/|$)`,
);

export interface SystemGrant {
  readonly hidden: string[];
  readonly readable: string[];
}

export function findSystemGrant(home: string, path: string): SystemGrant {
  const toolchains = path.split(delimiter).flatMap((entry) => TOOLCHAIN.exec(entry)?.[0] ?? []);
  // The programs of uv and pipx are links from `~/.local/bin` into these.
  const linked = ['uv/python', 'uv/tools', 'pipx/venvs'].map((name) => join(home, '.local/share', name));
  const bin = dirname(process.execPath);
  const packages = join(bin, '../lib/node_modules');
  const node = existsSync(packages) ? [bin, dirname(packages)] : [process.execPath];
  const isLinux = process.platform === 'linux';
  const existing = (paths: readonly string[]): string[] => paths.filter((each) => existsSync(each));
  return {
    hidden: existing([...(isLinux ? ['/', ...LINUX_SECRETS] : MACOS_HIDDEN), home]),
    readable: existing([...(isLinux ? LINUX_FOLDERS : []), ...toolchains, ...linked, ...node]).filter(
      (each) => !isInside(each, home) || LINUX_FOLDERS.includes(each),
    ),
  };
}

/** The `PATH` for what runs outside the sandbox. `npm run` puts a folder of the project first, which commands can write. */
export function findTrustedPath(path: string, writable: readonly string[]): string {
  const isTrusted = (entry: string): boolean =>
    isAbsolute(entry) &&
    existsSync(entry) &&
    !writable.some((folder) => isInside(folder, entry) || isInside(folder, resolveRealPath(entry)));
  return path.split(delimiter).filter(isTrusted).join(delimiter) || '/usr/bin:/bin';
}
