import { basename, dirname } from 'node:path';
import { type Diagnostic, diagnosticFromError } from '../../core/diagnostic.js';
import { readDefinitionFile } from '../../disk/files.js';
import { readDocument } from '../../format/frontmatter.js';
import { findLoadCommands } from '../../format/load-commands.js';
import { isSkillFileName, type SkillLimits } from '../../format/skill.js';
import { readRestrictions } from '../../items/parse-skill.js';
import type { Restriction } from '../../policy/types.js';
import { restrictionOf } from '../../session/restrictions.js';

/** A skill or a command file as a client loads it, which may be one that our catalog would leave out. */
export interface ClientSkill {
  readonly path: string;
  readonly restriction: Restriction;
  /** With `context: fork`, the type of subagent that runs it. */
  readonly fork?: string;
  /** Its text, if that holds commands that run as it loads. */
  readonly template?: {
    readonly body: string;
    readonly arguments: readonly string[];
    readonly isPowerShell: boolean;
  };
  /** What its folder is called, after its plugin's name if it has one. */
  readonly installedName?: string;
  /** What the setting `restrict` adds. */
  readonly restrict?: readonly SkillLimits[];
  /** Why its restrictions cannot be read. Then `restriction` denies every tool. */
  readonly fault?: string;
}

/** For frontmatter that cannot be parsed: its likely name, and whether it seems to hold a restriction. */
export function guessFrontmatter(text: string): { name?: string; mayRestrict: boolean } {
  return {
    name: /^name:[ "']*([^\r\n"']+)/m.exec(text)?.[1]?.trim(),
    mayRestrict: /^[ \t"']*((dis)?allowed.?tools|tools|permissions)[ "']*:/im.test(text),
  };
}

export function readSkillFile(path: string): ClientSkill {
  const dir = isSkillFileName(basename(path)) ? dirname(path) : undefined;
  const label = basename(dir ?? path, '.md');
  const diagnostics: Diagnostic[] = [];
  let text: string;
  try {
    text = readDefinitionFile(path);
  } catch (error) {
    return refused(label, diagnosticFromError(error, path));
  }
  const document = readDocument(text, path, diagnostics);
  const fields = document?.fields;
  const name = (dir && (fields?.text('name')?.trim() ?? guessFrontmatter(text).name)) ?? label;
  const restrictions = fields && readRestrictions(fields);
  const error = diagnostics.find(
    ({ severity, code }) => severity === 'error' && code !== 'missing-frontmatter',
  );
  if (error && (fields || guessFrontmatter(text).mayRestrict)) return refused(name, error);
  const fork = fields?.text('context') === 'fork' ? (fields.text('agent') ?? 'general-purpose') : undefined;
  const body = document?.body ?? text;
  const names = fields?.text('arguments')?.match(/\w[\w-]*/g) ?? [];
  const isPowerShell = fields?.text('shell')?.trim().toLowerCase() === 'powershell';
  const template =
    findLoadCommands(body).length > 0 ? { body, arguments: [...names], isPowerShell } : undefined;
  return {
    path,
    restriction: restrictionOf({ name, dir, ...restrictions }),
    fork,
    template,
    installedName: label,
  };
}

function refused(name: string, { path, line, message, hint = '' }: Diagnostic): ClientSkill {
  const fault = `The skill "${name}" is refused. ${path}${line ? `:${line}` : ''}: ${message} ${hint}`;
  return { path, restriction: { name, disallowedTools: ['*'] }, fault };
}
