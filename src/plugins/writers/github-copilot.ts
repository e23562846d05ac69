import { dirname } from 'node:path';
import type { ScopePaths } from '../../clients/profile.js';
import { portableRelative } from '../../disk/paths.js';
import { type Plugin, withRootExpanded } from '../../items/plugin.js';
import type { Delivery } from '../delivery.js';
import { below, combine, outputPath, ownName, type PluginWriter } from '../delivery.js';
import { wholeFolder } from '../whole-folder.js';

/** Claude Code does not read these settings, and so does not take the marketplace for its own. */
const SETTINGS: ScopePaths = ['.github/copilot/settings.json', '.copilot/settings.json'];
const MARKETPLACES: ScopePaths = ['.github/copilot/plugins', '.copilot/skillkeep'];

function pathsOf(name: string): [list: ScopePaths, folder: ScopePaths] {
  return [below(MARKETPLACES, `${name}/marketplace.json`), below(MARKETPLACES, `${name}/${name}`)];
}

/** Each plugin has a marketplace to itself, so that no file of ours is shared between two. */
export const COPILOT_WRITER: PluginWriter = {
  claims: (name) => ({
    paths: pathsOf(name),
    holders: [below(MARKETPLACES, name)],
    settings: ['extraKnownMarketplaces', 'enabledPlugins'].map((key) => ({ file: SETTINGS, key })),
  }),
  write(request): Delivery {
    const { plugin, projectRoot } = request;
    const { name } = plugin;
    const [list, folder] = pathsOf(name).map((paths) => outputPath(request, paths)) as [string, string];
    const marketplace = ownName(name, 'skillkeep');
    const listed = {
      name: marketplace,
      owner: { name: 'skillkeep' },
      plugins: [{ name, source: `./${name}` }],
    };
    const path = request.locate(SETTINGS);
    const place = projectRoot ? `./${portableRelative(projectRoot, dirname(list))}` : dirname(list);
    return combine({
      files: [{ path: list, text: `${JSON.stringify(listed, null, 2)}\n` }, wholeFolder(request, folder)].map(
        (file) => ({ ...file, sharedFolder: request.locate(MARKETPLACES) }),
      ),
      entries: [
        {
          path,
          key: ['extraKnownMarketplaces', marketplace],
          value: { source: { source: 'directory', path: place } },
        },
        { path, key: ['enabledPlugins', `${name}@${marketplace}`], value: true },
      ],
      missing: [
        ...plugin.otherParts.filter((part) => part !== 'language servers'),
        ...(namesRootInText(plugin)
          ? ["the root variable in skills and commands, which it leaves as written beside the skill's folder"]
          : []),
      ],
      steps: projectRoot ? ['Trust the folder.'] : [],
    });
  },
};

function namesRootInText({ parts, readText }: Plugin): boolean {
  return parts.map(({ file }) => readText(file)).some((text) => withRootExpanded(text, '') !== text);
}
