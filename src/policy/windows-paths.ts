// The many ways in which Windows, and Git Bash on it, spell one path.

/** `C:/a/b` for `c:\a\b`, `/c/a/b`, `\\?\C:\a\b`, `\\localhost\c$\a\b`, `C:\a.\b ` and `C:\a\b::$DATA`. */
export function plainWindowsPath(written: string): string {
  return written
    .replaceAll('\\', '/')
    .replace(/^\/(?:\/[?.]|\?\?)\/UNC\//i, '//')
    .replace(/^\/(?:\/[?.]|\?\?)\/(?=[a-z]:)/i, '')
    .replace(
      /^(?:\/\/(?:localhost|127\.0\.0\.1)\/([a-z])\$|(?:\/cygdrive)?\/([a-z])|([a-z]):)(?:\/|$)/i,
      (_, share, bash, drive) => `${(share ?? bash ?? drive).toUpperCase()}:/`,
    )
    .split('/')
    .map((name, at) =>
      /^\.\.?$/.test(name) || (at === 0 && /^[a-z]:/i.test(name)) ? name : withoutEnding(name),
    )
    .join('/');
}

/** Windows drops the dots and spaces that end a name, and a colon starts a stream of the same file. */
function withoutEnding(name: string): string {
  return name.replace(/:.*/s, '').replace(/(?<=[^. ])[. ]+$/, '');
}

/** A rule's pattern, with `/` between names and a drive as `//C:/`. Claude Code writes that drive `//c/`. */
export function plainWindowsPattern(written: string): string {
  return written
    .replace(/\\(?![[\]{}])/g, '/')
    .replace(
      /^(?:\/\/([a-z]):?|([a-z]):)(?:\/|$)/i,
      (_, posix, drive) => `//${(posix ?? drive).toUpperCase()}:/`,
    );
}
