import {
  ANY,
  CALLBACK,
  FLAG,
  madeBy,
  NUMBER,
  type OptionType,
  type OptionTypes,
  oneOf,
  TEXT,
  TEXTS,
} from '../core/options.js';
import type { LoadOptions, SessionOptions } from './types.js';

function namedItems(expected: string): OptionType {
  return {
    accepts: (value) => Array.isArray(value) && value.every((item) => TEXT.accepts(item?.name)),
    expected,
  };
}

export const SESSION_OPTIONS: OptionTypes<SessionOptions> = {
  catalog: madeBy('await loadCatalog()', 'load'),
  filter: CALLBACK,
  policy: madeBy('createPolicy({ … })', 'decide'),
  workspace: madeBy('createWorkspace({ … })', 'folderOf'),
  writableSkills: FLAG,
  snapshot: ANY,
  // Anyone can sign with an empty secret, which is what an unset variable often becomes.
  secret: { accepts: (value) => TEXT.accepts(value) && value !== '', expected: 'a long random string' },
  budget: NUMBER,
  pinned: TEXTS,
  commands: namedItems('(await loadCommands()).commands'),
  subagents: namedItems('(await loadSubagents()).subagents'),
  codingPrompt: TEXT,
  hints: FLAG,
  stateless: FLAG,
  hostTools: TEXTS,
  restrictUntil: oneOf('release', 'user-message'),
  trust: CALLBACK,
  approve: CALLBACK,
  runSubagent: CALLBACK,
  onEvent: CALLBACK,
};

export const LOAD_OPTIONS: OptionTypes<LoadOptions> = { by: oneOf('model', 'user', 'host'), arguments: TEXT };

export const SESSION = madeBy('createSession({ … })', 'follow');
