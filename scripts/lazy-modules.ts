import { createRequire } from 'node:module';
import type { Plugin } from 'rolldown';

const BUILT_IN = ['node:child_process', 'node:crypto', 'node:os'];

/** Each gets a file of its own in the CLI's bundle. */
export const LAZY_PACKAGES = ['re2js', 'jsonc-parser', 'fast-wrap-ansi'];

const PREFIX = '\0lazy:';
const REAL = 'real:';

/**
 * Makes the CLI load these modules at the first use of an export instead of at the import. Each costs 2 to
 * 10 ms, most runs need few of them, and the code that does is synchronous, so it cannot use `import()`.
 */
export function lazyModules(): Plugin {
  const require = createRequire(import.meta.url);
  return {
    name: 'lazy-modules',
    resolveId(id, importer) {
      if (id.startsWith(REAL)) return { id: id.slice(REAL.length), external: true };
      return importer && [...BUILT_IN, ...LAZY_PACKAGES].includes(id) ? `${PREFIX}${id}.cjs` : null;
    },
    load(id) {
      if (!id.startsWith(PREFIX)) return null;
      const name = id.slice(PREFIX.length, -'.cjs'.length);
      const target = JSON.stringify(REAL + (BUILT_IN.includes(name) ? name : `./${name}.cjs`));
      const getters = Object.keys(require(name)).map((key) => `get ${key}() { return load().${key}; }`);
      return `let loaded; const load = () => (loaded ??= require(${target}));\nmodule.exports = { ${getters} };`;
    },
  };
}
