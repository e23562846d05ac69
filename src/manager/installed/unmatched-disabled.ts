import type { Diagnostic } from '../../core/diagnostic.js';
import { didYouMean } from '../../core/suggest.js';
import { DEFAULT_KIND } from '../../items/kinds.js';
import { isNamedInSettings, typedName } from '../../items/names.js';
import { EMPTY_LOCKFILE } from '../../project/lockfile.js';
import { bundledSkillNames } from '../../project/package-files.js';
import { scopesInReach } from '../../project/scope.js';
import { InstalledScope } from './installed-scope.js';
import { Layout } from './layout.js';

/** The entries, in the setting `disabled` or this checkout's own list, that turn nothing off. */
export function findUnmatchedDisabled(installed: InstalledScope): Diagnostic[] {
  return [...findMisspelt(installed), ...findOverruled(installed)];
}

function findOverruled(installed: InstalledScope): Diagnostic[] {
  const listed =
    installed.locallyDisabled.length > 0
      ? installed.items().filter((item) => installed.isListedLocally(item))
      : [];
  return listed
    .filter((item) => !item.strayPath && !installed.isDisabled(item))
    .map((item) => ({
      code: 'not-local',
      severity: 'warning',
      message: `You disabled ${typedName(item)} for this checkout, but git now tracks it, so it is on.`,
      path: '',
      hint: `To end this warning, run ${installed.layout.command('enable', item)}.`,
    }));
}

function findMisspelt(installed: InstalledScope): Diagnostic[] {
  const { places, scope } = installed.layout;
  if (!installed.settings.disabled?.length) return [];
  const own = installed.items();
  let entries = installed.disabledWithout(own);
  if (entries.length === 0) return [];
  // A scope's list also hides bundled skills, and those of the scopes around it, from sessions.
  const outer =
    scope.name === 'user'
      ? []
      : scopesInReach(places).filter(({ lockfilePath }) => lockfilePath !== scope.lockfilePath);
  const others = [
    ...bundledSkillNames().map((name) => ({ kind: DEFAULT_KIND, name })),
    ...outer.flatMap((each) => new InstalledScope(new Layout(places, each), EMPTY_LOCKFILE).items()),
  ];
  entries = entries.filter(
    (entry) => !others.some(({ kind, name }) => isNamedInSettings(entry, kind, { installed: name })),
  );
  const known = [...own, ...others].map(typedName);
  return entries.map((entry) => {
    const prefixed = known.find((name) => name.endsWith(`:${entry}`));
    const guess = prefixed ? `Did you mean "${prefixed}"? ` : didYouMean(entry, known);
    const message = `"disabled" lists "${entry}", which is the name of nothing here, so it turns nothing off.`;
    return {
      code: 'unknown-disabled',
      severity: 'warning',
      message,
      path: scope.settingsPath,
      hint: `${guess}Correct it, or remove it.`,
    };
  });
}
