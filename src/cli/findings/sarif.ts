import { createHash } from 'node:crypto';
import { existsSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { CODES } from '../../authoring/validate/codes.js';
import type { Finding } from '../../authoring/validate/file-report.js';
import { VERSION } from '../../core/build.js';
import type { Severity } from '../../core/diagnostic.js';
import { isInside } from '../../core/paths.js';
import { entryAt } from '../../disk/files.js';
import { findRepository } from '../../disk/git-view.js';
import { portableRelative, resolveRealPath } from '../../disk/paths.js';
import { SKILL_FILE } from '../../format/skill.js';

/** GitHub refuses a log with more. */
export const MOST_SARIF_RESULTS = 25_000;

const LEVELS: Readonly<Record<Severity, string>> = { error: 'error', warning: 'warning', info: 'note' };

/** A SARIF 2.1.0 log, with the properties that GitHub's code scanning requires. Past its limit, the gravest are kept. */
export function sarifOf(findings: readonly Finding[]): object {
  // GitHub expects the same rules in every log.
  const rules = Object.entries(CODES).map(([code, { severity }]) => ruleOf(code, severity));
  const kept =
    findings.length > MOST_SARIF_RESULTS
      ? Object.keys(LEVELS)
          .flatMap((level) => findings.filter(({ severity }) => severity === level))
          .slice(0, MOST_SARIF_RESULTS)
      : findings;
  const uris = new Map([...new Set(kept.map(({ path }) => path))].map((path) => [path, findUri(path)]));
  const counts = new Map<string, number>();
  const results = kept.map(({ code, severity, message, hint, path, line, column, endColumn, frame }) => {
    const uri = uris.get(path);
    // It leaves out the line's number, so that an alert outlasts an edit above it.
    const digest = createHash('sha256').update(`${code}\0${uri}\0${frame}`).digest('hex').slice(0, 16);
    counts.set(digest, (counts.get(digest) ?? 0) + 1);
    const region = { startLine: line, startColumn: column, endLine: line, endColumn };
    return {
      ruleId: code,
      ruleIndex: rules.findIndex(({ id }) => id === code),
      level: LEVELS[severity],
      message: { text: asPlainText(`${message} ${hint}`) },
      locations: [{ physicalLocation: { artifactLocation: { uri }, region } }],
      partialFingerprints: { primaryLocationLineHash: `${digest}:${counts.get(digest)}` },
    };
  });
  return {
    $schema: 'https://json.schemastore.org/sarif-2.1.0.json',
    version: '2.1.0',
    runs: [
      {
        tool: { driver: { name: 'skillkeep', version: VERSION, rules } },
        columnKind: 'utf16CodeUnits',
        results,
      },
    ],
  };
}

/** In a message, `{0}` is a placeholder and `[text](address)` a link. */
function asPlainText(text: string): string {
  return text.replace(/[{}]/g, '$&$&').replace(/[\\[\]]/g, '\\$&');
}

function ruleOf(code: string, severity: Severity): { id: string } & Record<string, unknown> {
  const title = code.replaceAll('-', ' ').replace(/^./, (letter) => letter.toUpperCase());
  return {
    id: code,
    defaultConfiguration: { level: LEVELS[severity] },
    shortDescription: { text: title },
    fullDescription: { text: `"skillkeep validate" reports ${code} in a skill, a subagent or a plugin.` },
    help: { text: `The alert's message gives the remedy. skillkeep's docs/findings.md explains ${code}.` },
  };
}

/** GitHub takes paths from the repository's root, and shows an alert only in a file, and not through a link. */
function findUri(path: string): string {
  const named =
    entryAt(path)?.isDirectory() && entryAt(join(path, SKILL_FILE)) ? join(path, SKILL_FILE) : path;
  const folder = resolveRealPath(dirname(named));
  // The working folder's comes first, since a submodule's files are shown under it.
  const root =
    [findRepository(process.cwd()), findRepository(folder)].find((each) => each && isInside(each, folder)) ??
    process.cwd();
  // A link that leads nowhere, or out of the repository, is itself the fault.
  const real = existsSync(named) ? resolveRealPath(named) : undefined;
  const file = real && isInside(root, real) ? real : join(folder, basename(named));
  if (!isInside(root, file)) return pathToFileURL(file).href;
  return portableRelative(root, file).split('/').map(encodeURIComponent).join('/') || '.';
}
