import { formWithout } from './acceptable-form.js';
import { type Action, type FileUse, isUnclear } from './action.js';
import type { Location } from './file-locator.js';
import type { Guard } from './guard.js';
import type { PathPattern } from './path-pattern.js';
import { insideAny } from './protection.js';
import type { CompiledRestriction } from './restriction.js';
import {
  type CompiledRule,
  findCoveringRule,
  findFileOutside,
  findMatchingRule,
  type JudgedAction,
  type RuleMatch,
  reaches,
} from './rule-list.js';
import type { Tool } from './tools.js';
import type { Basis, Decision, Ruling } from './types.js';

/** Everything that holds for one call. */
export interface RulesInForce {
  readonly allow: readonly CompiledRule[];
  readonly ask: readonly CompiledRule[];
  readonly deny: readonly CompiledRule[];
  readonly uncovered: 'ask' | 'allow';
  readonly unseen: 'ask' | 'leave';
  readonly active: readonly CompiledRestriction[];
  /** The folders of the active skills. */
  readonly dirs: readonly Location[];
  readonly isProtected: PathPattern;
  readonly guard?: Guard;
}

const WEIGHTS = { allow: 0, ask: 10, deny: 20 };
const ASK_ORDER: readonly Basis[] = ['uncovered', 'undeclared', 'unknown', 'rule'];
const ALLOW_ORDER: readonly Basis[] = ['no-objection', 'rule', 'grant'];
const STOP = 'Do not try it another way; if it is needed, tell the user.';
const PROTECTED = 'skills, subagents, settings or hooks';

function weightOf({ verdict, basis }: Ruling): number {
  return (
    WEIGHTS[verdict] + (verdict === 'deny' ? 0 : (verdict === 'ask' ? ASK_ORDER : ALLOW_ORDER).indexOf(basis))
  );
}

/** The ruling that decides; of equals, the first. */
export function stricter<Found extends Ruling>(first: Found | undefined, second: Found): Found {
  return first && weightOf(first) >= weightOf(second) ? first : second;
}

function either(first: Ruling | undefined, second: Ruling | undefined): Ruling | undefined {
  return second ? stricter(first, second) : first;
}

function quoted({ text, origin }: Action): string {
  return `\`${text.length > 200 ? `${text.slice(0, 200)}…` : text}\`${origin ? ` in ${origin}` : ''}`;
}

function listed(rules: readonly CompiledRule[]): string {
  return [...new Set(rules.map(({ text }) => text))].join(', ');
}

/** A shell that is the only way to read counts as `Read` while it only reads. */
export function readsThroughShell(tool: Tool, rules: readonly CompiledRule[]): boolean {
  return (
    tool.reads === true && rules.some((rule) => rule.access === 'read' || /^(grep|glob)$/i.test(rule.text))
  );
}

export function judge(inForce: RulesInForce, subject: JudgedAction): Ruling {
  const { tool, action, locator } = subject;
  const { dirs } = inForce;
  const isOwn = (file: FileUse): boolean => file.access === 'read' && locator.isWithin(file, dirs);
  const files = dirs.length > 0 ? action.files.filter((file) => !isOwn(file)) : action.files;
  const readsOwn = files.length < action.files.length;
  const isExempt =
    tool.kind === 'skill' ||
    (readsOwn && files.length === 0 && !action.changes && (tool.kind !== 'shell' || tool.reads === true));
  const others = readsOwn ? { ...subject, action: { ...action, files } } : subject;

  let objection = byHostRules(inForce, subject);
  for (const restriction of inForce.active) {
    if (restriction.narrows && !(isExempt && restriction.isSkill)) {
      objection = either(objection, byRestriction(restriction, others));
    }
  }
  objection = either(objection, byProtection(inForce, subject));
  objection = either(objection, inForce.guard?.(subject));
  const declaration = findDeclaration(inForce.active, subject);
  if (!declaration && action.changes) objection = either(objection, undeclared(inForce.active, action));
  return objection ?? withoutObjection(inForce, subject, isExempt, declaration);
}

/** Judges a shell line command by command, and as a whole if a rule spans commands. */
export function judgeLine(inForce: RulesInForce, line: JudgedAction, actions: readonly Action[]): Decision {
  const { tool, locator, input } = line;
  const commands = actions.map((action) =>
    Object.assign(judge(inForce, { tool, action, locator, input, line: line.action.text }), {
      command: action.text,
    }),
  );
  const strictest = commands.reduce(stricter);
  const spans = (rules: readonly CompiledRule[]): boolean => rules.some((rule) => rule.command?.spans);
  const isSpanned =
    spans(inForce.deny) || spans(inForce.ask) || inForce.active.some(({ denied }) => spans(denied));
  const whole: Ruling = isSpanned ? judge(inForce, line) : strictest;
  const objects = whole.verdict !== 'allow' && whole.basis !== 'uncovered';
  const { verdict, basis, reason, rule, owner } = objects ? stricter(strictest, whole) : strictest;
  return { verdict, basis, reason, rule, owner, commands };
}

/**
 * Judges a line again by its trace. A deny or ask rule that the trace meets always counts. With `unseen: 'leave'`,
 * the trace also takes the place of the host's rules' doubts about the line as written.
 */
export function judgeTrace(
  inForce: RulesInForce,
  line: JudgedAction,
  actions: readonly Action[],
  traced: readonly Action[],
  asWritten: Decision,
): Decision {
  let decision = asWritten;
  if (inForce.unseen === 'leave' && asWritten.basis === 'unknown') {
    // A call that cannot be known is left to the client, and never allowed for it.
    const withoutGrants = inForce.active.map((each) => ({ ...each, trusted: false }));
    const spanning = (rules: readonly CompiledRule[]): CompiledRule[] =>
      rules.filter((rule) => rule.command?.spans);
    const rest = {
      ...inForce,
      allow: [],
      ask: [],
      deny: [],
      uncovered: 'ask' as const,
      active: withoutGrants,
    };
    decision = judgeLine(rest, line, actions);
    const whole = byHostRules({ ...inForce, ask: spanning(inForce.ask), deny: spanning(inForce.deny) }, line);
    if (whole) decision = stricter<Decision>(decision, { ...whole, commands: decision.commands });
  }
  for (const action of traced) {
    const subject = { ...line, action };
    let objection = either(byHostRules(inForce, subject), inForce.guard?.(subject));
    for (const restriction of inForce.active) {
      const found = findMatchingRule(
        restriction.denied.filter(({ isBare }) => !isBare),
        subject,
      );
      objection = either(objection, found && deniedBy(restriction, action, found));
    }
    if (!objection || stricter<Ruling>(decision, objection) === decision) continue;
    decision = {
      ...objection,
      commands: [...(decision.commands ?? []), { ...objection, command: action.text }],
    };
  }
  return decision;
}

function byHostRules(inForce: RulesInForce, subject: JudgedAction): Ruling | undefined {
  const denial = byHost(inForce.deny, 'deny', subject);
  const form = denial?.basis === 'unknown' && formWithout(inForce.deny, subject);
  if (!form) return either(denial, byHost(inForce.ask, 'ask', subject));
  const reason = `${quoted(subject.action)} would reach what the rule ${denial.rule} denies. Leave that out, with: \`${form}\``;
  // The model can mend the call by itself, so in a client the user is not asked.
  return inForce.unseen === 'leave'
    ? { ...denial, verdict: 'deny', basis: 'rule', reason }
    : { ...denial, reason };
}

function mightApply(action: Action, what: string, doubt: string): Ruling {
  const reason = `${quoted(action)} may ${what}: ${doubt}. Spell it out or narrow it, or get the user's approval.`;
  return { verdict: 'ask', basis: 'unknown', reason };
}

function byHost(
  rules: readonly CompiledRule[],
  verdict: 'ask' | 'deny',
  subject: JudgedAction,
): Ruling | undefined {
  const found = findMatchingRule(rules, subject);
  if (!found) return undefined;
  const { rule, doubt } = found;
  if (doubt) return { ...mightApply(subject.action, `fall under the ${verdict} rule ${rule}`, doubt), rule };
  const effect =
    verdict === 'deny'
      ? `is denied by the rule ${rule}. ${STOP}`
      : `needs the user's approval, by the rule ${rule}.`;
  return { verdict, basis: 'rule', rule, reason: `${quoted(subject.action)} ${effect}` };
}

function deniedBy({ name, title }: CompiledRestriction, action: Action, { rule, doubt }: RuleMatch): Ruling {
  if (doubt) {
    return { ...mightApply(action, `fall under ${rule}, which ${title} denies`, doubt), rule, owner: name };
  }
  const reason = `${quoted(action)} is denied by ${title} (${rule}). ${STOP}`;
  return { verdict: 'deny', basis: 'restriction', rule, owner: name, reason };
}

function byRestriction(restriction: CompiledRestriction, subject: JudgedAction): Ruling | undefined {
  const { tool, action } = subject;
  const { only, name: owner, title } = restriction;
  const outside = (rules: readonly CompiledRule[], key = ''): Ruling => {
    const allowed = rules.length > 0 ? `only ${listed(rules)}` : 'no tools';
    const why = isUnclear(action) ? ` (${action.doubt?.why})` : '';
    const reason = `${quoted(action)} is denied${why}: ${title} allows ${allowed}. Keep to that, or tell the user.`;
    return { verdict: 'deny', basis: 'restriction', rule: key + (listed(rules) || '[]'), owner, reason };
  };
  if (only && (action.changes || !readsThroughShell(tool, only))) {
    if (!only.some((rule) => rule.names(tool)) || !findCoveringRule(only, subject))
      return outside(only, 'tools: ');
  }
  for (const rules of restriction.commandBounds) {
    const isBound = (action.words || isUnclear(action)) && rules[0]?.names(tool);
    if (isBound && !findCoveringRule(rules, subject)) return outside(rules);
  }
  for (const rules of restriction.pathBounds) {
    const mayLeave = isUnclear(action) && rules.some((rule) => rule.access || rule.names(tool));
    if (mayLeave || findFileOutside(rules, subject)) return outside(rules);
  }
  const found = findMatchingRule(restriction.denied, subject);
  return found && deniedBy(restriction, action, found);
}

function byProtection(inForce: RulesInForce, { action, locator }: JudgedAction): Ruling | undefined {
  if (!action.changes) return undefined;
  const guard =
    inForce.active.find(({ narrows }) => narrows) ??
    inForce.active.find(({ declared }) => declared.length > 0);
  if (!guard) return undefined;
  const writes = action.files.filter(({ access }) => access === 'write');
  const isInActiveSkill = insideAny(inForce.dirs);
  const isProtected: PathPattern = (file) => inForce.isProtected(file) || isInActiveSkill(file);
  const found =
    reaches(writes, isProtected, locator) || (action.doubt?.level === 'blind' && action.doubt.why);
  if (!found) return undefined;
  const { name: owner, title, narrows } = guard;
  if (found !== true) {
    return {
      ...mightApply(action, `change ${PROTECTED}`, found),
      owner,
      ...(!narrows && { basis: 'undeclared' }),
    };
  }
  const fault = `${quoted(action)} would change ${PROTECTED} while ${title} is active`;
  return narrows
    ? { verdict: 'deny', basis: 'restriction', owner, reason: `${fault}, so it is denied. ${STOP}` }
    : { verdict: 'ask', basis: 'undeclared', owner, reason: `${fault}, so it needs the user's approval.` };
}

interface Declaration {
  readonly by: CompiledRestriction;
  readonly rule: string;
}

/** The `allowed-tools` that cover the action; a trusted skill's if there is one. */
function findDeclaration(
  active: readonly CompiledRestriction[],
  subject: JudgedAction,
): Declaration | undefined {
  const { action, locator } = subject;
  let found: Declaration | undefined;
  for (const by of active) {
    const isOwnScript = (): boolean =>
      !!action.script && !!by.dir && !isUnclear(action) && locator.isWithin(action.script, [by.dir]);
    const rule =
      findCoveringRule(by.declared, subject)?.text ?? (isOwnScript() ? 'its own scripts' : undefined);
    if (rule === undefined) continue;
    if (by.trusted && by.declared.length > 0) return { by, rule };
    found ??= { by, rule };
  }
  return found;
}

function undeclared(active: readonly CompiledRestriction[], action: Action): Ruling | undefined {
  const declaring = active.filter(({ declared }) => declared.length > 0);
  if (!declaring[0]) return undefined;
  const rules = listed(declaring.flatMap(({ declared }) => declared));
  const titles = declaring.map(({ title }) => title).join(' and ');
  const reason = `${quoted(action)} is outside the allowed-tools of ${titles} (${rules}), so it needs the user's approval.`;
  return {
    verdict: 'ask',
    basis: 'undeclared',
    rule: `allowed-tools: ${rules}`,
    owner: declaring[0].name,
    reason,
  };
}

/** The ruling on an action that nothing objects to: allowed by a rule or a grant, or else uncovered. */
function withoutObjection(
  inForce: RulesInForce,
  subject: JudgedAction,
  isExempt: boolean,
  declaration: Declaration | undefined,
): Ruling {
  const { action } = subject;
  const shown = quoted(action);
  const rule = findCoveringRule(inForce.allow, subject)?.text;
  if (rule) {
    return { verdict: 'allow', basis: 'rule', rule, reason: `${shown} is allowed by the rule ${rule}.` };
  }
  if (declaration?.by.trusted && declaration.by.declared.length > 0) {
    const { by, rule } = declaration;
    const reason = `${shown} is declared by ${by.title} (${rule}), which the user trusts.`;
    return { verdict: 'allow', basis: 'grant', rule, owner: by.name, reason };
  }
  if (isExempt || inForce.uncovered === 'allow') {
    return { verdict: 'allow', basis: 'no-objection', reason: `Nothing restricts ${shown}.` };
  }
  const why = isUnclear(action) ? ` (${action.doubt?.why})` : '';
  return {
    verdict: 'ask',
    basis: 'uncovered',
    reason: `No rule covers ${shown}${why}, so it needs the user's approval.`,
  };
}
