const LITTER =
  /(?:^|\/)(?:__pycache__|node_modules|\.DS_Store|Thumbs\.db|\.venv|\.pytest_cache|\.mypy_cache|\.ruff_cache)(?:\/|$)/;

/** What running or browsing a skill leaves behind. */
export function isLitter(path: string): boolean {
  return LITTER.test(path);
}

/** `.git`, in any spelling that some file system takes for it. */
export function isGitFolder(path: string): boolean {
  return /(?:^|\/)(?:\.git[. ]*|git~1)(?:\/|$)/i.test(path.replace(/\p{Cf}/gu, ''));
}

const SECRET_NAME =
  /^(?:\.env(?:[._~-].*)?|.*\.env|\.(?:envrc|netrc|npmrc|pypirc|pgpass|git-credentials|dev\.vars)|id_(?:rsa|dsa|ecdsa|ed25519)[\w-]*|.*\.(?:pem|key|p12|pfx|jks|ppk))$/i;
const SECRET_PLACE = /(?:^|\/)(?:\.ssh\/|\.gnupg\/|\.aws\/credentials$)/i;

/** `.env` files and keys, but not the samples of them that skills ship. */
export function looksSecret(path: string): boolean {
  const name = path.slice(path.lastIndexOf('/') + 1);
  const isSample = /(?:\b|_)(?:example|sample|template|dist)\b/i.test(name);
  return (SECRET_NAME.test(name) || SECRET_PLACE.test(path)) && !isSample;
}
