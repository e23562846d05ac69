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

/** A model does without these when it has the command before the pipe. */
const FILTER = /^(?:head|tail|wc|sort|uniq|cut|tr|echo)$/;
/** A model reads and searches with its file tools instead. */
const VIEWER = /^(?:cat|ls|find|grep|rg|tree)$/;
/** A heading or a lead-in that gives a block to the user, or shows it as a sample. */
const FOR_OTHERS =
  /\b(?:examples?|samples?|templates?|outputs?|install\w*|set-?up|prerequisites?|users?|recommend\w*|suggest\w*|reference|don't|do not|never|bad|wrong)\b/i;

/** Finds commands that the body tells the model to run, and that the file's own restrictions would stop. */
export async function checkCommands(
  report: FileReport,
  bodyLine: number,
  restriction: Restriction,
): Promise<void> {
  // With a name of a tool wrong, the refusals follow from that, and it has its own finding.
  if (!limitsShell(restriction) || report.has('misspelt-tool') || report.has('unknown-tool')) return;
  const body = report.text.slice(report.offsetOf(bodyLine));
  let blocks: Block[] = findLoadCommands(restriction.kind === 'subagent' ? '' : body).map(
    ({ index, command }) => ({
      offset: report.spanAt(report.offsetOf(bodyLine) + index).line - bodyLine,
      text: command,
    }),
  );
  const atLoad = new Set(blocks);
  if (MAY_HOLD_SHELL.test(body)) {
    const isForModel = ({ offset }: Block): boolean => {
      const start = report.offsetOf(bodyLine + offset - 1);
      const leadIn =
        report.text
          .slice(Math.max(0, start - 200), start)
          .trimEnd()
          .split('\n')
          .at(-1) ?? '';
      return (
        !report.passageAt(start).headings.some((each) => FOR_OTHERS.test(each)) && !FOR_OTHERS.test(leadIn)
      );
    };
    blocks = blocks.concat((await import('./markdown.js')).codeIn(body, SHELLS).filter(isForModel));
  }
  if (blocks.length === 0) return;
  const policy = createPolicy({ uncovered: 'allow' });
  const hasShell = !policy.hides('Bash', [restriction]);
  const reported = new Set<string>();
  for (const block of blocks) {
    const { offset, text } = block;
    const command = text
      .replace(/^\$ /gm, '')
      .replace(PLACEHOLDER, 'x')
      .replace(/\$\{?CLAUDE_SKILL_DIR\}?|\{baseDir\}/g, () => restriction.dir ?? '.');
    const { commands = [] } = await policy.decide({ tool: 'Bash', input: { command } }, [restriction]);
    for (const { command: refused, basis, verdict } of commands) {
      const [program = ''] = refused.split(/\s/, 1);
      if ((basis !== 'restriction' && basis !== 'undeclared') || reported.has(program)) continue;
      // Flags, a redirection, a label, a slash command and a file's name are no programs.
      if (/^[->]|:$|^\/[\w:-]+$|\.(?:md|json|ya?ml)$/.test(program)) continue;
      if (hasShell && FILTER.test(program)) continue;
      if (!hasShell && !atLoad.has(block) && (VIEWER.test(program) || FILTER.test(program))) continue;
      if (report.isFullOf('refused-command') || report.isFullOf('refused-command', 'info')) return;
      reported.add(program);
      const whole = report.spanOf(refused, bodyLine + offset);
      const [start = ''] = refused.slice(0, 59).split('\n', 1);
      const shown = start === refused ? refused : `${start}…`;
      report.add('refused-command', {
        at: text.includes(refused) ? whole : report.spanOf(program, bodyLine + offset),
        message:
          verdict === 'deny'
            ? `This file's own restrictions deny "${shown}".`
            : `"${shown}" is outside "allowed-tools", so it needs consent each time.`,
        hint: 'Add a rule that covers the command, or take it out of the instructions.',
        // Asking the user is often what the author wants, but nobody can be asked while a skill loads.
        // With a variable in it, only the client can tell which rule covers a command.
        severity: verdict === 'deny' || (atLoad.has(block) && !refused.includes('$')) ? undefined : 'info',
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
  // A block that holds nothing else is there to frame the command's output.
  const examples = blocks.filter(({ text }) => text.replace(/!`[^`]+`/g, '').trim() !== '');
  const lines = new Set(
    examples.flatMap(({ offset, text }) =>
      Array.from({ length: countLines(text.trimEnd()) }, (_, at) => offset + at),
    ),
  );
  for (const { index, command } of commands) {
    const at = report.spanAt(report.offsetOf(bodyLine) + index);
    if (!lines.has(at.line - bodyLine)) continue;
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
