import { countLines } from '../../format/fences.js';
import type { Document } from '../../format/frontmatter.js';
import { findLoadCommands } from '../../format/load-commands.js';
import type { Restriction } from '../../policy/types.js';
import { createPolicy } from '../../project/policy.js';
import type { FileReport } from './file-report.js';
import type { Block } from './markdown.js';
import { hasTrait } from './targets.js';

const SHELLS = /^(bash|sh|zsh|shell)\b/;
const MAY_HOLD_SHELL = /(```|~~~) *(bash|sh|zsh)/;
/** `<file>` in an instruction stands for a word; a shell would take it for two redirections. */
const PLACEHOLDER = /(?<!<)<\p{L}[^<>\n]*(?<!\s)>/gu;

/** Finds commands that the body tells the model to run, and that the file's own restrictions would stop. */
export async function checkCommands(
  report: FileReport,
  bodyLine: number,
  restriction: Restriction,
): Promise<void> {
  if (!limitsShell(restriction)) return;
  const body = report.text.slice(report.offsetOf(bodyLine));
  let blocks: Block[] = findLoadCommands(body).map(({ index, command }) => ({
    offset: report.spanAt(report.offsetOf(bodyLine) + index).line - bodyLine,
    text: command,
  }));
  if (MAY_HOLD_SHELL.test(body)) blocks = blocks.concat((await import('./markdown.js')).codeIn(body, SHELLS));
  if (blocks.length === 0) return;
  const policy = createPolicy({ uncovered: 'allow' });
  const hasShell = !policy.hides('Bash', [restriction]);
  const reported = new Set<string>();
  for (const { offset, text } of blocks) {
    const command = text
      .replace(/^\$ /gm, '')
      .replace(PLACEHOLDER, 'x')
      .replace(/\$\{?CLAUDE_SKILL_DIR\}?|\{baseDir\}/g, () => restriction.dir ?? '.');
    const { commands = [] } = await policy.decide({ tool: 'Bash', input: { command } }, [restriction]);
    for (const { command: refused, basis, verdict } of commands) {
      const [program = ''] = refused.split(/\s/, 1);
      if ((basis !== 'restriction' && basis !== 'undeclared') || reported.has(program)) continue;
      // A block that shows only flags is no command.
      if (program.startsWith('-')) continue;
      if (report.isFullOf('refused-command')) return;
      reported.add(program);
      const whole = report.spanOf(refused, bodyLine + offset);
      const shown = refused.length > 60 ? `${refused.slice(0, 59)}…` : refused;
      report.add('refused-command', {
        at: text.includes(refused) ? whole : report.spanOf(program, bodyLine + offset),
        message:
          verdict === 'deny'
            ? `This file's own restrictions deny "${shown}".`
            : `"${shown}" is outside "allowed-tools", so it needs consent each time.`,
        hint: 'Add a rule that covers the command, or take it out of the instructions.',
      });
      // Without a shell, every other command would say the same.
      if (!hasShell) return;
    }
  }
}

/** Claude Code looks for load-time commands in all of the text, so an example in a code block runs too. */
export async function checkFencedCommands(report: FileReport, { body, bodyLine }: Document): Promise<void> {
  const commands = hasTrait(report.target, 'runsLoadCommands') ? findLoadCommands(body) : [];
  if (commands.length === 0 || !/```|~~~/.test(body)) return;
  const blocks = (await import('./markdown.js')).codeIn(body, /^(?!!)/);
  for (const { index, command } of commands) {
    const at = report.spanAt(report.offsetOf(bodyLine) + index);
    const line = at.line - bodyLine;
    if (!blocks.some(({ offset, text }) => line >= offset && line < offset + countLines(text.trimEnd())))
      continue;
    report.add('fenced-load-command', {
      at,
      message: `Claude Code runs "${command.slice(0, 60)}" as the skill loads, although it stands in a code block.`,
      hint: 'If it is only an example, move it to a file of its own. Otherwise, take it out of the block.',
    });
  }
}

function limitsShell({ tools, allowedTools, disallowedTools, permissions }: Restriction): boolean {
  const leavesOut = (rules: readonly string[] | null | undefined): boolean =>
    !!rules?.length && !rules.some((rule) => /^(bash(\(\*\))?|\*)$/i.test(rule));
  return leavesOut(tools) || leavesOut(allowedTools) || !!disallowedTools?.length || !!permissions;
}
