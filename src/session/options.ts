import { ANY, CALLBACK, FLAG, LIST, madeBy, NUMBER, type OptionTypes, oneOf, TEXT } from '../core/options.js';
import type { LoadOptions, SessionOptions } from './types.js';

export const SESSION_OPTIONS: OptionTypes<SessionOptions> = {
  catalog: madeBy('await loadCatalog()', 'load'),
  filter: CALLBACK,
  policy: madeBy('createPolicy({ … })', 'decide'),
  workspace: madeBy('createWorkspace({ … })', 'folderOf'),
  writableSkills: FLAG,
  snapshot: ANY,
  secret: TEXT,
  budget: NUMBER,
  pinned: LIST,
  commands: { ...LIST, expected: '(await loadCommands()).commands' },
  subagents: { ...LIST, expected: '(await loadSubagents()).subagents' },
  codingPrompt: TEXT,
  hints: FLAG,
  stateless: FLAG,
  hostTools: LIST,
  restrictUntil: oneOf('release', 'user-message'),
  trust: CALLBACK,
  approve: CALLBACK,
  runSubagent: CALLBACK,
  onEvent: CALLBACK,
};

export const LOAD_OPTIONS: OptionTypes<LoadOptions> = { by: oneOf('model', 'user', 'host'), arguments: TEXT };

export const SESSION = madeBy('createSession({ … })', 'follow');
