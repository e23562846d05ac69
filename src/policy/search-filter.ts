import type { Action, FileUse } from './action.js';

const BY_EXTENSION = /^[\w*/-]*\*\.(?:(\w+)|\{(\w+(?:,\w+)*)\})$/;

/** The extensions of ripgrep's common file types, in any of its versions. */
const FILE_TYPES = new Map(
  Object.entries({
    js: 'js,jsx,cjs,mjs,vue',
    ts: 'ts,tsx,cts,mts',
    py: 'py,pyi',
    go: 'go',
    rust: 'rs',
    java: 'java,jsp,jspx,properties',
    kotlin: 'kt,kts',
    swift: 'swift',
    cs: 'cs',
    css: 'css,scss',
    html: 'html,htm,ejs',
    json: 'json,lock,sarif',
    yaml: 'yaml,yml',
  }),
);

/** For a search that keeps to `*.ts` or `src/*.{ts,js}`. Tools differ on other globs, so those skip nothing. */
export function skipOtherExtensions(globs: readonly string[]): FileUse['skips'] {
  const matches = globs.map((glob) => BY_EXTENSION.exec(glob));
  if (matches.length === 0 || matches.includes(null)) return undefined;
  const extensions = matches.flatMap((match) => (match?.[1] ?? match?.[2] ?? '').toLowerCase().split(','));
  return (name, isFolder) => !isFolder && !extensions.some((each) => name.toLowerCase().endsWith(`.${each}`));
}

/** For Claude Code's Grep, whose `glob` takes ripgrep's `!name`, with spaces or commas between several. */
export function withGrepExclusions(
  action: Action,
  { glob, type }: Readonly<Record<string, unknown>>,
): Action {
  const globs = typeof glob === 'string' ? glob.split(/[\s,]+/).filter(Boolean) : [];
  // Of globs that match a file, the last one decides.
  const last = globs.slice(globs.findLastIndex((each) => each[0] !== '!') + 1);
  // A glob that matches a file includes it, whatever its type.
  const extensions = last.length === globs.length && FILE_TYPES.get(String(type));
  const isOtherType = extensions ? skipOtherExtensions([`*.{${extensions}}`]) : undefined;
  return {
    ...action,
    files: action.files.map((file) => ({
      ...file,
      skips: (name, isFolder) => last.includes(`!${name}`) || !!(isOtherType ?? file.skips)?.(name, isFolder),
    })),
    without(held): string | undefined {
      if (held.some(({ name }) => /\s/.test(name))) return undefined;
      const exclusions = new Set(held.map(({ name }) => `!${name}`));
      return `glob: ${JSON.stringify([...(globs.length > 0 ? [glob] : []), ...exclusions].join(' '))}`;
    },
  };
}
