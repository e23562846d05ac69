import type { SubagentRun } from '../session/types.js';

/** For a call that the host's own settings ask about, which give no reason. */
export const NEEDS_APPROVAL = "This call needs the user's approval.";

export interface SubagentModelOption<Model> {
  /** Gives the framework's model for the id that a subagent asks for, such as `claude-haiku-5-5`. */
  readonly subagentModel?: (id: string) => Model | undefined;
}

/** A model id is used only through `subagentModel`, since a framework might route a bare id to another provider. */
export function modelFor<Model>(
  { name, model, warn }: SubagentRun,
  parent: Model,
  { subagentModel }: SubagentModelOption<Model>,
): Model {
  if (model === undefined) return parent;
  const own = subagentModel?.(model);
  if (own !== undefined) return own;
  const message = `The subagent "${name}" runs on its parent's model, since "subagentModel" gave none for ${model}.`;
  warn('no-subagent-model', message);
  return parent;
}
