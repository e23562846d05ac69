import { estimateTokenCount } from 'tokenx';
import { loadCatalog } from '../../catalog/catalog.js';
import type { SkillStore } from '../../catalog/types.js';
import { createSession } from '../../session/create-session.js';
import { buildListing } from '../../session/prompt/listing.js';
import { canonicalName } from '../../session/skill-names.js';
import { type DefineCommand, usageError, withExamples } from '../command.js';
import type { DirFlags } from '../dir-flag.js';
import { findRoots, withDirFlag } from '../dir-flag.js';
import { type ListingFlags, requireSkill, resolveListingFlags, withListingFlags } from '../listing-flags.js';
import { countOf, print, printJson, tell, tellDiagnostics } from '../output.js';
import { printable } from '../terminal.js';

export const define: DefineCommand = (command) => {
  withExamples(
    withListingFlags(withDirFlag(command)),
    'prompt',
    'prompt --budget 1000 --pin code-review',
    'prompt code-review',
  )
    .argument('[name]', 'print this skill as a session loads it, instead of the listing')
    .option('--json', 'print JSON')
    .action(async (name: string | undefined, options: ListingFlags & DirFlags & { json?: boolean }) => {
      if (name && (options.budget ?? options.pin)) {
        throw usageError('--budget and --pin shape the listing, not one skill.', 'Leave out the name.');
      }
      const catalog = await loadCatalog(findRoots(options));
      const { diagnostics } = catalog;
      const { text, ...skills } = name
        ? { text: await loadInSession(catalog, name) }
        : buildListing(catalog, await resolveListingFlags(options, catalog));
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

/** Loads as the host, which may load a manual-only or path-gated skill too. */
async function loadInSession(catalog: SkillStore, name: string): Promise<string> {
  await requireSkill(catalog, canonicalName(catalog, name));
  return createSession({ catalog }).load(name, { by: 'host' });
}
