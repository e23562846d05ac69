// Checks the rules of "The map" in CONTRIBUTING.md, and that no imports form a cycle. Biome's `noImportCycles` is
// not enough for that, since it misses `import('…')` in a type.
import { readdirSync, readFileSync } from 'node:fs';
import { join, posix, sep } from 'node:path';

const LAYERS = [
  'cli',
  'adapters',
  'library',
  'github',
  'authoring',
  'enforce',
  'manager',
  'trust',
  'review',
  'sources',
  'plugins',
  'tools',
  'session',
  'catalog',
  'search',
  'project',
  'items',
  'subagents',
  'clients',
  'disk',
  'policy',
  'format',
  'core',
];
const WITHOUT_IO = new Set(['session', 'policy', 'format', 'core']);
/** It supplies a session's defaults, such as a policy that resolves paths on disk, and does no I/O itself. */
const MAY_WIRE_IO = 'session/create-session.ts';
const IO_MODULE = /^node:(fs|child_process|net|https?|os|worker_threads)\b/;
const IMPORT = /^(?:import|export)( type)?\b[^;'"]*?'([^']+)';|\bimport\(\s*'([^']+)'/gm;
const TERMINAL = /\bprocess\.(exit|exitCode|stdout|stderr|stdin)\b/;

/** Files directly in `src/` are the library's entry points: above every layer but `cli`. */
const layerOf = (file: string): string => (file.includes('/') ? (file.split('/')[0] ?? '') : 'adapters');

function violations(file: string, text: string): string[] {
  const layer = layerOf(file);
  if (!LAYERS.includes(layer)) return [`is in no known layer`];
  const found = layer !== 'cli' && TERMINAL.test(text) ? ['only cli/ may print, prompt or exit'] : [];
  for (const [, typeOnly, fixed, lazy] of text.matchAll(IMPORT)) {
    const specifier = fixed ?? lazy ?? '';
    const target = specifier.startsWith('.')
      ? layerOf(posix.join(posix.dirname(file), specifier))
      : undefined;
    if (target && LAYERS.indexOf(target) < LAYERS.indexOf(layer)) found.push(`imports upward: ${specifier}`);
    const doesIo = target ? !WITHOUT_IO.has(target) && file !== MAY_WIRE_IO : IO_MODULE.test(specifier);
    if (WITHOUT_IO.has(layer) && doesIo && !typeOnly) found.push(`may do no I/O, but imports ${specifier}`);
  }
  return found;
}

function importedFiles(file: string, text: string): string[] {
  return Array.from(text.matchAll(IMPORT), ([, , fixed, lazy]) => fixed ?? lazy ?? '')
    .filter((specifier) => specifier.startsWith('.'))
    .map((specifier) => posix.join(posix.dirname(file), specifier.replace(/\.js$/, '.ts')));
}

/** A depth-first search. Each import of a file that is still on the path closes a cycle. */
function findCycles(sources: ReadonlyMap<string, string>): string[][] {
  const cycles: string[][] = [];
  const visited = new Set<string>();
  const visit = (file: string, path: readonly string[]): void => {
    if (path.includes(file)) cycles.push([...path.slice(path.indexOf(file)), file]);
    if (visited.has(file)) return;
    visited.add(file);
    for (const next of new Set(importedFiles(file, sources.get(file) ?? ''))) visit(next, [...path, file]);
  };
  for (const file of sources.keys()) visit(file, []);
  return cycles;
}

const root = process.argv[2] ?? 'src';
const sources = new Map(
  readdirSync(root, { recursive: true, encoding: 'utf8' })
    .filter((file) => file.endsWith('.ts'))
    .sort()
    .map((file) => [file.replaceAll(sep, '/'), readFileSync(join(root, file), 'utf8')]),
);
const problems = [
  ...[...sources].flatMap(([file, text]) => violations(file, text).map((problem) => `${file}: ${problem}`)),
  ...findCycles(sources).map((cycle) => `Import cycle: ${cycle.join(' -> ')}`),
];
console.log(
  problems.join('\n') || `Imports point down, without cycles, in all ${sources.size} source files.`,
);
process.exitCode = problems.length > 0 || sources.size === 0 ? 1 : 0;
