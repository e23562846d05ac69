import { InvalidArgumentError } from 'commander';
import { loadCatalog } from '../../catalog/catalog.js';
import type { SearchMatch } from '../../catalog/types.js';
import { type DefineCommand, usageError, withExamples } from '../command.js';
import { print, printJson, tell, tellDiagnostics } from '../output.js';
import { cutTo } from '../table.js';
import { oneLine, paint, widthOf } from '../terminal.js';

interface Result {
  readonly name: string;
  readonly description: string;
  readonly score: number;
  readonly matches: readonly SearchMatch[];
  readonly scope: string;
}

const MOST_WORDS_SHOWN = 8;

export const define: DefineCommand = (command) => {
  withExamples(command, 'search review', 'search "check my branch before I merge it" --limit 3')
    .argument('<query...>', 'keywords, or a description of the task')
    .option('-n, --limit <count>', 'show at most this many', readCount, 10)
    .option('--json', 'print JSON')
    .action(async (words: string[], { limit, json }: { limit: number; json?: boolean }) => {
      const query = words.join(' ').trim();
      if (!query) throw usageError('The query is empty.', 'Give keywords, or describe the task.');
      const catalog = await loadCatalog();
      const hits = await catalog.search(query, { limit, includeHidden: true });
      const results = hits.map(({ skill: { scope, path }, ...hit }) => ({ ...hit, scope, path }));
      // Only an error keeps a skill out of the search.
      const diagnostics = catalog.diagnostics.filter(({ severity }) => severity === 'error');
      if (json) return printJson({ results, diagnostics });
      tellDiagnostics(diagnostics);
      if (results.length === 0) tell('No skill matches. Try other words.');
      print(results.flatMap(linesOf));
    });
};

function readCount(text: string): number {
  if (/^[1-9]\d*$/.test(text)) return Number(text);
  throw new InvalidArgumentError('Give a whole number above 0.');
}

function linesOf({ name, scope, description, matches }: Result): string[] {
  const detail = (text: string): string => `  ${cutTo(widthOf('stdout') - 2, oneLine(text))}`;
  return [
    `${paint('bold', oneLine(name))}  ${paint('dim', scope)}`,
    detail(description),
    paint('dim', detail(`matched ${reasonFor(matches)}`)),
  ];
}

function reasonFor(matches: readonly SearchMatch[]): string {
  const reasons = ['name', 'description', 'body'].flatMap((field) => {
    const words = matches
      .slice(0, MOST_WORDS_SHOWN)
      .filter((match) => match.field === field)
      .map(({ word, readAs }) => (readAs ? `${readAs} (for "${word}")` : word));
    return words.length > 0 ? `${field}: ${words.join(', ')}` : [];
  });
  return reasons.join('; ') || 'its name';
}
