import { isLimited, mayUse, restrictionsOf } from '../grants.js';
import { isModelAlias } from '../models.js';
import type { Draft, Writer } from './draft.js';

/** What `readonly` leaves to a subagent. */
const STILL_AVAILABLE = ['Read', 'Grep', 'Glob', 'Bash', 'WebFetch', 'WebSearch', 'Agent', 'mcp__*'];

export const write: Writer = (draft) => {
  const { name, subagent } = draft;
  draft.keepOnly('readonly');
  const text = draft.markdown({
    name,
    model: draft.model((model) => (model === 'haiku' ? 'fast' : isModelAlias(model) ? undefined : model)),
    readonly: isReadOnly(draft) || subagent.frontmatter.readonly === true || undefined,
  });
  return { fileName: `${name}.md`, text };
};

/** `readonly` is Cursor's one restriction, so it holds only a subagent that may do all but change things. */
function isReadOnly(draft: Draft): boolean {
  const { subagent } = draft;
  const restrictions = restrictionsOf(subagent);
  if (restrictions.length === 0) return false;
  const mayEdit = mayUse(subagent, ['Write', 'Edit']).length > 0;
  const free = mayUse(subagent, STILL_AVAILABLE).filter((grant) => !isLimited(grant));
  if (mayEdit || free.length < STILL_AVAILABLE.length) draft.lost.push(...restrictions);
  else draft.tell('narrowed', '"readonly" also stops commands that change something');
  return !mayEdit;
}
