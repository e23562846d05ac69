import { SkillkeepError } from '../core/errors.js';
import { typedName } from '../items/names.js';
import type { Available } from '../manager/commands/add/choose.js';
import { pickAction, pickMany } from './picker.js';
import { itemLabel } from './report.js';

/** Each plugin of the source, followed by what it holds, and then the rest. */
export function groupByPlugin(
  available: readonly Available[],
): (Available & { readonly isHeld?: boolean })[] {
  const plugins = available.filter(({ holds }) => holds);
  const isIn = (plugin: Available, { plugins: names = [] }: Available): boolean =>
    names.includes(plugin.name);
  return [
    ...plugins.flatMap((plugin) => [
      plugin,
      ...available.filter((each) => isIn(plugin, each)).map((each) => ({ ...each, isHeld: true })),
    ]),
    ...available.filter((each) => !each.holds && !plugins.some((plugin) => isIn(plugin, each))),
  ];
}

/** What `add` asks when a source has a choice. It gives paths, names and `plugin:<name>`, as `preview` gets them. */
export async function pickToInstall(
  available: readonly Available[],
  preview: (typed: string) => Promise<void>,
): Promise<string[]> {
  const isRepeated = (name: string): boolean =>
    available.filter((other) => other.name === name && other.kind !== 'plugin').length > 1;
  const choices = groupByPlugin(available.filter(({ error }) => !error)).map(
    ({ kind, name, path, description, plugins = [], holds = [], isHeld }) => {
      if (kind === 'plugin') {
        const value = { name, typed: typedName({ kind, name }) };
        return {
          value,
          name,
          label: itemLabel({ kind, name }),
          description: [holds.join(', '), description].filter(Boolean).join('. '),
        };
      }
      const place = path && isRepeated(name) ? path : undefined;
      const value = { name, typed: place ? `./${place}` : name };
      const label = [
        isHeld && '·',
        name,
        place && `(${place})`,
        plugins.length > 0 && `[${plugins.join(', ')}]`,
      ];
      return { value, name, label: label.filter(Boolean).join(' '), description };
    },
  );
  for (;;) {
    const picked = await pickMany(
      available.some(({ kind }) => kind === 'plugin') ? 'Which skills or plugins?' : 'Which skills?',
      choices,
    );
    if (!picked) throw new SkillkeepError('cancelled', 'No skill was chosen.', 'Nothing was changed.');
    for (;;) {
      const action = await pickAction(picked.map(({ name }) => name).join(', '), [
        'Preview',
        'Install',
        'Back',
      ]);
      if (action === 'Install') return picked.map(({ typed }) => typed);
      if (action !== 'Preview') break;
      for (const { typed } of picked) await preview(typed);
    }
  }
}
