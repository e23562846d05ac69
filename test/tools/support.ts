import { createPolicy, createSession, loadCatalog } from '../../src/index.js';
import { createWorkspace } from '../../src/tools.js';
import { tempDir, writeFiles } from '../support/files.js';

export const PNG = Buffer.from(
  'iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAAAAAA6fptVAAAACklEQVR4nGNgAAAAAgABSK+kcQAAAABJRU5ErkJggg==',
  'base64',
);

/** A session over a new working folder. `skills` are the files of a root outside it, and `memory` skills from memory. */
export async function openWorkspace({
  files = {},
  skills = {},
  memory = [],
  rules,
  session: more,
  ...options
} = {}) {
  const cwd = writeFiles(options.cwd ?? tempDir(), files);
  const root = writeFiles(tempDir(), skills);
  const events = [];
  const session = createSession({
    catalog: await loadCatalog({ roots: [root], skills: memory }),
    workspace: createWorkspace({ ...options, cwd }),
    policy: rules && createPolicy({ cwd, uncovered: 'allow', ...rules }),
    onEvent: (event) => events.push(event),
    ...more,
  });
  const call = async (tool, input, signal) =>
    (await session.runStep([{ tool, input }], undefined, signal))[0];
  const text = async (tool, input) => (await call(tool, input)).text;
  return { cwd, root, session, events, call, text, sh: (command) => text('Bash', { command }) };
}
