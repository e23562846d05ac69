import { InvalidArgumentError } from 'commander';
import { loadCatalog } from '../../catalog/catalog.js';
import type { CatalogSkill, SearchHit } from '../../catalog/types.js';
import { type Diagnostic, diagnosticFromError } from '../../core/diagnostic.js';
import { OFFICIAL_REPOSITORY } from '../../manager/registries/official.js';
import { listRegistries, type RegistrySkill } from '../../manager/registries/registry-index.js';
import type { Ranked, SearchMatch } from '../../search/ranker.js';
import { rankWithRegistries } from '../../search/registry-hits.js';
import { type DefineCommand, usageError, withExamples } from '../command.js';
import type { DirFlags } from '../dir-flag.js';
import { findRoots, withDirFlag } from '../dir-flag.js';
import { print, printJson, tell, tellDiagnostics } from '../output.js';
import { cutTo } from '../table.js';
import { oneLine, paint, widthOf } from '../terminal.js';

interface SearchResult extends Omit<SearchHit, 'skill'> {
  /** `registry` for a skill that is not installed, which has a `source` in place of a `path`. */
  readonly scope: string;
  readonly path?: string;
  readonly source?: string;
}

const MOST_WORDS_SHOWN = 8;

export const define: DefineCommand = (command) => {
  withExamples(withDirFlag(command), 'search review', 'search "check my branch before I merge it" --limit 3')
    .argument('<query...>', 'keywords, or a description of the task')
    .option('-n, --limit <count>', 'the most hits', readCount, 10)
    .option('--json', 'print JSON')
    .action(async (words: string[], { limit, json, dir }: DirFlags & { limit: number; json?: boolean }) => {
      const query = words.join(' ').trim();
      if (!query) throw usageError('The query is empty.', 'Give keywords, or describe the task.');
      const catalog = await loadCatalog(findRoots({ dir }));
      const hits = await catalog.search(query, { limit, includeHidden: true });
      // Only an error keeps a skill out of the search.
      const diagnostics = catalog.diagnostics.filter(({ severity }) => severity === 'error');
      const offered = (dir ? [] : await readRegistrySkills(diagnostics)).filter(
        ({ name }) => !catalog.find(name),
      );
      const installed = hits.map(({ skill, score, fits, matches }) => ({
        item: skill,
        score,
        fits,
        matches,
      }));
      const results = rankWithRegistries(installed, offered, query, limit).map(resultOf);
      if (json) return printJson({ results, diagnostics });
      if (results.length === 0) tell('No skill matches. Try other words.');
      print(results.flatMap(formatResult));
      if (results.some(({ source }) => source)) tell('\nInstall one with "skillkeep add <registry>/<name>".');
      if (results.some(({ source }) => source?.startsWith('official/')))
        tell(`"official" is ${OFFICIAL_REPOSITORY}.`);
      tellDiagnostics(diagnostics);
    });
};

function resultOf({ item, ...hit }: Ranked<CatalogSkill | RegistrySkill>): SearchResult {
  const place =
    'scope' in item ? { scope: item.scope, path: item.path } : { scope: 'registry', source: item.source };
  return { name: item.name, description: item.description, ...hit, ...place };
}

function readCount(text: string): number {
  if (/^[1-9]\d*$/.test(text)) return Number(text);
  throw new InvalidArgumentError('Give a whole number above 0.');
}

/** Broken settings do not stop the search of what is installed. */
async function readRegistrySkills(diagnostics: Diagnostic[]): Promise<RegistrySkill[]> {
  try {
    const list = await listRegistries();
    diagnostics.push(...list.diagnostics);
    return list.registries.flatMap(({ skills }) => skills);
  } catch (error) {
    const fault = diagnosticFromError(error, '');
    if (!diagnostics.some(({ message }) => message === fault.message)) diagnostics.push(fault);
    return [];
  }
}

function formatResult({ name, scope, source, description, matches }: SearchResult): string[] {
  const detail = (text: string): string => `  ${cutTo(widthOf('stdout') - 2, oneLine(text))}`;
  return [
    `${paint('bold', oneLine(name))}  ${paint('dim', source ? `not installed; in ${oneLine(source)}` : scope)}`,
    detail(description),
    paint('dim', detail(`matched ${describeMatches(matches)}`)),
  ];
}

function describeMatches(matches: readonly SearchMatch[]): string {
  const reasons = ['name', 'description', 'body'].flatMap((field) => {
    const words = matches
      .slice(0, MOST_WORDS_SHOWN)
      .filter((match) => match.field === field)
      .map(({ word, readAs }) => (readAs ? `${readAs} (for "${word}")` : word));
    return words.length > 0 ? `${field}: ${words.join(', ')}` : [];
  });
  return reasons.join('; ') || 'its name';
}
