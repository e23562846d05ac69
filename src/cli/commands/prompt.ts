import { estimateTokenCount } from 'tokenx';
import { loadCatalog } from '../../catalog/catalog.js';
import { DEFAULT_BUDGET, listingOf } from '../../session/listing.js';
import { renderSkill } from '../../session/render.js';
import { type DefineCommand, usageError, withExamples } from '../command.js';
import { countOf, print, printJson, tell, tellDiagnostics } from '../output.js';
import { printable } from '../terminal.js';

interface Options {
  readonly budget?: string;
  readonly pin?: string[];
  readonly json?: boolean;
}

export const define: DefineCommand = (command) => {
  withExamples(command, 'prompt', 'prompt --budget 1000 --pin code-review', 'prompt code-review')
    .argument('[name]', 'print this skill as it is loaded, instead of the listing')
    .option('--budget <tokens>', `the most tokens for the listing, or "none" (default: ${DEFAULT_BUDGET})`)
    .option('--pin <name...>', 'keep these skills in the listing longest')
    .option('--json', 'print JSON')
    .action(async (name: string | undefined, options: Options) => {
      if (name && (options.budget ?? options.pin)) {
        throw usageError('--budget and --pin shape the listing, not one skill.', 'Leave out the name.');
      }
      const budget = readBudget(options.budget);
      const catalog = await loadCatalog();
      const { diagnostics } = catalog;
      // Loading a name that does not exist throws, with the nearest one.
      for (const pinned of options.pin ?? []) if (!catalog.find(pinned)) await catalog.load(pinned);
      const { text, ...skills } = name
        ? { text: renderSkill(await catalog.load(name)) }
        : listingOf(catalog.skills, { budget, pinned: options.pin });
      const prompt = text.trim();
      const tokens = estimateTokenCount(prompt);
      if (options.json) return printJson({ prompt, tokens, ...(!name && { skills }), diagnostics });
      tellDiagnostics(diagnostics);
      if (prompt) print(printable(prompt));
      if ('whole' in skills && (options.budget || skills.shortened + skills.named + skills.omitted > 0)) {
        const { whole, shortened, named, omitted } = skills;
        tell(
          `About ${countOf(tokens, 'token')}: ${whole} whole, ${shortened} shortened, ${named} by name, ${omitted} not shown.`,
        );
      }
    });
};

function readBudget(given: string | undefined): number | undefined {
  if (given === undefined) return undefined;
  if (given === 'none') return Number.POSITIVE_INFINITY;
  if (/^(\d+|\d{1,3}([,_]\d{3})+)$/.test(given)) return Number(given.replace(/\D/g, ''));
  throw usageError(`"${given}" is not a number of tokens.`, 'Give a whole number such as 2000, or "none".');
}
