import { resolve } from 'node:path';
import { GitView } from '../../disk/git-view.js';
import { analyse, withReaders } from '../../policy/shell/analyse.js';
import { fieldOf, toolActions } from '../../policy/tools.js';
import type { Restriction } from '../../policy/types.js';
import { clientTool, createHookPolicy, type HookContext, toolCallIn, toolMappings } from '../hook/context.js';
import { recordUsage, type Use } from './record.js';

import { RuleWriter } from './rule-writer.js';

/** In a proposal, another call's rule may confine writing, and that then binds the shell too. */
const SOME_OTHER_WRITE = 'Write(//nowhere/**)';

/** Records the call for each of the skills that are loaded. */
export async function recordCall(context: HookContext, skills: readonly Restriction[]): Promise<void> {
  const uses: Use[] = [];
  for (const [name, skill] of new Map(skills.map((each) => [each.name, each]))) {
    const rules = await findCoveringRules(context, skill);
    uses.push({ name, calls: 1, ...(rules ? { rules } : { uncovered: 1 }) });
  }
  recordUsage(context.places, context.client, uses);
}

/** The narrowest rules under which the judge lets the call pass. Undefined if it passes under none. */
async function findCoveringRules(context: HookContext, skill: Restriction): Promise<string[] | undefined> {
  const { client, event, places } = context;
  const tool = clientTool(client, event.tool);
  const [toolName = tool.name] = [toolMappings(client)[event.tool]?.as ?? []].flat();
  if (!/^[\w.-]{1,128}$/.test(toolName)) return undefined;
  const policy = createHookPolicy(context);
  const passes = async (rules: readonly string[]): Promise<boolean> => {
    const { name, dir, pluginRoot } = skill;
    const tools = [...rules, SOME_OTHER_WRITE];
    const { verdict, basis } = await policy.decide(toolCallIn(event), [{ name, dir, pluginRoot, tools }]);
    return verdict === 'allow' || basis === 'uncovered';
  };
  if (await passes([])) return [];
  const given = tool.cwdField && event.input[tool.cwdField];
  const folder = resolve(policy.cwd, event.cwd ?? '.', typeof given === 'string' ? given : '.');
  const actions =
    tool.kind === 'shell'
      ? await withReaders(() =>
          analyse(fieldOf(tool, event.input), folder, places.home, undefined, tool.dialect),
        )
      : toolActions(tool, event.input, folder, places.home);
  const writer = new RuleWriter(policy.cwd, skill, new GitView(places.env));
  for (const rules of writer.candidates(tool, toolName, actions)) {
    if (await passes(rules)) return [...new Set(rules)];
  }
  return undefined;
}
