import { ANY, checkOptions, TEXT } from '../core/options.js';
import { readPermissions } from '../format/permissions.js';
import { parseRule, readRules } from '../format/rules.js';
import { compileStars } from './globs.js';
import type { Restriction } from './types.js';

type PermissionLists = Readonly<Record<string, readonly string[]>>;

export interface SkillStateOptions {
  readonly filePath: string;
  /** Only these tools. Null, absent or empty restricts nothing. */
  readonly tools?: readonly string[] | null;
  /** By tool, such as `{ Bash: { deny_commands: ['rm'] } }`. */
  readonly permissions?: Readonly<Record<string, PermissionLists>>;
}

/** What a loaded skill restricts, deeply immutable. Pass it to `policy.decide` to enforce it. */
export class SkillState implements Restriction {
  readonly filePath: string;
  readonly tools: readonly string[] | null;
  readonly permissions: Readonly<Record<string, PermissionLists>>;

  /** Throws on a rule or a key that cannot be read, which would otherwise restrict nothing. */
  constructor(options: SkillStateOptions) {
    checkOptions('SkillState', options, { filePath: TEXT, tools: ANY, permissions: ANY });
    const { filePath, tools, permissions } = options;
    readPermissions(permissions ?? {});
    this.filePath = filePath;
    this.tools = tools ? Object.freeze(readRules(tools)) : null;
    this.permissions = deepFreeze(structuredClone(permissions ?? {}));
    Object.freeze(this);
  }

  /** What verdicts call the skill. */
  get name(): string {
    return this.filePath;
  }

  restrictsTools(): boolean {
    return this.tools !== null && this.tools.length > 0;
  }

  /** Whether `tools` lists it, alone, with a pattern or by a wildcard. Case counts. */
  allowsTool(name: string): boolean {
    return !this.tools?.length || this.tools.some((rule) => compileStars(parseRule(rule).tool)(name));
  }

  /** The tool's entry, spelt as it was given. */
  permissionsFor(name: string): PermissionLists | null {
    return (Object.hasOwn(this.permissions, name) && this.permissions[name]) || null;
  }
}

function deepFreeze<Value>(value: Value): Value {
  if (typeof value === 'object' && value !== null) Object.values(value).forEach(deepFreeze);
  return Object.freeze(value);
}
