import { isDeepStrictEqual } from 'node:util';
import type { SkillLimits } from '../format/skill.js';
import type { Decision, Policy, Restriction, ToolCall } from '../policy/types.js';

/** How long `tools`, `disallowed-tools` and `permissions` last. */
export type RestrictUntil = 'release' | 'user-message';

/** A skill, a command file or a subagent. */
export interface RestrictionSource extends Omit<Restriction, 'kind' | 'trusted'> {
  readonly plugin?: { readonly dir: string };
  readonly restrict?: readonly SkillLimits[];
}

/** What the source restricts, as plain JSON. */
export function restrictionOf(source: RestrictionSource, kind?: 'subagent'): Restriction {
  const { name, dir, tools, disallowedTools, permissions, allowedTools } = source;
  const pluginRoot = source.pluginRoot ?? source.plugin?.dir;
  return JSON.parse(
    JSON.stringify({ name, kind, dir, pluginRoot, tools, disallowedTools, permissions, allowedTools }),
  );
}

/** All that loading a skill puts in force. Its own restriction is last, since only the last keeps `allowed-tools`. */
export function restrictionsOf(source: RestrictionSource): Restriction[] {
  const own = restrictionOf(source);
  return [...(source.restrict ?? []).map((limits) => ({ ...withoutRules(own), ...limits })), own];
}

/** Whether the restriction could deny or question any call. */
export function restricts({ tools, disallowedTools, permissions, allowedTools }: Restriction): boolean {
  return !!(tools ?? disallowedTools ?? permissions ?? allowedTools);
}

/** Reads the current version of a loaded skill. It returns undefined unless the user trusts that version. */
export type FindTrusted = (held: Restriction) => Promise<RestrictionSource | undefined>;

/** The restrictions in force in one conversation or subagent. It tracks when each ends, and judges calls under them. */
export class ActiveRestrictions {
  readonly #until: RestrictUntil;
  readonly #inherited: () => readonly Restriction[];
  #held: readonly Restriction[];

  constructor(
    until: RestrictUntil,
    held: readonly Restriction[] = [],
    inherited: () => readonly Restriction[] = () => [],
  ) {
    this.#until = until;
    this.#held = held;
    this.#inherited = inherited;
  }

  /** The restrictions of the skills loaded in this conversation, without the inherited ones. */
  get held(): readonly Restriction[] {
    return this.#held;
  }

  active(): Restriction[] {
    return [...this.#inherited(), ...this.#held];
  }

  /**
   * Adds a skill that is being loaded. If it was edited since an earlier load, both versions narrow,
   * because the model has read both; only the new one's `allowed-tools` count.
   */
  hold(added: Restriction): void {
    const kept = this.#held.flatMap((earlier) => {
      if (earlier.name !== added.name || earlier.kind !== added.kind) return earlier;
      const limits = withoutGrants(earlier);
      const isCovered = [withoutGrants(added), withoutRules(added)].some((part) =>
        isDeepStrictEqual(part, limits),
      );
      return isCovered ? [] : limits;
    });
    this.#held = [...kept, added];
  }

  /** Adds a skill that was loaded in an earlier turn, with only the rules that outlast a turn. */
  holdLapsed(added: Restriction): void {
    this.hold(this.#afterTurn(added));
  }

  release(name?: string): void {
    this.#held = this.#held.map((held) =>
      name === undefined || held.name === name ? withoutRules(held) : held,
    );
  }

  /** Call on a new user message. `loadedForIt` names the skills loaded for that message, which stay as they are. */
  endTurn(loadedForIt: readonly string[] = []): void {
    this.#held = this.#held.map((held) => (loadedForIt.includes(held.name) ? held : this.#afterTurn(held)));
  }

  /** Trust is checked whenever it would change the verdict, so editing a skill ends it and a snapshot cannot forge it. */
  async decide(policy: Pick<Policy, 'decide'>, call: ToolCall, findTrusted?: FindTrusted): Promise<Decision> {
    const active = this.active();
    const decision = await policy.decide(call, active);
    const grantable = active.filter(({ allowedTools, trusted }) => allowedTools?.length && trusted !== false);
    if (decision.basis !== 'uncovered' || !findTrusted || grantable.length === 0) return decision;
    const trusting = (trusted: readonly Restriction[]): Promise<Decision> =>
      policy.decide(
        call,
        active.map((held) => (trusted.includes(held) ? { ...held, trusted: true } : held)),
      );
    // Checking means hashing a skill's files, which costs more than a second verdict.
    if ((await trusting(grantable)).basis === 'uncovered') return decision;
    const trusted: Restriction[] = [];
    for (const held of grantable) {
      const skill = await findTrusted(held);
      if (skill && isDeepStrictEqual(restrictionOf(skill), held)) trusted.push(held);
    }
    return trusting(trusted);
  }

  #afterTurn(restriction: Restriction): Restriction {
    return this.#until === 'release' ? withoutGrants(restriction) : withoutRules(restriction);
  }
}

/** What is left of a released skill: its folder, whose files stay readable. */
function withoutRules({ name, dir, pluginRoot }: Restriction): Restriction {
  return restrictionOf({ name, dir, pluginRoot });
}

function withoutGrants({ allowedTools: _declared, trusted: _trusted, ...limits }: Restriction): Restriction {
  return limits;
}
