import { EDITING_TOOLS } from '../../clients/tool-names.js';
import { edits, isLimited, mayUse, restrictionsOf } from '../grants.js';
import { isModelAlias } from '../models.js';
import type { Draft, Writer } from './draft.js';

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

/** `readonly` is Cursor's one restriction. It stands in for those of a subagent that reads and never edits. */
function isReadOnly(draft: Draft): boolean {
  const restrictions = restrictionsOf(draft.subagent);
  if (restrictions.length === 0) return false;
  const grants = mayUse(draft.subagent, ['Read', ...EDITING_TOOLS]);
  const readsFreely = grants.some((grant) => grant.tool === 'Read' && !isLimited(grant));
  if (grants.some(edits) || !readsFreely) draft.lost.push(...restrictions);
  else
    draft.tell(
      'note',
      `"readonly" stands in for ${restrictions.join('; ')}. It changes nothing, but may use any tool that only reads`,
    );
  return !grants.some(edits);
}
