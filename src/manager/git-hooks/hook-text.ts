// The script that keeps a clone current, and the line with which a hook or a hook manager calls it.
import { isDeepStrictEqual } from 'node:util';
import { load } from 'js-yaml';
import { parse as parseToml } from 'smol-toml';
import { shellWord } from '../../core/shell-word.js';
import { editJson } from '../../format/edit-json.js';
import { parseJson } from '../../format/json.js';

/** In git's own folder, which no clone, pull or checkout can write to. So the script's presence is the opt-in. */
export const SCRIPT_NAME = 'skillkeep-install';

/** A merge that had conflicts ends in a commit, and a pull that rebases in a rewrite. */
export const HOOKS = ['post-checkout', 'post-merge', 'post-rewrite', 'post-commit'] as const;
export type Hook = (typeof HOOKS)[number];

const SHEBANG = '#!/bin/sh\n';

/** It passes no flag that consents or replaces, and never fails git's command. */
export function scriptText(node: string, cli: string): string {
  return `${SHEBANG}# Written by "skillkeep install --git-hooks", and removed by "skillkeep install --no-git-hooks".
[ "$1" != post-commit ] || git rev-parse --quiet --verify 'HEAD^2' >/dev/null || exit 0
unset $(git rev-parse --local-env-vars)
# An upgrade may have removed either program.
node=${shellWord(node)} cli=${shellWord(cli)}
[ -x "$node" ] || node=node
if [ -f "$cli" ]; then set -- "$node" "$cli"; else set -- skillkeep; fi
"$@" install --recursive --quiet --unattended </dev/null >&2 ||
  echo 'Some skills are not as locked. See "skillkeep check --recursive".' >&2
`;
}

/** It does nothing in a clone that has not opted in, so it can be committed. */
export function callLine(hook: Hook): string {
  return `skillkeep_script="$(git rev-parse --git-common-dir)/${SCRIPT_NAME}"; [ ! -f "$skillkeep_script" ] || sh "$skillkeep_script" ${hook}`;
}

/** The call comes first, since the rest may end in `exec` or `exit`. Undefined for a script in another language. */
export function withCall(text: string | undefined, hook: Hook): string | undefined {
  const [, shebang = '', rest = ''] = /^(#![^\n]*(?:\n|$))?(.*)$/s.exec(text ?? SHEBANG) ?? [];
  if (rest.includes('\0') || (shebang && !/[/ ](ba|da|k|z|a)?sh\b/.test(shebang))) return undefined;
  return `${shebang.replace(/[^\n]$/, '$&\n')}${callLine(hook)}\n${rest}`;
}

/** Undefined if nothing else is left. */
export function withoutCall(text: string, hook: Hook): string | undefined {
  const rest = text.replace(`${callLine(hook)}\n`, '');
  return rest === SHEBANG ? undefined : rest;
}

/** Undefined if the file cannot be read. */
export function parseLefthook(path: string, text: string): Record<string, unknown> | undefined {
  try {
    const value = /\.ya?ml$/.test(path)
      ? load(text)
      : path.endsWith('.toml')
        ? parseToml(text)
        : parseJson(text, path, 'cannot-hook', '');
    return JSON.parse(JSON.stringify(value ?? {}));
  } catch {
    return undefined;
  }
}

/** Adds a command to lefthook's settings, and keeps every other byte. Undefined if it would change their meaning. */
export function withLefthookCall(path: string, text: string, hook: Hook): string | undefined {
  const before = parseLefthook(path, text);
  if (!before) return undefined;
  const run = callLine(hook);
  const route = [hook, 'commands', 'skillkeep'];
  const edited = /\.ya?ml$/.test(path)
    ? withYamlCommand(text, hook)
    : path.endsWith('.toml')
      ? `${text}\n[${route.join('.')}]\nrun = '${run}'\n`
      : editJson(text, route, { run });
  const wanted = JSON.parse(editJson(JSON.stringify(before), route, { run }));
  return isDeepStrictEqual(parseLefthook(path, edited), wanted) ? edited : undefined;
}

function withYamlCommand(text: string, hook: Hook): string {
  const newline = text.includes('\r\n') ? '\r\n' : '\n';
  const lines = text.split(newline);
  if (lines.at(-1) !== '') lines.push('');
  const indentAt = (at: number): string | undefined =>
    /^ +/.exec(lines.slice(at).find((line) => !/^\s*(#|$)/.test(line)) ?? '')?.[0];
  if (!lines.some((line) => line.startsWith(`${hook}:`))) lines.splice(-1, 0, `${hook}:`);
  const start = lines.findIndex((line) => line.startsWith(`${hook}:`)) + 1;
  const end = lines.findIndex((line, at) => at >= start && /^[^\s#]/.test(line));
  const step = indentAt(start) ?? '  ';
  const own = lines.slice(start, end < 0 ? undefined : end);
  const commands = own.findIndex((line) => line.startsWith(`${step}commands:`));
  const at = start + commands + 1;
  const indent = (commands < 0 ? undefined : indentAt(at)) ?? step + step;
  const added = [`${indent}skillkeep:`, `${indent}${step}run: '${callLine(hook)}'`];
  return lines.toSpliced(at, 0, ...(commands < 0 ? [`${step}commands:`] : []), ...added).join(newline);
}
