import { createHash } from 'node:crypto';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import type { Finding } from '../../authoring/validate/file-report.js';
import { VERSION } from '../../core/build.js';
import { uniqueBy } from '../../core/lists.js';
import { isInside } from '../../core/paths.js';
import { entryAt } from '../../disk/files.js';
import { findRepository } from '../../disk/git-view.js';
import { portableRelative } from '../../disk/paths.js';
import { SKILL_FILE } from '../../format/skill.js';

/** A SARIF 2.1.0 log, with the properties that GitHub's code scanning requires. */
export function sarifOf(findings: readonly Finding[]): object {
  const root = findRepository(process.cwd()) ?? process.cwd();
  const rules = uniqueBy(findings, ({ code }) => code)
    .map(ruleOf)
    .sort((a, b) => (a.id < b.id ? -1 : 1));
  const counts = new Map<string, number>();
  const results = findings.map(({ code, severity, message, hint, path, line, column, endColumn, frame }) => {
    const uri = uriOf(root, path);
    // It leaves out the line's number, so that an alert outlasts an edit above it.
    const digest = createHash('sha256').update(`${code}\0${uri}\0${frame}`).digest('hex').slice(0, 16);
    counts.set(digest, (counts.get(digest) ?? 0) + 1);
    const region = { startLine: line, startColumn: column, endLine: line, endColumn };
    return {
      ruleId: code,
      ruleIndex: rules.findIndex(({ id }) => id === code),
      level: severity === 'info' ? 'note' : severity,
      message: { text: `${message} ${hint}` },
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

function ruleOf({ code }: Finding): { id: string } & Record<string, unknown> {
  const title = code.replaceAll('-', ' ').replace(/^./, (letter) => letter.toUpperCase());
  return {
    id: code,
    shortDescription: { text: title },
    fullDescription: { text: `"skillkeep validate" reports ${code} in a skill, a subagent or a plugin.` },
    help: { text: `The alert's message gives the remedy. skillkeep's docs/findings.md explains ${code}.` },
  };
}

/** GitHub takes paths from the repository's root, and shows an alert only in a file. */
function uriOf(root: string, path: string): string {
  const file =
    entryAt(path)?.isDirectory() && entryAt(join(path, SKILL_FILE)) ? join(path, SKILL_FILE) : path;
  if (!isInside(root, file)) return pathToFileURL(file).href;
  return portableRelative(root, file).split('/').map(encodeURIComponent).join('/') || '.';
}
