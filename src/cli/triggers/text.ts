import type { CaseResult, CaseStatus, TestReport, Totals } from '../../authoring/triggers/score.js';
import { headlessSupport } from '../../clients/profiles.js';
import { groupBy } from '../../core/lists.js';
import { countOf, shortPath } from '../output.js';
import { type Cell, cutTo, heading, table } from '../table.js';
import { oneLine, paint } from '../terminal.js';

const STYLES = { passed: 'green', failed: 'red', error: 'yellow' } as const;
const MOST_QUERY_CHARACTERS = 160;
/** More columns of rates would leave no room for the query in 80. */
const MOST_RATE_COLUMNS = 2;

/** A table for each skill, with a row for each case. What needs attention comes last, above the totals. */
export function reportLines({ results, clients, threshold }: TestReport): string[] {
  const ran = clients.filter(({ totals }) => totals.passed + totals.failed > 0).map(({ client }) => client);
  const columns = ran.length > MOST_RATE_COLUMNS ? [] : ran;
  const hasFault = ([, own]: [string, CaseResult[]]): number => Number(statusOf(own) !== 'passed');
  const tables = bySkill(results.filter(({ client }) => ran.includes(client)))
    .sort((a, b) => hasFault(a) - hasFault(b))
    .flatMap(([title, own]) => {
      const cases = [...groupBy(own, ({ query }) => query).values()];
      const rows = cases.flatMap((each) => caseRows(each, columns.length > 0));
      return [
        paint('bold', oneLine(title)),
        ...table([heading('', 'expected', ...columns, 'query'), ...rows], { indent: '  ', cut: false }),
        '',
      ];
    });
  const summary = clients.map(({ client, totals }) => [client, totalsText(totals, threshold)]);
  return [...tables, ...table(summary, { cut: false })];
}

/** The results of each skill, under its name and, where two have one name, its folder. */
export function bySkill(results: readonly CaseResult[]): [title: string, results: CaseResult[]][] {
  return [...groupBy(results, ({ skill }) => skill)].flatMap(([skill, namesakes]) => {
    const byDir = groupBy(namesakes, ({ dir }) => dir);
    return [...byDir].map(([dir, own]): [string, CaseResult[]] => [
      byDir.size > 1 ? `${skill} (${shortPath(dir)})` : skill,
      own,
    ]);
  });
}

function statusOf(results: readonly CaseResult[]): CaseStatus {
  const worstFirst = ['failed', 'error'] as const;
  return worstFirst.find((each) => results.some(({ status }) => status === each)) ?? 'passed';
}

function rateText({ status, triggered, runs }: CaseResult): string {
  return status === 'error' ? 'error' : `${triggered}/${runs}`;
}

function caseRows(results: readonly CaseResult[], hasRateColumns: boolean): Cell[][] {
  const [{ query = '', shouldTrigger = false } = {}] = results;
  const status = statusOf(results);
  const rates = hasRateColumns
    ? results.map((result): Cell => ({ text: rateText(result), style: STYLES[result.status] }))
    : [];
  const start: Cell[] = [
    { text: status, style: STYLES[status] },
    shouldTrigger ? 'load' : 'no load',
    ...rates,
  ];
  const programOf = ({ client }: CaseResult): string => headlessSupport(client).program;
  const rateLine = hasRateColumns
    ? []
    : [results.map((each) => `${programOf(each)} ${rateText(each)}`).join(', ')];
  const notes = results
    .filter(
      (result) => (result.status === 'failed' && shouldTrigger) || result.instead.some(({ skill }) => skill),
    )
    .map((result): Cell => ({ text: `${result.client}: ${insteadText(result)}`, style: 'dim' }));
  return [
    [...start, cutTo(MOST_QUERY_CHARACTERS, query)],
    ...[...rateLine, ...notes].map((line) => [...start.map(() => ''), line]),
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
