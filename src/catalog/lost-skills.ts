import type { Diagnostic } from '../core/diagnostic.js';
import { isRepackaged } from '../project/package-files.js';
import type { Places } from '../project/places.js';
import type { Root, RootOptions } from './roots.js';
import type { Catalog } from './types.js';

const GUIDE = "skillkeep's docs/deploying.md";

/** Bundlers and file tracers follow only imports, so a deployed build can lack its skills and still start. */
export function lostSkillWarnings(
  { skills, diagnostics }: Pick<Catalog, 'skills' | 'diagnostics'>,
  roots: readonly Root[],
  options: RootOptions,
  { cwd }: Places,
): Diagnostic[] {
  // Each folder that a host names gets its own warning, `missing-root`.
  if (options.roots) return [];
  const warnings: Diagnostic[] = [];
  if (options.bundled !== false && !roots.some(({ scope }) => scope === 'bundled')) {
    warnings.push({
      code: 'missing-bundled-skills',
      severity: 'warning',
      message: "skillkeep's bundled skills are not part of this build.",
      path: '',
      hint: `Ship them as ${GUIDE} shows, or pass bundled: false.`,
    });
  }
  // A skill that was refused is not lost, and has its own diagnostic.
  const foundNothing = diagnostics.length === 0 && skills.every(({ scope }) => scope === 'bundled');
  // With an ordinary install, a catalog of only the bundled skills is just a new project's.
  if (foundNothing && (skills.length === 0 || isRepackaged())) {
    warnings.push({
      code: 'no-skills',
      severity: 'warning',
      message: "No skills were found in the project's or the user's folders.",
      path: cwd,
      hint: `Put them in .agents/skills, or pass roots. For a server, see ${GUIDE}.`,
    });
  }
  return warnings;
}
