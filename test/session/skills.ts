import { createPolicy, createSession, loadCatalog, parseSubagent } from '../../src/index.js';
import { skillText, tempDir, writeFiles } from '../support/files.js';

/** SKILL.md files from `{name: further frontmatter | options of skillText}`. */
export function skillFiles(skills) {
  return Object.fromEntries(
    Object.entries(skills).map(([name, more]) => [
      `skills/${name}/SKILL.md`,
      skillText(name, typeof more === 'string' ? { more } : more),
    ]),
  );
}

/** A folder with these skills, and session options for it. `rules` make a host policy. */
export async function setUp(skills, { files = {}, rules, ...more } = {}) {
  const dir = writeFiles(tempDir(), { ...skillFiles(skills), ...files });
  const catalog = await loadCatalog({ cwd: dir, roots: ['skills'], cache: false });
  const events = [];
  const policy = createPolicy({ cwd: dir, ...(rules ?? { uncovered: 'allow' }) });
  const options = { catalog, policy, onEvent: (event) => events.push(event), ...more };
  const open = (further) => createSession({ ...options, ...further });
  return { dir, catalog, events, options, open, write: (changed) => writeFiles(dir, changed) };
}

export function subagent(name, more = '') {
  return parseSubagent(skillText(name, { more, body: `You are ${name}.` })).subagent;
}

export const bash = (command) => ({ tool: 'Bash', input: { command } });
export const read = (file_path) => ({ tool: 'Read', input: { file_path } });
export const write = (file_path) => ({ tool: 'Write', input: { file_path } });
export const load = (name, more) => ({ tool: 'skill', input: { name, ...more } });

export const verdictOn = async (session, call) => (await session.decide(call)).verdict;
export const runTool = (session, name, input) =>
  session
    .tools()
    .find((tool) => tool.name === name)
    .run(input);
