/** Splits a `paths` entry on commas and line ends, but not inside `{a,b}`. */
export function splitGlobs(text: string): string[] {
  const globs = [''];
  let depth = 0;
  for (const char of text) {
    if (char === '{') depth++;
    else if (char === '}' && depth > 0) depth--;
    if (char === '\n' || (char === ',' && depth === 0)) globs.push('');
    else globs[globs.length - 1] += char;
  }
  return globs.map((glob) => glob.trim()).filter(Boolean);
}
