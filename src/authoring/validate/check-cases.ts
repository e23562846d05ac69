import { sep } from 'node:path';
import type { Diagnostic } from '../../core/diagnostic.js';
import { findCaseFiles, readCases } from '../triggers/cases.js';
import { FileReport } from './file-report.js';
import type { Target } from './targets.js';

/** Gives a report for each of the skill's files of cases that `test` would refuse. */
export function checkCases(dir: string, name: string, target: Target): FileReport[] {
  const diagnostics: Diagnostic[] = [];
  readCases(name, findCaseFiles(dir), diagnostics);
  return diagnostics
    .filter(({ severity }) => severity === 'error')
    .map(({ path, message, hint = '' }) => {
      const report = new FileReport(path, '', target);
      report.add('invalid-cases', {
        at: { line: 1 },
        message: message.replaceAll(`${dir}${sep}`, ''),
        hint,
        // A file of another shape altogether serves the author's own harness.
        severity: message.includes('is neither a list of cases') ? 'info' : undefined,
      });
      return report;
    });
}
