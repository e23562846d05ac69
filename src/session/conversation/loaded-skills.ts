import { createHash } from 'node:crypto';
import type { LoadedSkill } from '../../catalog/types.js';
import { messageOf } from '../../core/errors.js';
import type { SlashCommand } from '../../items/parse-command.js';
import { expand } from '../prompt/arguments.js';
import { escapeBody, skillsShownIn } from '../prompt/markup.js';
import { renderSkill } from '../prompt/render.js';
import { restrictionsOf } from '../restrictions.js';
import { canonicalName } from '../skill-names.js';
import type { HistoryItem, LoadRecord } from '../types.js';
import { asPlaced } from '../workspace.js';
import type { ConversationContext, ConversationState } from './state.js';

/** The skills that a conversation has loaded, and how long the restrictions of each last. */
export class LoadedSkills {
  readonly #options: ConversationContext['options'];
  readonly #state: ConversationState;

  constructor({ options, state }: ConversationContext) {
    this.#options = options;
    this.#state = state;
  }

  /** Puts a skill's restrictions in force. */
  hold(skill: LoadedSkill): void {
    for (const each of restrictionsOf(skill)) this.#state.restrictions.hold(each);
    this.#update(skill.name, { released: undefined });
  }

  /** Puts the skill in force and returns its instructions, or undefined if the model has the same ones already. */
  load(skill: LoadedSkill, how: Pick<LoadRecord, 'by' | 'arguments' | 'early'>): string | undefined {
    const text = this.#render(skill, how.arguments);
    const digest = hashText(text);
    const earlier = this.#state.loads.get(skill.name);
    const isRepeat = how.by === 'model' && earlier?.inContext && earlier.digest === digest;
    this.hold(skill);
    if (how.by === 'user') this.#update(skill.name, { called: true });
    this.#update(skill.name, isRepeat ? { early: how.early } : { ...how, digest, inContext: true });
    return isRepeat ? undefined : text;
  }

  /** A command restricts as a skill does, under the name `/name`. */
  runCommand(command: SlashCommand, given: string): string {
    const name = `/${command.name}`;
    for (const each of restrictionsOf({ ...command, name })) this.#state.restrictions.hold(each);
    this.#update(name, { early: true, released: undefined });
    return renderCommand(command, given);
  }

  /** Whether the user has called the skill, or the command `/name`, in this conversation. */
  wasCalled(name: string): boolean {
    const record = this.#state.loads.get(name);
    return record !== undefined && (name.startsWith('/') || record.called === true || record.by === 'user');
  }

  /** The instructions for an earlier slash command. The model reads the current version, so its rules apply too. */
  recall(skill: LoadedSkill, given: string): string {
    const record = this.#state.loads.get(skill.name);
    const digest = hashText(this.#render(skill, record?.arguments));
    if (record?.digest !== undefined && record.digest !== digest && !record.released) {
      this.hold(skill);
      this.#update(skill.name, { digest });
    }
    return this.#render(skill, given);
  }

  /** Lets the model start a skill that the user has called, whatever its flags, until the turn ends. */
  request(name: string): void {
    this.#state.requested.add(name);
    this.#update(name, { early: true });
  }

  /** The name as typed counts too, since a skill may have been loaded under it before the catalog changed. */
  release(typed?: string): void {
    const { restrictions, loads } = this.#state;
    const names: (string | undefined)[] =
      typed === undefined ? [undefined] : [typed, canonicalName(this.#options.catalog, typed)];
    for (const name of names) restrictions.release(name);
    for (const name of loads.keys()) {
      if (typed === undefined || names.includes(name)) this.#update(name, { released: true });
    }
  }

  endTurn(kept: readonly string[] = []): void {
    const { restrictions, loads, requested, paused } = this.#state;
    paused.clear();
    restrictions.endTurn(kept);
    for (const name of requested) if (!kept.includes(name)) requested.delete(name);
    for (const name of loads.keys()) this.#update(name, { early: undefined });
  }

  /** Makes the state agree with the messages that the model is about to get. */
  follow(history: readonly HistoryItem[]): void {
    const { loads, restrictions } = this.#state;
    const turnStart = history.findLastIndex(({ role }) => role === 'user');
    const shown = new Map<string, number>();
    for (const [index, { role, text }] of history.entries()) {
      if (role === 'other') continue;
      for (const name of skillsShownIn(text)) shown.set(canonicalName(this.#options.catalog, name), index);
    }
    for (const [name, { by }] of loads) {
      if (by !== 'host' && !shown.has(name)) this.#update(name, { inContext: undefined });
    }
    // With no snapshot or a stale one, the history is the only trace of a load.
    for (const [name, index] of shown) {
      if (loads.has(name)) continue;
      const command = this.#options.commands?.find((each) => `/${each.name}` === name);
      const source = command ?? this.#options.catalog.find(name);
      if (!source) continue;
      // Anyone can paste such text into a message, so the skill's `allowed-tools` must not allow anything.
      for (const rules of restrictionsOf({ ...source, name })) {
        if (index < turnStart) restrictions.holdLapsed({ ...rules, trusted: false });
        else restrictions.hold({ ...rules, trusted: false });
      }
      this.#update(name, command ? {} : { by: 'model' });
    }
    if (history.at(-1)?.role !== 'user') {
      for (const name of loads.keys()) this.#update(name, { early: undefined });
      return;
    }
    const isForThisTurn = (name: string): boolean =>
      !!loads.get(name)?.early || shown.get(name) === turnStart;
    this.endTurn([...loads.keys()].filter(isForThisTurn));
  }

  /** The current instructions of every skill that is not released. Only an edited skill's rules are applied again. */
  async reinject(): Promise<string[]> {
    const texts: string[] = [];
    for (const [name, record] of this.#state.loads) {
      const isDue = record.by !== undefined && !record.released;
      this.#update(name, { inContext: undefined });
      if (!isDue) continue;
      try {
        const skill = await this.#options.catalog.load(name);
        const text = this.#render(skill, record.arguments);
        if (record.digest !== undefined && record.digest !== hashText(text)) this.hold(skill);
        this.#update(name, { digest: hashText(text), inContext: true });
        texts.push(text);
      } catch (error) {
        texts.push(escapeBody(`The skill "${name}" cannot be shown again. ${messageOf(error)}\n`));
      }
    }
    return texts;
  }

  #render(skill: LoadedSkill, given: string | undefined): string {
    return renderInstructions(asPlaced(skill, this.#options.workspace), given);
  }

  #update(name: string, change: LoadRecord): void {
    this.#state.loads.set(name, { ...this.#state.loads.get(name), ...change });
  }
}

export function renderCommand(command: SlashCommand, given: string): string {
  const body = expand({ ...command, arguments: command.arguments ?? [] }, given);
  return renderSkill({ name: `/${command.name}`, body, path: command.path });
}

function renderInstructions(skill: LoadedSkill, given = ''): string {
  // Stating the limits saves the model from finding them through denied calls.
  const limits = [skill, ...(skill.restrict ?? [])].flatMap(({ tools, disallowedTools }) => [
    tools?.length && `With this skill, use only these tools and the skill tools: ${tools.join(', ')}.`,
    disallowedTools?.length && `With this skill, do not use: ${disallowedTools.join(', ')}.`,
  ]);
  return renderSkill({ ...skill, body: [expand(skill, given), ...limits.filter(Boolean)].join('\n\n') });
}

function hashText(text: string): string {
  return createHash('sha256').update(text).digest('base64url').slice(0, 22);
}
