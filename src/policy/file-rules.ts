import type { Access } from './action.js';
import type { RulesInForce } from './judge.js';
import { insideAny } from './protection.js';
import type { CompiledRule } from './rule-list.js';
import type { Tool } from './tools.js';
import type { FileRules } from './types.js';

/** Nobody can be asked while a tool runs, so an ask rule with a path bars it, unless that rule is among `approved`. */
export function fileRulesOf(
  inForce: Pick<RulesInForce, 'ask' | 'deny' | 'active' | 'dirs' | 'isProtected'>,
  tool: Tool,
  approved: readonly string[],
): FileRules {
  const { deny, ask, active, dirs } = inForce;
  const isOwn = insideAny(dirs);
  const isAbout = (access: Access, rule: CompiledRule): boolean =>
    rule.path
      ? rule.access === access || rule.names(tool)
      : !!rule.isBare && rule.access === access && tool.kind === 'shell';
  const listsFor = (
    access: Access,
  ): Record<'host' | 'skills', CompiledRule[]> & { bounds: CompiledRule[][] } => {
    const kept = (rules: readonly CompiledRule[]): CompiledRule[] =>
      rules.filter((rule) => isAbout(access, rule));
    // A tool that reads or writes one file has been asked about that very file.
    const unasked = ask.filter(({ path, text }) => path && tool.kind !== access && !approved.includes(text));
    return {
      host: kept([...deny, ...unasked]),
      skills: kept(active.flatMap(({ denied }) => denied)),
      bounds: active.flatMap(({ pathBounds }) => pathBounds.map(kept)).filter((rules) => rules.length > 0),
    };
  };
  const lists = { read: listsFor('read'), write: listsFor('write') };
  return {
    narrows: Object.values(lists).some((each) => Object.values(each).some((rules) => rules.length > 0)),
    allows(access, file): boolean {
      const { host, skills, bounds } = lists[access];
      const matches = (rule: CompiledRule): boolean => rule.path?.(file) ?? true;
      if (host.some(matches)) return false;
      if (!skills.some(matches) && bounds.every((rules) => rules.some(matches))) return true;
      return access === 'read' && isOwn({ path: file.real, real: file.real });
    },
    isProtected: (file) => inForce.isProtected(file) || isOwn(file),
  };
}
