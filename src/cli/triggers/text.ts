import type { CaseResult, TestReport, Totals } from '../../authoring/triggers/score.js';
import { groupBy } from '../../core/lists.js';
import { countOf } from '../output.js';
import { type Cell, heading, table } from '../table.js';
import { oneLine, paint } from '../terminal.js';

const STYLES = { passed: 'green', failed: 'red', error: 'yellow' } as const;
const MOST_QUERY_CHARACTERS = 160;

/** A table for each skill, with a row for each case and a column for each client. The totals come last. */
export function reportLines({ results, clients, threshold }: TestReport): string[] {
  const ran = clients.filter(({ totals }) => totals.passed + totals.failed > 0).map(({ client }) => client);
  const shown = results.filter(({ client }) => ran.includes(client));
  const tables = [...groupBy(shown, ({ skill }) => skill)].flatMap(([skill, own]) => {
    const rows = [...groupBy(own, ({ path, query }) => `${path}\n${query}`).values()].flatMap(caseRows);
    return [
      paint('bold', oneLine(skill)),
      ...table([heading('', 'expected', ...ran, 'query'), ...rows], { indent: '  ' }),
      '',
    ];
  });
  const summary = clients.map(({ client, totals }) => [client, totalsText(totals, threshold)]);
  return [...tables, ...table(summary, { cut: false })];
}

function caseRows(results: readonly CaseResult[]): Cell[][] {
  const [{ query = '', shouldTrigger = false } = {}] = results;
  const status =
    (['failed', 'error'] as const).find((each) => results.some((result) => result.status === each)) ??
    'passed';
  const rates = results.map(({ status, triggered, runs }): Cell => {
    return { text: status === 'error' ? 'error' : `${triggered}/${runs}`, style: STYLES[status] };
  });
  const brief = query.length > MOST_QUERY_CHARACTERS ? `${query.slice(0, MOST_QUERY_CHARACTERS)}…` : query;
  const notes = results
    .filter(
      (result) => (result.status === 'failed' && shouldTrigger) || result.instead.some(({ skill }) => skill),
    )
    .map((result): Cell[] => [
      ...Array.from({ length: results.length + 2 }, () => ''),
      { text: `${result.client}: ${insteadText(result)}`, style: 'dim' },
    ]);
  return [
    [{ text: status, style: STYLES[status] }, shouldTrigger ? 'load' : 'no load', ...rates, brief],
    ...notes,
  ];
}

/** Such as `loaded xlsx (2), answered without a skill (1)`. */
export function insteadText({ instead }: CaseResult): string {
  return instead
    .map(({ skill, tool, runs }) => {
      const choice = skill === undefined ? (tool ? `called ${tool}` : 'only answered') : `loaded ${skill}`;
      return `${choice} (${runs})`;
    })
    .join(', ');
}

function totalsText({ passed, failed, error }: Totals, threshold: number): string {
  if (passed + failed === 0) return 'error: no case could be run';
  const errors = error > 0 ? `, and ${error} could not be run` : '';
  return `${passed} of ${countOf(passed + failed + error, 'case')} passed at a threshold of ${Math.round(threshold * 100)}%${errors}`;
}
