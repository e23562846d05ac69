import { join, resolve } from 'node:path';
import type { ClientId } from '../clients/names.js';
import { SkillkeepError } from '../core/errors.js';
import { entryAt, writeAtomically } from '../disk/files.js';
import { fileOf } from '../disk/tree.js';
import { nameFault, slugOf } from '../format/names.js';
import { SKILL_FILE } from '../format/skill.js';
import { nameLine, quoteYaml } from '../format/yaml.js';
import type { Item, ItemKind } from '../items/kinds.js';
import { KINDS } from '../items/kinds.js';
import type { Planned } from '../manager/change.js';
import { type ChangeOptions, change, type Outcome } from '../manager/change.js';
import { AlreadyInstalledError, forceHint } from '../manager/errors.js';
import { readStatus } from '../manager/installed/status.js';
import { dropPatch } from '../manager/patches/patch-file.js';
import type { PlanContext } from '../manager/plan/actions.js';
import { DISPLACES_USER_WORK } from '../manager/plan/actions.js';
import { Installer } from '../manager/plan/installer.js';
import { CASES_FILE, starterCases } from './triggers/cases.js';

export interface ScaffoldOptions extends ChangeOptions {
  /** Start a subagent instead of a skill. */
  readonly subagent?: boolean;
  readonly description?: string;
  /** Replace what is there; `undo` brings it back. */
  readonly force?: boolean;
}

export interface ScaffoldResult extends Item, Outcome {
  /** The file to edit. */
  readonly path: string;
}

const MOST_DESCRIPTION_CHARACTERS = 1024;

const SKILL_BODY = `## Steps

1. TODO: say what to do first, as you would to a capable colleague who is new here.
2. TODO: say how to check the result.

## Pitfalls

- TODO: name what goes wrong without this skill. Keep long material in files beside this one, and link to them.
`;

const SUBAGENT_BODY = `TODO: say what this subagent does, how it should go about it, and what its last message must hold.
It sees none of the conversation that led to it.
`;

interface Starter {
  /** Completes "say what it does, and …". */
  readonly use: string;
  body(name: string): string;
  /** Where it is written, if not where such items are installed. */
  readonly client?: ClientId;
}

type StarterKind = Exclude<ItemKind, 'plugin'>;
type Starting = Item & { readonly kind: StarterKind };

const STARTERS: Readonly<Record<StarterKind, Starter>> = {
  skill: { use: 'when to use it', body: (name) => `# ${name}\n\n${SKILL_BODY}` },
  // Clients get converted copies of an installed subagent, which edits would not reach. Here they read it live.
  subagent: { use: 'when to hand work to it', body: () => SUBAGENT_BODY, client: 'claude-code' },
};

/** Writes a valid starter in the scope. It is not locked: it is the user's own. */
export function scaffold(name: string, options: ScaffoldOptions = {}): Promise<ScaffoldResult> {
  const item = { kind: options.subagent ? 'subagent' : 'skill', name } as const;
  return change(options, { label: `new ${name}`, plan: (context) => planStarter(context, item, options) });
}

/** Writes a starter in an author's own folder, such as a repository's `skills/`, which gets no other file. */
export function scaffoldIn(
  folder: string,
  name: string,
  { subagent, description, dryRun }: Pick<ScaffoldOptions, 'subagent' | 'description' | 'dryRun'>,
): Item & { path: string } {
  checkInput(name, description);
  const item = { kind: subagent ? 'subagent' : 'skill', name } as const;
  const place = resolve(folder, name + KINDS[item.kind].extension);
  if (entryAt(place))
    throw new SkillkeepError('already-exists', `${place} is already there.`, 'Choose another name.');
  const path = subagent ? place : join(place, SKILL_FILE);
  if (!dryRun) {
    writeAtomically(path, starterText(item, description));
    if (!subagent) writeAtomically(join(place, CASES_FILE), starterCases(name));
  }
  return { ...item, path };
}

function planStarter(
  context: PlanContext,
  item: Starting,
  { description, force }: ScaffoldOptions,
): Planned<Omit<ScaffoldResult, keyof Outcome>> {
  const { installed } = context;
  const { layout } = installed;
  const { kind, name } = item;
  layout.requireKind(item);
  checkInput(name, description);
  const refuseIf = (isTaken: boolean, place: string): void => {
    if (!isTaken || force) return;
    const message = `There is a ${kind} named "${name}" already.`;
    throw new AlreadyInstalledError(name, place, message, `${forceHint(layout)}, or choose another name.`);
  };
  const isInstalled = !!(entryAt(installed.pathOf(item)) || installed.entry(item));
  refuseIf(isInstalled, installed.pathOf(item));
  const [installer, status, text] = [
    new Installer(context),
    readStatus(installed, item),
    starterText(item, description),
  ];
  const { client } = STARTERS[kind];
  if (client) {
    const path = join(layout.resolve(layout.clientFolder(kind, client) ?? ''), name + KINDS[kind].extension);
    refuseIf(!!entryAt(path), path);
    const displaced = [
      ...(isInstalled ? installer.uninstall(item, status, true) : []),
      ...(entryAt(path) ? [DISPLACES_USER_WORK] : []),
    ];
    return {
      result: { ...item, path },
      actions: [...displaced, { type: 'put', path, content: { bytes: text } }],
    };
  }
  const tree = [fileOf(SKILL_FILE, text), fileOf(CASES_FILE, starterCases(name))];
  return {
    result: { ...item, path: join(layout.itemPath(item, installed.isDisabled(item)), SKILL_FILE) },
    actions: [
      ...installer.install({ item, entry: undefined, status, tree, whenTaken: force ? 'replace' : 'refuse' }),
      ...dropPatch(installed, item),
      { type: 'record', item, record: undefined },
    ],
  };
}

function checkInput(name: string, description = ''): void {
  const fault = name === '' ? 'is empty' : nameFault(name);
  if (fault) {
    throw new SkillkeepError(
      'invalid-name',
      `The name "${name}" ${fault}.`,
      `Try "${slugOf(name) || 'my-skill'}".`,
    );
  }
  if ([...description].length <= MOST_DESCRIPTION_CHARACTERS) return;
  const message = `A description may have ${MOST_DESCRIPTION_CHARACTERS} characters at most.`;
  throw new SkillkeepError('description-too-long', message, 'Move the detail into the body.');
}

function starterText({ kind, name }: Starting, given: string | undefined): string {
  const { use, body } = STARTERS[kind];
  const description = given?.trim() || `TODO: say what ${name} does, and ${use}.`;
  return ['---', nameLine(name), `description: ${quoteYaml(description)}`, '---', '', body(name)].join('\n');
}
