import { hasErrors } from '../../core/diagnostic.js';
import { check } from '../../manager/commands/check.js';
import { type DefineCommand, failIf, withExamples } from '../command.js';
import type { RecursiveFlags } from '../flags.js';
import { type ScopeFlags, withRecursiveFlag, withScopeFlags } from '../flags.js';
import { print, printJson, tellDiagnostics } from '../output.js';
import { printByProject, printRows } from '../report.js';

export const define: DefineCommand = (command) => {
  withExamples(
    withRecursiveFlag(withScopeFlags(command)),
    'check',
    'check pdf',
    'check --recursive',
    'check --strict --json',
  )
    .argument('[names...]', 'default: all')
    .option('--strict', 'also fail on skills that are not locked')
    .action(async (names: string[], flags: ScopeFlags & RecursiveFlags & { strict?: boolean }) => {
      const { results, diagnostics } = await check({
        global: flags.global,
        recursive: flags.recursive,
        names,
      });
      const passing = flags.strict ? ['ok'] : ['ok', 'missing-lock'];
      failIf(hasErrors(diagnostics) || results.some(({ status }) => !passing.includes(status)));
      if (flags.json) return printJson({ results, diagnostics });
      if (results.length === 0 && !hasErrors(diagnostics)) print('Nothing is installed.');
      const rows = results.map(({ state, status, message = '', ...row }) => ({
        ...row,
        status: state ?? status,
        message: message.replace(new RegExp(`^${state}\\. `, 'i'), ''),
      }));
      printByProject(rows, (own) => printRows(own, ({ message }) => message));
      tellDiagnostics(diagnostics);
    });
};
