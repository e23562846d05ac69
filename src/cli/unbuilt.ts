import { type DefineCommand, usageError } from './command.js';

/** Stands in for a command that does not exist yet. */
export const define: DefineCommand = (command) => {
  command.action(() => {
    throw usageError(`"${command.name()}" is not built yet.`, 'See "skillkeep --help".');
  });
};
