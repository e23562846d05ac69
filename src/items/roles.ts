// What a file is to the item whose folder it is in. Every command that reads such a folder goes by this table.
import { isGitFolder } from '../disk/safe-tree.js';
import { bytesOf, type TreeFile } from '../disk/tree.js';

/**
 * - `shipped`: part of the item. It is hashed, patched, packed and served.
 * - `generated`: left by running or browsing the item, and can be made again.
 * - `private`: the user's own. It is moved along with the item, and goes nowhere else.
 */
export type Role = 'shipped' | 'generated' | 'private';

/** Why a file or a folder is not shipped. `explanation` completes "It is left out, as …". */
export const REASONS = {
  cache: { role: 'generated', explanation: 'it is a cache' },
  dependency: { role: 'generated', explanation: 'it holds installed packages' },
  empty: { role: 'generated', explanation: 'it is an empty folder' },
  git: { role: 'private', explanation: "it is git's own" },
  secret: { role: 'private', explanation: 'it looks like a secret' },
  login: { role: 'private', explanation: 'it looks like a saved login' },
  ignored: { role: 'private', explanation: 'git ignores it' },
  special: { role: 'private', explanation: 'it is not an ordinary file' },
  large: { role: 'private', explanation: 'it is too large for a patch' },
  kept: { role: 'private', explanation: 'it is new, and git does not track it' },
} as const satisfies Record<string, { role: Exclude<Role, 'shipped'>; explanation: string }>;

export type Reason = keyof typeof REASONS;

const CACHE =
  /(?:^|\/)(?:__pycache__|\.DS_Store|Thumbs\.db|\.(?:pytest|mypy|ruff)_cache|\.skillkeep-work)(?:\/|$)/;
const DEPENDENCY = /(?:^|\/)(?:node_modules|\.venv)(?:\/|$)/;
const SAMPLE = /(?:\b|_)(?:example|sample|template|dist)\b/i;
const SECRET_NAME =
  /^(?:\.env(?:[._~-].*)?|.*\.env|\.(?:envrc|netrc|npmrc|pypirc|pgpass|git-credentials|dev\.vars)|id_(?:rsa|dsa|ecdsa|ed25519)[\w-]*|.*\.(?:pem|key|p12|pfx|jks|ppk))$/i;
const SECRET_PLACE = /(?:^|\/)(?:\.ssh\/|\.gnupg\/|\.aws\/credentials$)/i;
/** `tokens.json` and `design-token.json` are left to their content, since design systems use those names too. */
const LOGIN_NAME =
  /^(?:\.?(?:(?:access|refresh|auth|api)[_-])?(?:token|key)|\.(?:[\w-]*[_-])?(?:tokens?|credentials|secrets?|cookies)|\.?o?auth\.json|\.?(?!design)(?:(?:[\w.-]*[._-])?(?:token|credentials?|creds|secrets?|cookies|cookie[_-]?jar)|client[_-]secrets?.*|storage[_-]?state|service[_-]?account.*|api[_-]?keys?)\.(?:json|ya?ml|toml|txt|ini|pickle|pkl|db|sqlite3?))(?:\.bak|\.old|~)?$/i;

const KEY_START = /^(?:-----BEGIN [A-Z ]*PRIVATE KEY|PuTTY-User-Key-File)|^\{.*"private_key": ?"-----BEGIN/s;
const LARGEST_KEY_BYTES = 16_384;
const LOGIN_FIELD =
  /"(?:(?:access|refresh|id)_?token|client_?secret)"\s*:\s*"[^"<${]|"cookies?"\s*:\s*(?:\[\s*\{|"[\w.-]+=[^"<${])/i;
const LARGEST_LOGIN_BYTES = 1024 * 1024;

/** Going by the path alone, from the item's folder. A folder's name is never that of a secret. */
export function reasonByName(path: string, isFolder = false): Reason | undefined {
  if (DEPENDENCY.test(path)) return 'dependency';
  if (CACHE.test(path)) return 'cache';
  if (isGitFolder(path)) return 'git';
  const name = path.slice(path.lastIndexOf('/') + 1);
  if (isFolder || SAMPLE.test(name)) return undefined;
  if (SECRET_NAME.test(name) || SECRET_PLACE.test(path)) return 'secret';
  return LOGIN_NAME.test(name) ? 'login' : undefined;
}

/** What `venv`, `virtualenv` and `uv` put beside a `pyvenv.cfg`. */
export function isVenvEntry(name: string): boolean {
  return /^(?:bin|scripts|lib|lib64|include|share|etc|pyvenv\.cfg|\.gitignore|\.lock|cachedir\.tag)$/i.test(
    name,
  );
}

/** A key or a saved login under any name. */
export function reasonByContent(file: TreeFile): Reason | undefined {
  const mayBeLogin =
    /\.json$/i.test(file.path) && file.size <= LARGEST_LOGIN_BYTES && !SAMPLE.test(file.path);
  if (!mayBeLogin && file.size > LARGEST_KEY_BYTES) return undefined;
  const text = bytesOf(file).toString();
  if (file.size <= LARGEST_KEY_BYTES && KEY_START.test(text)) return 'secret';
  return mayBeLogin && LOGIN_FIELD.test(text) ? 'login' : undefined;
}

export const EVALS_FOLDER = 'evals';

/** The author's tests. Git installs them with the rest, so they are shipped, but they are not packed or shown to a model. */
export function isEvalsPath(path: string): boolean {
  return path.startsWith(`${EVALS_FOLDER}/`);
}

export function roleOf(reason: Reason | undefined): Role {
  return reason ? REASONS[reason].role : 'shipped';
}

export function roleByName(path: string): Role {
  return roleOf(reasonByName(path));
}
