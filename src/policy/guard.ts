// While a policy holds, a change to it or to the hooks that carry it needs the user's approval.
import type { Action, FileUse } from './action.js';
import { type Location, pathBelow, tidy } from './file-locator.js';
import { insideAny } from './protection.js';
import { type JudgedAction, reaches } from './rule-list.js';
import type { Ruling } from './types.js';

export type Guard = (subject: JudgedAction) => Ruling | undefined;

const OUR_PROGRAM = /(^|[\\/])(skillkeep(@.*|\.cmd)?|cli[\\/]main\.cjs)$/i;
const SWITCHING_COMMANDS = ['enforce', 'undo', 'hook'];
const HARMLESS_FLAGS = ['--status', '--dry-run', '--help'];
const PACKAGE_MANAGER = /^(npm|pnpm|yarn|bun|volta)$/;
const UNINSTALLING = /^(un|uninstall|unlink|r|rm|remove)$/;

/**
 * Unlike a rule against writing, it lets a call pass whose files cannot be known, unless the call's text names one
 * of `paths`. Otherwise every policy would question every script.
 */
export function guardOf(paths: readonly string[], place: (path: string) => Location): Guard {
  let located: Location[] | undefined;
  const isSpelt = insideAny(paths.map(tidy).map((path) => ({ path, real: path })));
  const isNamedIn = (text: string): boolean =>
    paths.flatMap(tellingNames).some((name) => text.includes(name));
  const touches = (file: FileUse, { locator, line, action }: JudgedAction): boolean => {
    const named = locator.named(file);
    if (!named) return !file.guessed && isNamedIn(line ?? action.text);
    // A guess is not resolved either, and most lines hold one. Resolving every guarded path would slow them all.
    if (file.guessed) return named.some(isSpelt);
    located ??= paths.map(place);
    const [isGuarded, guarded] = [insideAny(located), located];
    if (named.some(isGuarded)) return true;
    // Only a folder above a guarded path is worth a walk.
    const isAbove = ({ real }: Location): boolean =>
      guarded.some((each) => (pathBelow(real, each.path) ?? pathBelow(real, each.real)) !== undefined);
    return !!file.below && named.some(isAbove) && reaches([file], isGuarded, locator) !== false;
  };
  return (subject) => {
    const { action, line } = subject;
    if (!action.changes) return undefined;
    // An unknown program may write any of its arguments. What git writes is known.
    const mayWrite = (file: FileUse): boolean =>
      file.access === 'write' || (!!file.guessed && action.program !== 'git');
    const mayChange =
      switchesHooks(action) ||
      action.files.some((file) => mayWrite(file) && touches(file, subject)) ||
      (!!action.doubt && isNamedIn(line ?? action.text));
    if (!mayChange) return undefined;
    const reason = `\`${action.text.slice(0, 200)}\` may change the policy or the hooks that hold it, so it needs the user's approval.`;
    return { verdict: 'ask', basis: 'rule', reason };
  };
}

/** The ends of a path that can mean nothing else, such as `skillkeep.json` and `.claude/settings.json`. */
function tellingNames(path: string): string[] {
  const portable = path.replaceAll('\\', '/');
  return [/\/(skillkeep\.json|\.skillkeep)$/, /\/(\.[^/]+\/(?:[^/]+\/)?[^/]+\.(?:json|toml|js))$/].flatMap(
    (end) => end.exec(portable)?.[1] ?? [],
  );
}

/** It runs one of our commands that turn hooks off, feed them events or rewrite `restrict`, or it uninstalls skillkeep. */
function switchesHooks({ words = [], program = '' }: Action): boolean {
  const texts = words.map(({ text }) => text);
  const at = texts.findIndex((text) => OUR_PROGRAM.test(text));
  if (at < 0 || texts.some((text) => HARMLESS_FLAGS.includes(text))) return false;
  const command = texts.slice(at + 1).find((text) => !text.startsWith('-') && !OUR_PROGRAM.test(text)) ?? '';
  const uninstalls =
    PACKAGE_MANAGER.test(program) && texts.slice(0, at).some((text) => UNINSTALLING.test(text));
  return (
    uninstalls || (command === 'usage' && texts.includes('--write')) || SWITCHING_COMMANDS.includes(command)
  );
}
