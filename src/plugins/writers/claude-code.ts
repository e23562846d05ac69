import { CLAUDE_CODE } from '../../clients/claude-code.js';
import type { Delivery } from '../delivery.js';
import { below, combine, outputPath, ownName, type PluginWriter } from '../delivery.js';
import { wholeFolder } from '../whole-folder.js';

const { skillFolders } = CLAUDE_CODE;

/**
 * Claude Code takes a folder with a manifest, among its skills, for a plugin. A marketplace would not do: it keeps
 * one path for a marketplace's name, so a second checkout would run the first one's files.
 */
export const CLAUDE_CODE_WRITER: PluginWriter = {
  claims: () => ({ folders: [skillFolders] }),
  write(request): Delivery {
    const { plugin, projectRoot } = request;
    const { name = plugin.name, defaultEnabled, userConfig = plugin.entry.userConfig } = plugin.manifest;
    return combine({
      files: [wholeFolder(request, outputPath(request, below(skillFolders, ownName(plugin.name, 'plugin'))))],
      steps: [
        ...(projectRoot ? ["Start it at the project's root, and trust the folder."] : []),
        ...(defaultEnabled === false
          ? [`Turn ${name} on under /plugin, since its author ships it turned off.`]
          : []),
        ...(userConfig ? [`Give ${name} its settings under /plugin.`] : []),
      ],
    });
  },
};
