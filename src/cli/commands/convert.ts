import { statSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { findSubjects } from '../../authoring/validate/find.js';
import { clientNamed } from '../../clients/names.js';
import { type Diagnostic, diagnosticFromError } from '../../core/diagnostic.js';
import { asErrorCode } from '../../core/error-codes.js';
import { SkillkeepError } from '../../core/errors.js';
import { didYouMean } from '../../core/suggest.js';
import { ifExists, readDefinitionFile, readTextIfExists, writeAtomically } from '../../disk/files.js';
import {
  CONVERT_TARGETS,
  type Conversion,
  type ConvertTarget,
  convertSubagent,
  refuseLoss,
} from '../../subagents/convert.js';
import { isCopilotAgentFile } from '../../subagents/copilot-tools.js';
import { parseSubagent } from '../../subagents/parse-subagent.js';
import { type DefineCommand, failIf, usageError, withExamples } from '../command.js';
import { printJson, shortPath, tell, tellDiagnostics } from '../output.js';
import { isTerminal, paint, printable, write } from '../terminal.js';

interface Options {
  readonly to: string;
  readonly out?: string;
  readonly name?: string;
  readonly model?: string;
  readonly acceptLoss?: boolean;
  readonly force?: boolean;
  readonly json?: boolean;
}

export const define: DefineCommand = (command) => {
  withExamples(
    command,
    'convert reviewer.md --to gemini-cli',
    'convert .github/agents --to claude-code --out .claude/agents',
    'convert reviewer.md --to codex --accept-loss',
  )
    .argument('<path>', 'a subagent of Claude Code, Copilot or SwarmSDK, or a folder of them')
    .requiredOption('--to <client>', CONVERT_TARGETS.join(', '))
    .option('--out <dir>', 'write the file there, instead of printing it')
    .option('--name <name>', 'give it this name')
    .option('--model <model>', 'give it this model, as the client names it')
    .option('--accept-loss', 'convert even if a restriction is lost')
    .option('--force', 'replace a file that is already there')
    .option('--json', 'print JSON')
    .action(convert);
};

interface Converted extends Conversion {
  /** Where it was written, with `--out`. */
  readonly path?: string;
  readonly diagnostics: readonly Diagnostic[];
}

function convert(given: string, options: Options): void {
  const target = targetNamed(options.to);
  if (ifExists(() => statSync(given))?.isDirectory()) convertFolder(given, target, options);
  else convertOne(given, target, options);
}

function convertOne(file: string, target: ConvertTarget, options: Options): void {
  const converted = convertFile(file, target, options);
  if (converted.path !== undefined) save(converted.path, converted.text, options);
  if (options.json) return void printJson(converted);
  report(converted);
}

/** One file that cannot be converted does not hold up the others. */
function convertFolder(folder: string, target: ConvertTarget, options: Options): void {
  const files = findSubjects(resolve(folder), ['subagent']).map(({ path }) => shortPath(path));
  if (files.length === 0) {
    const hint =
      'Name a subagent\'s file, or a folder of them. Skills need no converting: install them with "skillkeep add".';
    throw new SkillkeepError('not-found', `There is no subagent in ${folder}.`, hint);
  }
  if (options.out === undefined || options.name !== undefined)
    throw usageError(
      'A folder needs --out, and takes no --name.',
      'Give the folder to write to, such as --out .claude/agents.',
    );
  const [results, diagnostics]: [Converted[], Diagnostic[]] = [[], []];
  for (const file of files) {
    try {
      const converted = convertFile(file, target, options);
      const { path = '', text } = converted;
      if (results.some((other) => other.path === path))
        throw new SkillkeepError(
          'duplicate-name',
          `Another file is written to ${path}.`,
          'Convert this one by itself, with --name.',
        );
      save(path, text, options);
      results.push(converted);
      if (!options.json) report(converted);
    } catch (error) {
      diagnostics.push(diagnosticFromError(error, file));
    }
  }
  failIf(diagnostics.length > 0);
  if (options.json) printJson({ results, diagnostics });
  else tellDiagnostics(diagnostics);
}

function convertFile(file: string, target: ConvertTarget, options: Options): Converted {
  const source = ifExists(() => readDefinitionFile(file));
  if (source === undefined) {
    throw new SkillkeepError('not-found', `There is no file ${file}.`, 'Check the path.');
  }
  const parsed = parseSubagent(source, {
    path: file,
    name: options.name,
    copilot: isCopilotAgentFile(resolve(file)),
  });
  const fault = parsed.diagnostics.find(({ severity }) => severity === 'error');
  if (!parsed.subagent) {
    const message = `${file}:${fault?.line}: ${fault?.message}`;
    throw new SkillkeepError(
      asErrorCode(fault?.code) ?? 'invalid-subagent',
      message,
      fault?.hint ?? 'Fix the file.',
    );
  }
  const { subagent } = parsed;
  const conversion = convertSubagent(subagent, target, options);
  if (!options.acceptLoss) refuseLoss(subagent, conversion);
  // What becomes of a field or of the name is for the conversion to say.
  const isMoot = (code: string): boolean => code === 'unsupported-field' || code === 'invalid-name';
  return {
    ...conversion,
    path: options.out === undefined ? undefined : join(options.out, conversion.fileName),
    diagnostics: parsed.diagnostics.filter(({ code }) => !isMoot(code)),
  };
}

function report({ path, text, changes, lost, diagnostics }: Converted): void {
  tellDiagnostics(diagnostics);
  tell([
    ...changes.map(({ kind, message }) => `${paint('yellow', `${kind}:`, 'stderr')} ${printable(message)}`),
    ...lost.map((restriction) => `${paint('red', 'lost:', 'stderr')} ${printable(restriction)}`),
  ]);
  if (path === undefined) write('stdout', isTerminal('stdout') ? printable(text) : text);
  else tell(`Wrote ${shortPath(path)}`);
}

function targetNamed(typed: string): ConvertTarget {
  const name = /^swarm[ _-]?(sdk)?$/i.test(typed) ? 'swarm-sdk' : clientNamed(typed);
  const target = CONVERT_TARGETS.find((known) => known === name);
  if (target) return target;
  const hint = `${didYouMean(typed, CONVERT_TARGETS)}Choose from ${CONVERT_TARGETS.join(', ')}.`;
  throw usageError(`Subagents cannot be written for "${typed}".`, hint);
}

function save(path: string, text: string, { force }: Options): void {
  if (!force && (readTextIfExists(path) ?? text) !== text) {
    throw new SkillkeepError('already-exists', `${path} is already there.`, 'Add --force to replace it.');
  }
  writeAtomically(path, text);
}
