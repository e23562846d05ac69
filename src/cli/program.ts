import { Command, CommanderError } from 'commander';
import { VERSION } from '../core/build.js';
import { asSkillkeepError } from '../core/errors.js';
import { usageError } from './command.js';
import { COMMANDS, type CommandEntry } from './command-table.js';
import { printJson, setVerbose, tellError } from './output.js';
import { printable, write } from './terminal.js';

/** The parser, with the options of those commands that `isNeeded` picks; the others are not even loaded. */
async function buildProgram(isNeeded: (entry: CommandEntry) => boolean): Promise<Command> {
  const program = new Command('skillkeep')
    .description('Agent Skills that you can pin, review and enforce.')
    .version(VERSION)
    .enablePositionalOptions()
    .exitOverride()
    .configureOutput({
      writeOut: (text) => write('stdout', text),
      writeErr: (text) => write('stderr', printable(text)),
      outputError: () => {},
    });
  for (const entry of COMMANDS) {
    const command = program.command(entry.name).summary(entry.summary).description(entry.summary);
    command.helpGroup(`${entry.group}:`).aliases(entry.aliases ?? []);
    if (!isNeeded(entry)) continue;
    (await entry.load()).define(command);
    for (const leaf of command.commands.length > 0 ? command.commands : [command]) {
      leaf.option('--verbose', 'list what is otherwise only counted');
    }
  }
  return program.hook('preAction', (_, command) => setVerbose(command.opts().verbose === true));
}

export async function run(args: readonly string[]): Promise<void> {
  const isCompleting = args[0] === 'complete' && args[1] === '--';
  const typed = args[isCompleting ? 2 : args[0] === 'help' ? 1 : 0] ?? '';
  const chosen = COMMANDS.find(({ name, aliases }) => name === typed || aliases?.includes(typed));
  try {
    const program = await buildProgram((entry) => entry === chosen);
    if (isCompleting) return await (await import('./complete.js')).complete(program, args.slice(2));
    await program.parseAsync(args.length > 0 ? args : ['--help'], { from: 'user' });
  } catch (thrown) {
    if (thrown instanceof CommanderError && thrown.exitCode === 0) return;
    const error = asSkillkeepError(thrown instanceof CommanderError ? asUsageError(thrown, chosen) : thrown);
    const { code, message, hint } = error;
    const own = args.includes('--') ? args.slice(0, args.indexOf('--')) : args;
    if (own.includes('--json')) printJson({ error: { code, message, hint } });
    else tellError(error);
    if (code === 'unexpected' && error.cause instanceof Error) {
      write('stderr', printable(`${error.cause.stack}\n`));
    }
    process.exitCode = code === 'usage' ? 2 : 1;
  }
}

function asUsageError({ code, message }: CommanderError, chosen: CommandEntry | undefined): Error {
  const fault = code === 'commander.help' ? 'a subcommand is missing' : message.replace(/^error: /, '');
  return usageError(fault.replace('\n', ' '), `See "skillkeep ${chosen ? `${chosen.name} ` : ''}--help".`);
}
