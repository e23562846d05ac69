// Patterns come from skills, so they must match in bounded time. Glob libraries compile to regular
// expressions that backtrack: picomatch needs 0.7 s for one pattern of many stars.
import { globAlternatives } from '../format/braces.js';

type Test<Item> = (item: Item) => boolean;
/** A test of one item, or `*` for any run of items. */
type Token<Item> = Test<Item> | '*';

const NAME_TOKEN = /\\.|\*+|\[[!^]?\]?(?:\[:\w+:\]|[^\]]){0,200}\]|./gsu;

export function hasWildcard(pattern: string): boolean {
  return /[*?[\\]/.test(pattern);
}

/** Only the last star is ever retried, so the time is at most tokens × items. */
function matchesRun<Item>(tokens: readonly Token<Item>[], items: readonly Item[]): boolean {
  let star = -1;
  let retry = 0;
  let next = 0;
  for (let at = 0; at < items.length; ) {
    const token = tokens[next];
    if (token === '*') {
      star = next++;
      retry = at;
      if (next === tokens.length) return true;
    } else if (token?.(items[at] as Item)) {
      next++;
      at++;
    } else if (star < 0) return false;
    else {
      next = star + 1;
      at = ++retry;
    }
  }
  while (tokens[next] === '*') next++;
  return next === tokens.length;
}

/** Text in which `*` alone is special. */
export function compileStars(pattern: string): Test<string> {
  const [head = '', ...middle] = pattern.split('*');
  const tail = middle.pop();
  if (tail === undefined) return (text) => text === head;
  return (text) => {
    if (!text.startsWith(head) || !text.endsWith(tail)) return false;
    let at = head.length;
    for (const piece of middle) {
      const found = text.indexOf(piece, at);
      if (found < 0) return false;
      at = found + piece.length;
    }
    return at <= text.length - tail.length;
  };
}

/** One file name, with `*`, `?`, `[a-z]` and `\`. */
export function compileName(pattern: string): Test<string> {
  if (!/[?[\\]/.test(pattern)) return compileStars(pattern);
  const tokens = (pattern.match(NAME_TOKEN) ?? []).map((token): Token<string> => {
    if (token[0] === '*') return '*';
    if (token === '?') return () => true;
    if (token[0] === '[' && token.length > 1) return compileClass(token.slice(1, -1));
    const literal = token.replace(/^\\(?=.)/s, '');
    return (char) => char === literal;
  });
  return (name) => matchesRun(tokens, [...name]);
}

function compileClass(members: string): Test<string> {
  // What `[:alpha:]` holds depends on the locale.
  if (members.includes('[:')) return () => true;
  const negated = /^[!^]/.test(members);
  const ranges = [...members.slice(negated ? 1 : 0).matchAll(/\\?(.)(?:-\\?(.))?/gsu)];
  return (char) => ranges.some(([, low = '', high = low]) => low <= char && char <= high) !== negated;
}

/** Matches the paths that start with these names, so a folder covers its contents. `**` spans folders. */
export function compileNames(names: readonly string[]): Test<readonly string[]> {
  return compileWholePath([...names, '**']);
}

/** Matches the paths that have just these names. */
export function compileWholePath(names: readonly string[]): Test<readonly string[]> {
  const tokens = names.map((name): Token<string> => (name === '**' ? '*' : compileName(name)));
  return (path) => matchesRun(tokens, path);
}

/** As in .gitignore, a pattern with no slash before its end matches at any depth. */
export function namesOfGlob(glob: string): string[] {
  const names = glob.split('/').filter((name) => name !== '' && name !== '.');
  return glob === '.' || /\/./s.test(glob) || names.length === 0 ? names : ['**', ...names];
}

/** Gitignore-like patterns with braces, over a relative path's names. The last to match decides. */
export function compileGlobs(patterns: readonly string[]): Test<readonly string[]> {
  const tests = patterns.flatMap((pattern) => {
    const includes = !pattern.startsWith('!');
    return globAlternatives(pattern.slice(includes ? 0 : 1)).map((glob) => ({
      includes,
      matches: compileNames(namesOfGlob(glob)),
    }));
  });
  return (path) => tests.findLast(({ matches }) => matches(path))?.includes ?? false;
}
