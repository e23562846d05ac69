import { CODEX } from '../../clients/codex.js';
import type { ScopePaths } from '../../clients/profile.js';
import { portableRelative } from '../../disk/paths.js';
import { fileOf } from '../../disk/tree.js';
import { CODEX_SETTINGS_FILE, SKILL_FILE } from '../../format/skill.js';
import { withRootExpanded } from '../../items/plugin.js';
import type { PluginServer } from '../../items/plugin-programs.js';
import {
  below,
  combine,
  type Delivery,
  generatedFolder,
  outputPath,
  ownName,
  type PluginWriter,
  type Request,
} from '../delivery.js';
import { explainPlaceholders, readCommands, writeSkills, writeSubagents } from '../loose-parts.js';
import { headersOf, Launcher, serverKey, sortPrograms, variablesIn } from '../programs.js';

const { configFolders, subagents, hooks } = CODEX;
/** Not `.agents/skills`, where clients that load the whole plugin would find each skill a second time. */
const SKILLS = below(configFolders, 'skills');
const LAUNCHERS = below(configFolders, 'skillkeep');
const CONFIG: ScopePaths = below(configFolders, 'config.toml');
const EVENTS = Object.fromEntries(
  [
    'SessionStart',
    'UserPromptSubmit',
    'PreToolUse',
    'PostToolUse',
    'SubagentStart',
    'Stop',
    'SessionEnd',
  ].map((event) => [event, event]),
);

/** Codex's own plugins are copies in the user's cache, which no project can pin. */
export const CODEX_WRITER: PluginWriter = {
  claims: () => ({
    folders: [SKILLS, subagents.folders, LAUNCHERS],
    settings: [
      { file: hooks.files, key: 'hooks' },
      { file: CONFIG, key: 'mcp_servers' },
    ],
  }),
  write(request): Delivery {
    const root = rootForModel(request);
    const programs = sortPrograms(request, EVENTS);
    const launcher = new Launcher(request, 'codex', LAUNCHERS, programs);
    const serverEntry = (server: PluginServer, value: object | undefined): Partial<Delivery> =>
      value
        ? {
            entries: [
              { path: request.locate(CONFIG), key: ['mcp_servers', serverKey(request, server)], value },
            ],
          }
        : { missing: [`the server "${server.name}"`] };
    return combine(
      writeSkills(request, { folders: SKILLS, root, isPrefixed: true }),
      writeCommands(request, root),
      writeSubagents(request, 'codex', root),
      {
        files: launcher.files,
        entries: launcher.hookEntries(request.locate(hooks.files), EVENTS, (seconds) => seconds),
        missing: programs.missing,
        steps: [
          ...(request.projectRoot ? ['Trust the folder.'] : []),
          ...(programs.hooks.length > 0
            ? ["Run /hooks and trust the plugin's hooks; until then it skips them."]
            : []),
        ],
      },
      ...programs.local.map((server) =>
        serverEntry(server, {
          ...launcher.serverCommand(serverKey(request, server)),
          env_vars: [...variablesIn(server), 'SKILLKEEP_HOME'],
        }),
      ),
      ...programs.remote.map((server) => serverEntry(server, remoteServer(server))),
    );
  },
};

/** Codex may start in a subfolder, and reads files only through its shell, so the shell finds the way. */
function rootForModel({ dir, projectRoot, repository }: Request): string {
  if (!projectRoot) return dir;
  return repository
    ? `$(git rev-parse --show-toplevel)/${portableRelative(repository, dir)}`
    : portableRelative(projectRoot, dir);
}

/** Codex has no commands. A skill that only `$name` loads does the same. */
function writeCommands(request: Request, root: string): Partial<Delivery> {
  const { found, missing } = readCommands(request.plugin);
  const files = found.map(({ part, name, description, body }) => {
    const frontmatter = `name: ${JSON.stringify(name)}\ndescription: ${JSON.stringify(description || name)}`;
    const text = [
      ...explainPlaceholders(body, `the words after $${name} in the user's message`),
      withRootExpanded(body, root),
    ];
    return generatedFolder(
      outputPath(request, below(SKILLS, ownName(request.plugin.name, `${part.name}.command`))),
      [
        fileOf(SKILL_FILE, `---\n${frontmatter}\n---\n${text.join('\n\n')}\n`),
        fileOf(CODEX_SETTINGS_FILE, 'policy:\n  allow_implicit_invocation: false\n'),
      ],
    );
  });
  return { files, missing };
}

/** Undefined if Codex cannot say it: it has no SSE, and takes a variable only as a whole header or a bearer token. */
function remoteServer(server: PluginServer): object | undefined {
  const { type, url } = server.settings;
  const [fixed, named]: [Record<string, string>, Record<string, string>] = [{}, {}];
  let token: string | undefined;
  for (const [name, value] of headersOf(server)) {
    const [, bearer, variable] = /^(Bearer )?\$\{(\w+)(?::-)?\}$/.exec(value) ?? [];
    if (variable && !bearer) named[name] = variable;
    else if (variable && /^authorization$/i.test(name)) token = variable;
    else if (value.includes('${')) return undefined;
    else fixed[name] = value;
  }
  if (type === 'sse' || String(url).includes('${')) return undefined;
  const unlessEmpty = (headers: object): object | undefined =>
    Object.keys(headers).length > 0 ? headers : undefined;
  return {
    url,
    bearer_token_env_var: token,
    http_headers: unlessEmpty(fixed),
    env_http_headers: unlessEmpty(named),
  };
}
