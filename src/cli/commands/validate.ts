import { Option } from 'commander';
import { TARGETS, targetNamed } from '../../authoring/validate/targets.js';
import { validate } from '../../authoring/validate/validate.js';
import { type DefineCommand, failIf, withExamples } from '../command.js';
import { annotationOf } from '../findings/github.js';
import { MOST_SARIF_RESULTS, sarifOf } from '../findings/sarif.js';
import { textLines } from '../findings/text.js';
import { print, printJson, tell } from '../output.js';

const FORMATS = ['text', 'json', 'sarif', 'github'] as const;

interface Flags {
  readonly target: string;
  readonly format: (typeof FORMATS)[number];
  readonly fix?: boolean;
  readonly dryRun?: boolean;
  readonly verbose?: boolean;
  readonly strict?: boolean;
}

export const define: DefineCommand = (command) => {
  withExamples(
    command,
    'validate skills/deploy',
    'validate . --target spec',
    'validate . --fix',
    'validate . --format github',
  )
    .argument('[path...]', 'files, skill folders, or folders to search', ['.'])
    .option('-t, --target <target>', `whose view to take: ${TARGETS.join(', ')}`, 'all')
    .option('--fix', 'make the safe repairs, and report what is left')
    .addOption(new Option('--dry-run', 'list the repairs, and make none').implies({ fix: true }))
    .option('--strict', 'fail on warnings too')
    .addOption(new Option('--format <format>', 'how to print findings').choices(FORMATS).default('text'))
    .addOption(new Option('--json', 'the same as --format json').implies({ format: 'json' }))
    .action(async (paths: string[], { target, format, fix, dryRun, verbose, strict }: Flags) => {
      const validation = await validate(paths, { target: targetNamed(target), fix, dryRun });
      const { valid, diagnostics } = validation;
      failIf(!valid || (!!strict && diagnostics.some(({ severity }) => severity === 'warning')));
      if (format === 'json')
        printJson({
          ...validation,
          results: validation.results.map(({ kind, name, path, valid, locked }) => ({
            kind,
            name,
            path,
            valid,
            locked,
          })),
        });
      else if (format === 'sarif') {
        printJson(sarifOf(diagnostics));
        const more = diagnostics.length - MOST_SARIF_RESULTS;
        if (more > 0)
          tell(
            `The ${more} least grave findings are left out, since GitHub takes no more. --json has them all.`,
          );
      } else
        print(
          format === 'github' ? diagnostics.map(annotationOf) : textLines(validation, { dryRun, verbose }),
        );
    });
};
