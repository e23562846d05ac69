import { type Diagnostic, hasErrors } from '../core/diagnostic.js';
import { cutAtFences, withPlainLineEnds } from '../format/fences.js';
import { readDocument } from '../format/frontmatter.js';
import type { SkillLimits, SkillRestrictions } from '../format/skill.js';
import { readRestrictions } from './parse-skill.js';

/** A prompt that the user sends as `/name`. The model is not told of it. */
export interface SlashCommand extends SkillRestrictions {
  readonly name: string;
  readonly description: string;
  readonly body: string;
  readonly argumentHint?: string;
  /** Names for `$0`, `$1` and so on. */
  readonly arguments?: readonly string[];
  /** False with `user-invocable: false`. */
  readonly userInvocable: boolean;
  readonly path?: string;
  /** Whether Claude Code would tell the model of it. A catalog does so for a plugin's commands. */
  readonly modelInvocable?: boolean;
  readonly frontmatter?: Readonly<Record<string, unknown>>;
  /** The folder of the plugin that it is a command of. */
  readonly pluginRoot?: string;
  /** What the setting `restrict` adds to its own restrictions. */
  readonly restrict?: readonly SkillLimits[];
}

/** Reads a command file, in which frontmatter is optional. No command means an error among `diagnostics`. */
export function parseCommand(
  text: string,
  { name, path }: { name: string; path: string },
  diagnostics: Diagnostic[],
): SlashCommand | undefined {
  const isBare = cutAtFences(text) === 'no-opening' && !text.includes('\0');
  const findings: Diagnostic[] = [];
  const document = readDocument(isBare ? `---\n---\n${withPlainLineEnds(text)}` : text, path, findings);
  const body = document?.body.trim() ?? '';
  const command = document && {
    name,
    path,
    body,
    description: document.fields.text('description') ?? /^[#\s]*(.{0,100})/u.exec(body)?.[1]?.trim() ?? '',
    argumentHint: document.fields.text('argument-hint'),
    arguments: document.fields.text('arguments')?.match(/\w[\w-]*/g) ?? undefined,
    userInvocable: document.fields.flag('user-invocable', true) !== false,
    modelInvocable:
      !!document.fields.text('description') &&
      document.fields.flag('disable-model-invocation', true) !== true,
    frontmatter: document.fields.values,
    ...readRestrictions(document.fields),
  };
  if (document && !body) {
    const hint = 'Write the prompt in it, or remove the file.';
    findings.push({
      code: 'empty-command',
      severity: 'error',
      message: 'The command has no text.',
      path,
      hint,
    });
  }
  diagnostics.push(...findings);
  return hasErrors(findings) ? undefined : command;
}
