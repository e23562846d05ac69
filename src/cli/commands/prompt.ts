import { estimateTokenCount } from 'tokenx';
import { loadCatalog } from '../../catalog/catalog.js';
import { listingOf } from '../../session/listing.js';
import { renderSkill } from '../../session/render.js';
import { type DefineCommand, usageError, withExamples } from '../command.js';
import { type ListingFlags, listingOptionsOf, withListingFlags } from '../listing-flags.js';
import { countOf, print, printJson, tell, tellDiagnostics } from '../output.js';
import { printable } from '../terminal.js';

export const define: DefineCommand = (command) => {
  withExamples(
    withListingFlags(command),
    'prompt',
    'prompt --budget 1000 --pin code-review',
    'prompt code-review',
  )
    .argument('[name]', 'print this skill as it is loaded, instead of the listing')
    .option('--json', 'print JSON')
    .action(async (name: string | undefined, options: ListingFlags & { json?: boolean }) => {
      if (name && (options.budget ?? options.pin)) {
        throw usageError('--budget and --pin shape the listing, not one skill.', 'Leave out the name.');
      }
      const catalog = await loadCatalog();
      const { diagnostics } = catalog;
      const { text, ...skills } = name
        ? { text: renderSkill(await catalog.load(name)) }
        : listingOf(catalog.skills, await listingOptionsOf(options, catalog));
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
