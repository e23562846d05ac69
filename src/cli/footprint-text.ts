import { FACT_KINDS, type Fact, type FactKind, type Footprint } from '../review/footprint.js';
import type { Widening } from '../review/widening.js';
import { type Cell, table } from './table.js';

const TITLES: Readonly<Record<FactKind | Widening['kind'], string>> = {
  tools: 'tools',
  hooks: 'hooks',
  loadCommands: 'runs on load',
  pipedDownloads: 'runs a download',
  scripts: 'scripts',
  programs: 'programs',
  installs: 'installs',
  hosts: 'hosts',
  secrets: 'secrets',
  homePaths: 'in your home',
  invisible: 'invisible',
  licenses: 'license',
  files: 'files',
  frontmatter: 'frontmatter',
  needs: 'needs',
  restrictions: 'loosened',
};

const SCREEN_LINES = 30;
const LAYOUT = { indent: '  ', cut: false };

/**
 * What something asks for; no lines if it asks for nothing. Each fact has a line, with all of its places. Given
 * `most`, each kind has one line, with first places only. That line is cut after `most` facts only if there is a
 * `command` that shows the rest.
 */
export function footprintLines({ facts }: Footprint, most?: number, command?: string): string[] {
  const rows = FACT_KINDS.flatMap((kind): Cell[][] => {
    const groups = groupByItem(facts.filter((fact) => fact.kind === kind));
    if (groups.length === 0) return [];
    const title: Cell = { text: TITLES[kind], style: 'dim' };
    if (most === undefined) return groups.map((group, at) => [at === 0 ? title : '', describe(group)]);
    const shown = (command ? groups.slice(0, most) : groups).map((group) => describe(group.slice(0, 1)));
    const rest = groups.length - shown.length;
    return [[title, [...shown, ...(rest > 0 ? [`and ${rest} more: ${command}`] : [])].join(', ')]];
  });
  return table(rows, LAYOUT);
}

/** All that something asks for. If that is more than a screen, the hooks come last, where they stay in sight. */
export function consentLines(footprint: Footprint): string[] {
  const lines = footprintLines(footprint);
  if (lines.length <= SCREEN_LINES) return lines;
  const only = (isHook: boolean): Footprint => ({
    ...footprint,
    facts: footprint.facts.filter(({ kind }) => (kind === 'hooks') === isHook),
  });
  return [...footprintLines(only(false), Number.POSITIVE_INFINITY), ...footprintLines(only(true))];
}

/** A line for each new thing: consent must rest on all of them. */
export function widenedLines(widened: readonly Widening[]): string[] {
  return table(
    widened.map((each) => [{ text: `+ ${TITLES[each.kind]}`, style: 'yellow' }, describe([each])]),
    LAYOUT,
  );
}

function groupByItem(sorted: readonly Fact[]): Fact[][] {
  const groups: Fact[][] = [];
  for (const fact of sorted) {
    const last = groups.at(-1);
    if (last?.[0]?.item === fact.item) last.push(fact);
    else groups.push([fact]);
  }
  return groups;
}

/** One thing, and in parentheses its places. A file is its own place, and an invisible character names its file. */
function describe(places: readonly (Widening | Fact)[]): string {
  const notes = places.flatMap((place) => {
    if ('change' in place && place.change) return [place.change];
    if (!place.file || place.file === place.item) return [];
    if (place.kind === 'invisible' && place.line) return [`line ${place.line}`];
    return [place.line ? `${place.file}:${place.line}` : place.file];
  });
  if (places.some(({ runsByItself }) => runsByItself)) notes.push('runs by itself');
  return `${places[0]?.item}${notes.length > 0 ? ` (${notes.join(', ')})` : ''}`;
}
