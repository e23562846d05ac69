const MOST_NAME_CHARACTERS = 64;

/** Why a name breaks the Agent Skills specification, if it does. */
export function nameFault(name: string): string | undefined {
  if ([...name].length > MOST_NAME_CHARACTERS) return `is longer than ${MOST_NAME_CHARACTERS} characters`;
  if (/^[a-z0-9]+(-[a-z0-9]+)*$/.test(name)) return undefined;
  if (name !== name.toLowerCase() || !/^[\p{L}\p{N}-]+$/u.test(name.normalize('NFKC'))) {
    return 'may hold only lower-case letters, digits and hyphens';
  }
  return /^-|--|-$/.test(name) ? 'may have a hyphen only between letters or digits' : undefined;
}

/** The nearest name that keeps to the specification; empty when there is none. */
export function slugOf(name: string): string {
  const words =
    name
      .normalize('NFKC')
      .toLowerCase()
      .match(/[\p{L}\p{N}]+/gu) ?? [];
  return [...words.join('-')].slice(0, MOST_NAME_CHARACTERS).join('').replace(/-$/, '');
}

/** True for a name that could be taken for a path. */
export function looksLikePath(name: string): boolean {
  return /[/\\]|^\.{1,2}$|\p{Cc}/u.test(name);
}
