import { isatty } from 'node:tty';
import { Option } from 'commander';
import { relayEvent } from '../../authoring/triggers/relay.js';
import { hookClientNamed } from '../../clients/detect.js';
import { HOOK_CLIENTS } from '../../clients/profiles.js';
import type { HookOptions } from '../../enforce/hook/context.js';
import { findPlaces } from '../../project/places.js';
import { type DefineCommand, usageError, withExamples } from '../command.js';
import { readInput, runHook } from '../run-hook.js';
import { write } from '../terminal.js';

/** For `--help` and for command lines that people type. `main.ts` runs the lines that `enforce` writes by itself. */
export const define: DefineCommand = (command) => {
  withExamples(command, 'hook claude-code < event.json')
    .argument('<client>', HOOK_CLIENTS.join(', '))
    .option('--if-on', 'act only where "skillkeep enforce" has been run')
    .option('--strict', 'deny calls outside allowed-tools, where nobody can be asked')
    .addOption(
      new Option('--test', 'pass the event to the "skillkeep test" that started the client').hideHelp(),
    )
    .action(async (name: string, options: HookOptions & { test?: boolean }) => {
      const client = hookClientNamed(name);
      if (isatty(0)) {
        throw usageError(
          'A hook reads its event from stdin.',
          'Run "skillkeep enforce" to have your clients call it.',
        );
      }
      if (options.test) write('stdout', await relayEvent(client, await readInput(), findPlaces().stateDir));
      else await runHook(client, options);
    });
};
