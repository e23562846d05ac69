import { SkillkeepError } from '../core/errors.js';
import type { SubagentRun } from '../session/types.js';

export interface SubagentModelOption<Model> {
  /** Gives the framework's model for the id that a subagent asks for, such as `claude-haiku-5-5`. */
  readonly subagentModel?: (id: string) => Model;
}

/** An id is never passed on unasked: the framework could send the conversation to another provider. */
export function modelFor<Model>(
  { name, model }: SubagentRun,
  parent: Model,
  { subagentModel }: SubagentModelOption<Model>,
): Model {
  if (model === undefined) return parent;
  if (subagentModel) return subagentModel(model);
  const hint = 'Tell the user that the program must pass "subagentModel" to withSkills.';
  throw new SkillkeepError('no-subagent-model', `The subagent "${name}" asks for the model ${model}.`, hint);
}
