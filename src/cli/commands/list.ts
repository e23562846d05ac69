import { ITEM_KINDS } from '../../items/kinds.js';
import type { Listed, ListedSkill } from '../../manager/commands/list.js';
import { list } from '../../manager/commands/list.js';
import { type DefineCommand, failIf, withExamples } from '../command.js';
import type { DirFlags } from '../dir-flag.js';
import { findRoots, withDirFlag } from '../dir-flag.js';
import { type ScopeFlags, withScopeFlags } from '../flags.js';
import { countOf, print, printJson, tellDiagnostics } from '../output.js';
import { statusCell } from '../report.js';
import { type Cell, cutTo, heading, table } from '../table.js';
import { widthOf } from '../terminal.js';

const MOST_BARS = 5;
const LONGEST_BAR = 30;

export const define: DefineCommand = (command) => {
  withExamples(withScopeFlags(withDirFlag(command)), 'list', 'list -g --json').action(
    async (flags: ScopeFlags & DirFlags) => {
      const result = await list({ global: flags.global, dir: findRoots(flags).roots?.[0] });
      const { totalTokens, bundledTokens, diagnostics } = result;
      // A skill that does not load is reported, but a list without its lockfile is wrong.
      failIf(
        diagnostics.some(({ code }) =>
          ['invalid-lockfile', 'lockfile-conflict', 'base-not-pinned', 'base-drift'].includes(code),
        ),
      );
      if (flags.json) return printJson(result);
      const isBundled = ({ scope }: Listed): boolean => scope === 'bundled';
      const [skills, bundled] = [
        result.skills.filter((row) => !isBundled(row)),
        result.skills.filter(isBundled),
      ];
      const own = ITEM_KINDS.map((kind) =>
        listing(
          kind.toUpperCase(),
          result[`${kind}s`].filter((row) => !isBundled(row)),
        ),
      );
      const cost = `; listing them costs about ${countOf(totalTokens, 'token')} a request`;
      const parts = [
        ...own,
        costliest(skills),
        [`${countOf(skills.length, 'skill')}${skills.length > 0 ? cost : ''}.`],
        listing('BUNDLED', bundled),
        bundled.length > 0
          ? [
              `${bundled.length} bundled, for the library and "serve": about ${countOf(bundledTokens, 'token')} there.`,
              'Clients get one only after "skillkeep add bundled/<name>".',
            ]
          : [],
      ];
      print(
        parts
          .filter((lines) => lines.length > 0)
          .map((lines) => lines.join('\n'))
          .join('\n\n'),
      );
      tellDiagnostics(diagnostics);
    },
  );
};

function listing(title: string, rows: readonly (Listed | ListedSkill)[]): string[] {
  if (rows.length === 0) return [];
  const longestName = rows.reduce((most, { name }) => Math.max(most, name.length), 0);
  const sourceColumns = Math.max(12, Math.min(widthOf('stdout') / 4, widthOf('stdout') - longestName - 30));
  const hasBases = rows.some(({ base }) => base);
  const place = (text = '-'): Cell => ({
    text: cutTo(sourceColumns, text.replace(/^[a-z]+:\/\/(?=\w)/, '')),
    style: 'dim',
  });
  const cells = rows.map((row): Cell[] => [
    row.name,
    row.scope,
    statusCell(row.state),
    ...('tokens' in row ? [{ text: String(row.tokens), right: true }] : []),
    place(row.source),
    ...(hasBases ? [place(row.base)] : []),
    row.contents ? `${row.contents.join(', ')}. ${row.description}` : row.description,
  ]);
  return table([
    heading(
      title,
      'SCOPE',
      'STATE',
      ...(rows.some((row) => 'tokens' in row) ? ['TOKENS'] : []),
      'SOURCE',
      ...(hasBases ? ['BASE'] : []),
      'ABOUT',
    ),
    ...cells,
  ]);
}

function costliest(skills: readonly ListedSkill[]): string[] {
  const top = skills
    .toSorted((a, b) => b.tokens - a.tokens)
    .slice(0, MOST_BARS)
    .filter(({ tokens }) => tokens > 0);
  const bar = (tokens: number): string =>
    '█'.repeat(Math.ceil((LONGEST_BAR * tokens) / (top[0]?.tokens ?? 1)));
  const rows = top.map(({ name, tokens }): Cell[] => [
    name,
    { text: String(tokens), right: true },
    { text: bar(tokens), style: 'cyan' },
  ]);
  return rows.length > 1 ? ['Costliest:', ...table(rows, { indent: '  ' })] : [];
}
