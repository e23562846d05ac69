import { loadCatalog } from '../../catalog/catalog.js';
import { hookClientNamed } from '../../clients/detect.js';
import { HOOK_CLIENTS } from '../../clients/profiles.js';
import { isRecord } from '../../core/records.js';
import { readDenials } from '../../enforce/denial-log.js';
import type { DescribedCall } from '../../enforce/explain.js';
import { explainHook, findOtherCopies, toToolCall } from '../../enforce/explain.js';
import { findUnknownTools } from '../../enforce/unknown-tools.js';
import { findRestrictWarnings } from '../../enforce/unmatched-restrict.js';
import { parseJson } from '../../format/json.js';
import { readRules } from '../../format/rules.js';
import type { Decision, Ruling, Verdict } from '../../policy/types.js';
import type { EffectiveSettings } from '../../project/effective-settings.js';
import { readEffectiveSettings } from '../../project/effective-settings.js';
import type { Places } from '../../project/places.js';
import { findPlaces } from '../../project/places.js';
import { createPolicy } from '../../project/policy.js';
import { createDrySession } from '../../session/create-session.js';
import { userTrusts } from '../../trust/grant.js';
import { type DefineCommand, failIf, usageError, withExamples } from '../command.js';
import { print, printJson, shortPath, tell, tellDiagnostics } from '../output.js';
import { cutTo, table } from '../table.js';
import { oneLine, paint, printable, type Style } from '../terminal.js';

interface Options {
  readonly tool?: string;
  readonly input?: string;
  readonly allow?: string[];
  readonly ask?: string[];
  readonly deny?: string[];
  readonly skill?: string[];
  readonly agent?: string;
  readonly strict?: boolean;
  readonly log?: boolean;
  readonly json?: boolean;
}

const STYLES: Readonly<Record<Verdict, Style>> = { allow: 'green', ask: 'yellow', deny: 'red' };
const WITHOUT_RULE: Readonly<Partial<Record<Ruling['basis'], string>>> = {
  uncovered: 'no rule covers it',
  'no-objection': 'nothing restricts it',
};

const NOT_FOUND = 'its file was not found, so its own rules did not hold';
const LOG_ROWS = 20;

const collect = (value: string, earlier: string[] = []): string[] => [...earlier, value];

export const define: DefineCommand = (command) => {
  withExamples(
    command,
    "explain 'git status && rm -r build' --allow 'Bash(git:*)'",
    "explain 'Write(src/main.ts)' --skill code-review",
    `explain --tool mcp__notes__add --input '{"text": "hi"}'`,
    "explain 'rm -r build' --skill deploy --agent claude-code",
    'explain --log',
  )
    .argument('[call...]', 'a shell line, or a call such as Read(.env); it is never run')
    .option('--tool <name>', 'the tool that is called (default: Bash)')
    .option('--input <json>', "the tool's arguments, as a JSON object")
    .option('--allow <rule>', 'add an allow rule (repeatable)', collect)
    .option('--ask <rule>', 'add an ask rule (repeatable)', collect)
    .option('--deny <rule>', 'add a deny rule (repeatable)', collect)
    .option('-s, --skill <name>', 'judge with this skill loaded (repeatable)', collect)
    .option('-a, --agent <client>', `ask this client's hook: ${HOOK_CLIENTS.join(', ')}`)
    .option('--strict', 'with --agent: judge as "enforce --strict" does')
    .option('--log', 'show the calls that client hooks objected to')
    .option('--json', 'print JSON')
    .action((words: string[], options: Options) => (options.log ? showLog : explain)(words, options));
};

async function explain(words: string[], options: Options): Promise<void> {
  const call = parseCall(words.join(' '), options);
  const { agent, strict, skill: skills = [] } = options;
  if (strict && agent === undefined)
    throw usageError("--strict is a mode of a client's hook.", 'Add --agent.');
  const places = findPlaces();
  const added = {
    allow: readRules(options.allow),
    ask: readRules(options.ask),
    deny: readRules(options.deny),
  };
  const readSettings = (): EffectiveSettings => withRules(readEffectiveSettings(places), added);
  const { notes, ...decision } =
    agent === undefined
      ? await explainSession(call, skills, places, readSettings())
      : await explainHook({ client: hookClientNamed(agent), call, skills, strict, places, readSettings });
  failIf(decision.verdict !== 'allow');
  const unused = agent !== undefined && added.allow.length > 0 ? ['A hook ignores allow rules.'] : [];
  tell([...notes, ...unused].map((note) => `${paint('dim', 'info:', 'stderr')} ${printable(note)}`));
  tellDiagnostics([...(await findRestrictWarnings(places)), ...findUnknownTools(places)]);
  if (options.json) printJson({ ...decision, notes });
  else print(describe(decision));
}

/** The settings as they would be if the user's own file also held these rules. */
function withRules(settings: EffectiveSettings, added: Record<Verdict, string[]>): EffectiveSettings {
  const { policy, hasRestrictingRules } = settings;
  // Lists of their own, so that an exception in them lifts no rule of the settings.
  const inherited = [...policy.inherited, { cwd: policy.cwd, ask: added.ask, deny: added.deny }];
  return {
    ...settings,
    policy: { ...policy, allow: [...policy.allow, ...added.allow], inherited },
    hasRestrictingRules: hasRestrictingRules || added.ask.length + added.deny.length > 0,
  };
}

/** Asks a session that has the settings' policy and the skills loaded. */
async function explainSession(
  call: DescribedCall,
  skills: readonly string[],
  places: Places,
  { policy, ignoredRules }: EffectiveSettings,
): Promise<Decision & { notes: readonly string[] }> {
  const catalog = await loadCatalog();
  const session = createDrySession({
    catalog,
    // Ask and deny rules only name what to stop. It takes an allow list to make every other call a question.
    policy: createPolicy({ ...policy, uncovered: policy.allow.length > 0 ? 'ask' : 'allow' }),
    trust: (skill) => userTrusts(skill),
  });
  const notes =
    ignoredRules.length > 0 ? ["The project's allow rules do not count; only your own settings grant."] : [];
  for (const name of skills) {
    const { path, userInvocable } = await catalog.load(name);
    await session.load(name, { by: userInvocable ? 'user' : 'host' });
    for (const [copy, clients] of path ? await findOtherCopies(name, path, places) : []) {
      const hint = `For that verdict, add "-a ${clients[0]}".`;
      notes.push(`${clients.join(' and ')} can load another copy of "${name}": ${shortPath(copy)}. ${hint}`);
    }
  }
  return { ...(await session.decide({ ...toToolCall(call), cwd: places.cwd })), notes };
}

function showLog(words: string[], { log: _, json, ...others }: Options): void {
  if (words.length + Object.keys(others).length > 0) {
    throw usageError('--log explains no call.', 'Use it alone, or with --json.');
  }
  const denials = readDenials(findPlaces().stateDir);
  const rows = denials
    .slice(-LOG_ROWS)
    .flatMap(({ at, client, project, outcome, watched, tool, targets, rule, owner }) => [
      `${oneLine(`${at.slice(0, 19)}Z ${client}`)} in ${shortPath(project)}`,
      ...table(
        [
          [
            {
              text: watched ? `would be ${outcome}` : outcome,
              style: outcome === 'denied' ? 'red' : 'yellow',
            },
            [tool, ...targets].join(' '),
          ],
        ],
        { indent: '  ' },
      ),
      ...table(
        [
          [
            {
              text: outcome === 'unresolved' ? NOT_FOUND : cause({ basis: 'restriction', rule, owner }),
              style: 'dim',
            },
          ],
        ],
        { indent: '  ' },
      ),
    ]);
  if (json) printJson({ denials });
  else if (rows.length === 0) tell('No hook has objected to a call.');
  else print(rows);
  if (!json && denials.length > LOG_ROWS) tell(`These are the newest ${LOG_ROWS}; --json gives all.`);
}

function parseCall(text: string, { tool, input }: Options): DescribedCall {
  if (input !== undefined) {
    const hint = `Give an object, such as '{"command": "ls"}', or the call as an argument, not both.`;
    const parsed = parseJson(input, '--input', 'usage', hint);
    if (text || !isRecord(parsed)) {
      throw usageError('--input must be the only description of the call.', hint);
    }
    return { tool: tool ?? 'Bash', input: parsed };
  }
  if (!text && !tool) {
    throw usageError('There is no call to explain.', "Give one: skillkeep explain 'git status'");
  }
  const [, named = tool ?? 'Bash', value = text] = (!tool && /^([\w-]+)\(([^)].*)\)$/s.exec(text)) || [];
  return { tool: named, value: value || undefined };
}

function describe({ verdict, reason, commands = [], silent }: Decision & { silent?: boolean }): string[] {
  const rows = commands.map((ruling) => [
    { text: ruling.verdict, style: STYLES[ruling.verdict] },
    cutTo(36, oneLine(ruling.command)),
    { text: cause(ruling), style: 'dim' as const },
  ]);
  const summary =
    verdict === 'allow' && rows.length > 1 && !silent ? 'Every command is allowed.' : printable(reason);
  return [
    ...(rows.length > 1 ? [...table(rows), ''] : []),
    `${paint(STYLES[verdict], silent ? 'no objection:' : `${verdict}:`)} ${summary}`,
  ];
}

function cause({ basis, rule, owner }: Pick<Ruling, 'basis' | 'rule' | 'owner'>): string {
  const what = rule ?? WITHOUT_RULE[basis] ?? 'skills and settings are protected';
  return `${basis === 'unknown' ? 'unknown: ' : ''}${what}${owner ? ` (${owner})` : ''}`;
}
