import type { Restriction } from '../../policy/types.js';
import { skillsListedIn } from '../prompt/markup.js';
import { ActiveRestrictions } from '../restrictions.js';
import type { SessionPolicy } from '../session-policy.js';
import { canonicalName } from '../skill-names.js';
import type { SearchSubagents } from '../tools/subagent-tools.js';
import type {
  LoadRecord,
  PausedRun,
  SessionEvent,
  SessionOptions,
  SessionSnapshot,
  SubagentConversation,
} from '../types.js';
import type { VisibleSkills } from '../visible-skills.js';

/** What the parts of one conversation share. */
export interface ConversationContext {
  readonly options: Omit<SessionOptions, 'catalog' | 'policy'> & {
    readonly catalog: VisibleSkills;
    readonly searchSubagents: SearchSubagents;
    readonly policy: SessionPolicy;
  };
  readonly lineage: Lineage;
  readonly state: ConversationState;
  emit(event: SessionEvent): void;
}

/** Where a subagent's session stands below its parents. Both lists are empty for the conversation with the user. */
export interface Lineage {
  /** The names of the subagents from the outermost down to this one. */
  readonly running: readonly string[];
  /** The restrictions of the subagent's definition, and those now in force in its parent. */
  inherited(): readonly Restriction[];
}

/** All that one conversation remembers. */
export interface ConversationState {
  prompt?: string;
  readonly restrictions: ActiveRestrictions;
  readonly loads: Map<string, LoadRecord>;
  readonly promoted: Set<string>;
  readonly hinted: Set<string>;
  /** Skills that the user has called in this turn, and that the model is to start in a subagent. */
  readonly requested: Set<string>;
  readonly delegates: Map<string, SubagentConversation>;
  readonly paused: Map<string, PausedRun>;
}

export function restoreState(
  snapshot: SessionSnapshot | undefined,
  { catalog, restrictUntil = 'release' }: ConversationContext['options'],
  { inherited }: Lineage,
): ConversationState {
  // A skill's declared name may have changed since the snapshot, and a snapshot never holds its folder.
  const rename = (name: string): string => canonicalName(catalog, name);
  const restore = (held: Restriction): Restriction => {
    const { name = held.name, dir } = catalog.find(held.name) ?? {};
    const plugin = catalog.find(name.replace(/^\//, ''))?.plugin;
    return { ...held, name, ...(dir !== undefined && { dir }), ...(plugin && { pluginRoot: plugin.dir }) };
  };
  // A skill that has been withheld since leaves the listing and the loads. Its restrictions stay, as a removed one's do.
  const isWithheld = (name: string): boolean => catalog.withheldBy(name) !== undefined;
  const loads = snapshot?.loads.filter(([name]) => !isWithheld(name));
  const paused = snapshot?.paused?.filter(({ fork }) => !fork || !isWithheld(fork.name));
  return {
    prompt: skillsListedIn(snapshot?.prompt ?? '').some(isWithheld) ? undefined : snapshot?.prompt,
    restrictions: new ActiveRestrictions(restrictUntil, snapshot?.held.map(restore), inherited),
    loads: new Map(loads?.map(([name, record]) => [rename(name), record])),
    paused: new Map(paused?.map((run) => [run.id, run])),
    promoted: new Set(snapshot?.promoted.map(rename)),
    hinted: new Set(snapshot?.hinted.map(rename)),
    requested: new Set(snapshot?.requested.map(rename)),
    delegates: new Map(snapshot?.delegates),
  };
}

export function toSnapshot(state: ConversationState): SessionSnapshot {
  return {
    version: 1,
    prompt: state.prompt,
    loads: [...state.loads],
    held: state.restrictions.held.map(({ dir: _dir, pluginRoot: _pluginRoot, ...rules }) => rules),
    promoted: [...state.promoted],
    hinted: [...state.hinted],
    requested: [...state.requested],
    delegates: [...state.delegates],
    paused: state.paused.size > 0 ? [...state.paused.values()] : undefined,
  };
}
