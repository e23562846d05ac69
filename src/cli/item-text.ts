import { isRecord } from '../core/records.js';
import { shellWord } from '../core/shell-word.js';
import { type Shown, type ShowOptions, show } from '../manager/commands/show.js';
import { OFFICIAL_REPOSITORY } from '../manager/registries/official.js';
import { footprintLines } from './footprint-text.js';
import { needLines } from './needs-text.js';
import { andMore, shortPath, tell, tellDiagnostics } from './output.js';
import { withProgress } from './progress.js';
import { itemLabel, originLabel } from './report.js';
import { table } from './table.js';
import { oneLine, paint, printable, widthOf } from './terminal.js';
import { wrap } from './wrap.js';

const MOST_PREVIEW_LINES = 30;

/** All of an item but its text. */
export function itemLines(shown: Shown): string[] {
  const asks = footprintLines(shown.footprint);
  return [
    paint('bold', oneLine(itemLabel(shown))),
    wrap(printable(shown.description.trim()), widthOf('stdout'), 0),
    '',
    ...factLines(shown),
    '',
    ...(asks.length > 0 ? ['It asks for:', ...asks] : ['It asks for no tools, scripts or hosts.']),
    ...needLines(shown.needs),
  ];
}

/** `show` for a picker: the start of the text, and last, where it stays on the screen, what the item asks for. */
export async function preview(
  target: string,
  options: Pick<ShowOptions, 'global' | 'skills' | 'plugins'>,
): Promise<void> {
  const shown = await withProgress((onProgress) => show(target, { ...options, onProgress }));
  const lines = printable(shown.body.trim())
    .split('\n')
    .flatMap((line) => wrap(line, widthOf('stderr'), 0).split('\n'));
  const rest = lines.length - MOST_PREVIEW_LINES;
  const words = [
    target,
    ...(options.skills ?? []).flatMap((skill) => ['-s', skill]),
    ...(options.plugins ?? []).flatMap((plugin) => ['--plugin', plugin]),
  ];
  tell([
    '',
    ...lines.slice(0, MOST_PREVIEW_LINES),
    ...(rest > 0 ? [andMore(rest, 'line', `show ${words.map(shellWord).join(' ')}`)] : []),
    '',
    ...itemLines(shown),
    '',
  ]);
  tellDiagnostics(shown.diagnostics);
}

function factLines({
  scope,
  state,
  path,
  lock,
  origin,
  resources,
  contents,
  frontmatter,
  footprint,
}: Shown): string[] {
  const metadata = isRecord(frontmatter.metadata) ? frontmatter.metadata : {};
  const { tools, disallowedTools, permissions } = footprint.limits;
  const from = lock ?? origin;
  const all = {
    scope: !origin && scope,
    state,
    path: origin ? path : shortPath(path),
    source: from && originLabel(from),
    repository: from?.source_type === 'official' && OFFICIAL_REPOSITORY,
    hash: lock?.hash,
    author: metadata.author ?? frontmatter.author,
    'source-url': metadata['source-url'],
    license: frontmatter.license,
    model: frontmatter.model,
    holds: contents?.join(', '),
    files: contents ? String(resources.length) : resources.join(', '),
    'only tools': tools && (tools.join(', ') || 'none'),
    never: disallowedTools.join(', '),
    permissions: Object.keys(permissions).length > 0 && JSON.stringify(permissions),
  };
  const known = Object.entries(all).filter(([, value]) => value && typeof value === 'string');
  return table(
    known.map(([title, value]) => [{ text: title, style: 'dim' }, String(value)]),
    { cut: false },
  );
}
