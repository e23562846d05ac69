import { stringify } from 'smol-toml';
import { EDITING_TOOLS } from '../../clients/tool-names.js';
import { edits, mayUse, restrictionsOf } from '../grants.js';
import type { Writer } from './draft.js';

/** Codex has no key for tools, and rejects a file with a key that it does not know. */
export const write: Writer = (draft) => {
  const { name, subagent } = draft;
  draft.keepOnly();
  draft.lost.push(...restrictionsOf(subagent));
  const grants = mayUse(subagent, [...EDITING_TOOLS, 'Bash']);
  const text = stringify({
    name,
    description: subagent.description,
    model: draft.model((model) => (/^(gpt-|o\d|codex)/.test(model) ? model : undefined)),
    // Worth asking for, but no promise: Codex has been seen to keep the parent's mode.
    sandbox_mode: grants.some((grant) => edits(grant) || !grant.only) ? undefined : 'read-only',
    developer_instructions: subagent.prompt || subagent.description,
  });
  return { fileName: `${name}.toml`, text };
};
