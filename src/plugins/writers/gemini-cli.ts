import { stringify } from 'smol-toml';
import { GEMINI_CLI } from '../../clients/gemini-cli.js';
import { portableRelative } from '../../disk/paths.js';
import { fileOf } from '../../disk/tree.js';
import { withRootExpanded } from '../../items/plugin.js';
import type { PluginServer } from '../../items/plugin-programs.js';
import {
  below,
  combine,
  type Delivery,
  type EntryOutput,
  generatedFolder,
  outputPath,
  type PluginWriter,
  type Request,
  withoutClashes,
} from '../delivery.js';
import { explainPlaceholders, readCommands, writeSkills, writeSubagents } from '../loose-parts.js';
import { headersOf, Launcher, serverKey, sortPrograms, variablesIn } from '../programs.js';

const { configFolders, subagents, hooks } = GEMINI_CLI;
const SKILLS = below(configFolders, 'skills');
const COMMANDS = below(configFolders, 'commands');
const LAUNCHERS = below(configFolders, 'skillkeep');
const EVENTS = {
  SessionStart: 'SessionStart',
  UserPromptSubmit: 'BeforeAgent',
  PreToolUse: 'BeforeTool',
  PostToolUse: 'AfterTool',
  Stop: 'AfterAgent',
  SessionEnd: 'SessionEnd',
};

/** Gemini CLI's own extensions belong to the user, and have another format. */
export const GEMINI_CLI_WRITER: PluginWriter = {
  hasBareNames: true,
  claims: (name) => ({
    folders: [SKILLS, subagents.folders, LAUNCHERS],
    markedFolders: [below(COMMANDS, name)],
    settings: ['hooks', 'mcpServers'].map((key) => ({ file: hooks.files, key })),
  }),
  write(request): Delivery {
    const { dir, projectRoot } = request;
    // It reads a project's files only when it is started at the root, so a relative path holds.
    const root = projectRoot ? portableRelative(projectRoot, dir) : dir;
    const path = request.locate(hooks.files);
    const programs = sortPrograms(request, EVENTS);
    const launcher = new Launcher(request, 'gemini-cli', LAUNCHERS, programs);
    const serverEntry = (server: PluginServer, value: object): EntryOutput => ({
      path,
      key: ['mcpServers', serverKey(request, server)],
      value,
    });
    const agents = writeSubagents(request, 'gemini-cli', root);
    return combine(writeSkills(request, { folders: SKILLS, root }), writeCommands(request, root), agents, {
      files: launcher.files,
      entries: [
        ...launcher.hookEntries(path, EVENTS, (seconds) => seconds * 1000),
        ...programs.local.map((server) =>
          serverEntry(server, {
            ...launcher.serverCommand(serverKey(request, server)),
            env: passedOn(server),
          }),
        ),
        ...programs.remote.map((server) => serverEntry(server, remoteServer(server))),
      ],
      missing: programs.missing,
      steps: projectRoot
        ? [
            "Start it at the project's root, and trust the folder.",
            ...(agents.files?.length ? ['Acknowledge the new subagents when it asks.'] : []),
          ]
        : [],
    });
  },
};

function writeCommands(request: Request, root: string): Partial<Delivery> {
  const { found, missing } = readCommands(request.plugin);
  const tree = found.map(({ part, name, description, body }) => {
    // Gemini CLI would run `!{…}` and read `@{…}`, which are plain text to Claude Code.
    const text = withRootExpanded(body, root)
      .replace(/([!@])\{/g, '$1 {')
      .replace(/\$ARGUMENTS(?!\[)/g, '{{args}}');
    const prompt = [...explainPlaceholders(text, '"{{args}}"'), text].join('\n\n');
    const path = part.name
      .split(':')
      .map((folder) => folder.replace(/^\.+$|[^\p{L}\p{N}._-]+/gu, '-') || '-');
    // From the first line, the hook learns whose restrictions hold.
    return fileOf(
      `${path.join('/')}.toml`,
      stringify({ description, prompt: `Command: /${name}\n\n${prompt}` }),
    );
  });
  const { files, missing: clashes } = withoutClashes(tree);
  const path = outputPath(request, below(COMMANDS, request.plugin.name));
  return { files: files.length > 0 ? [generatedFolder(path, files)] : [], missing: [...missing, ...clashes] };
}

/** It hides variables that sound secret from a server, unless the settings name them. */
function passedOn(server: PluginServer): object | undefined {
  const names = variablesIn(server);
  return names.length > 0 ? Object.fromEntries(names.map((name) => [name, `\${${name}:-}`])) : undefined;
}

function remoteServer(server: PluginServer): object {
  const { type, url } = server.settings;
  const headers = headersOf(server);
  return {
    [type === 'sse' ? 'url' : 'httpUrl']: url,
    headers: headers.length > 0 ? Object.fromEntries(headers) : undefined,
  };
}
