import { clientNamed } from '../clients/names.js';
import { type Diagnostic, hasErrors } from '../core/diagnostic.js';
import { messageOf } from '../core/errors.js';
import { checkOptions, TEXT } from '../core/options.js';
import { isRecord } from '../core/records.js';
import { globAlternatives } from '../format/braces.js';
import { trimBody } from '../format/fences.js';
import { type Fields, readFlag } from '../format/fields.js';
import { type Document, readDocument } from '../format/frontmatter.js';
import { splitGlobs } from '../format/globs.js';
import { nameFault } from '../format/names.js';
import { readPermissions } from '../format/permissions.js';
import { readRules } from '../format/rules.js';
import type { Skill, SkillMetadata, SkillRestrictions } from '../format/skill.js';

export interface ParseSkillOptions {
  /** The name of the skill's folder: the default for `name`, and what `name` should match. */
  readonly expectedName?: string;
  /** Used in diagnostics. */
  readonly path?: string;
}

export interface ParsedSkill {
  /** Absent exactly when a diagnostic is an error. */
  readonly skill?: Skill;
  readonly diagnostics: Diagnostic[];
}

/** No tool has one of these names, so beside them only our own keys show that a restriction is meant. */
const CAPABILITY = /^(?:file_read|file_write|filesystem|network)$/;
const OWN_KEY = /"(?:allow|deny)\w*[_-](?:paths|commands)"|"den(?:y|ied)\w*"/i;
const RULE_WORD = /"(?:al+ow|den[yi]|disallow|block|ask")|[_-](?:paths|commands)"|"(?:bash|edit|write)":/i;
const MOST_CHARACTERS = { description: 1024, compatibility: 500 };

/** Reads the text of a SKILL.md. What it cannot read in the text becomes a diagnostic. */
export function parseSkill(text: string, options: ParseSkillOptions = {}): ParsedSkill {
  checkOptions('parseSkill', options, { expectedName: TEXT, path: TEXT });
  const diagnostics: Diagnostic[] = [];
  const document = readDocument(text, options.path ?? '', diagnostics);
  const metadata = document && readSkillMetadata(document, options.expectedName);
  if (!metadata || hasErrors(diagnostics)) return { diagnostics };
  return { skill: { ...metadata, body: trimBody(document.body) }, diagnostics };
}

/** Faults go to the document's diagnostics; an error among them refuses the skill. */
export function readSkillMetadata({ fields }: Document, expectedName?: string): SkillMetadata | undefined {
  const name = readName(fields, expectedName);
  const description = readBounded(fields, 'description');
  if (description === undefined) {
    const hint = 'Add "description:", saying what the skill does and when to use it.';
    fields.report('error', 'missing-description', 'description', 'The skill has no description.', hint);
  }
  const restrictions = readRestrictions(fields);
  if (name === undefined || description === undefined) return undefined;
  const metadata = readMetadata(fields);
  return withoutAbsent({
    name,
    description,
    license: fields.text('license'),
    compatibility: readBounded(fields, 'compatibility'),
    metadata,
    whenToUse: fields.text('when_to_use'),
    argumentHint: fields.text('argument-hint'),
    arguments: readList(fields, 'arguments', (text) => text.split(/[\s,]+/).filter(Boolean)),
    paths: readPaths(fields),
    modelInvocable: fields.flag('disable-model-invocation', true) !== true,
    userInvocable: fields.flag('user-invocable', true) !== false && readFlag(metadata?.slash) !== false,
    context: fields.text('context'),
    agent: fields.text('agent'),
    ...restrictions,
    frontmatter: fields.values,
  });
}

/** The policy keys, which command files share with skills. */
export function readRestrictions(fields: Fields): SkillRestrictions {
  fields.refuseMisspeltRestrictions();
  return {
    tools: namesClients(fields) ? undefined : fields.restriction('tools', readRules),
    disallowedTools: fields.restriction('disallowed-tools', readRules),
    allowedTools: fields.restriction('allowed-tools', readRules),
    permissions: listsCapabilities(fields)
      ? undefined
      : fields.restriction('permissions', (value) => readPermissions(value ?? {})),
  };
}

/**
 * Some scanners read `permissions` as a list of capabilities, such as `[shell, network]`. Anything that speaks of
 * allowing or denying, or that starts with a tool's name, is meant as a restriction, and is refused if it is unreadable.
 */
function listsCapabilities(fields: Fields): boolean {
  const value = fields.get('permissions');
  const words: unknown[] = Array.isArray(value) ? value : isRecord(value) ? Object.keys(value) : [];
  const isCapability = (word: unknown): boolean => typeof word === 'string' && /^[a-z][^(]*$/.test(word);
  if (words.length === 0 || !words.every(isCapability)) return false;
  const signOfRules = words.some((word) => CAPABILITY.test(String(word))) ? OWN_KEY : RULE_WORD;
  if (signOfRules.test(JSON.stringify(value))) return false;
  // A tool with no rules, as in `read: {}`, is valid in our own form.
  const hasNoRules = (rules: unknown): boolean => isRecord(rules) && Object.keys(rules).length === 0;
  if (isRecord(value) && Object.values(value).every(hasNoRules)) return false;
  const message = '"permissions" lists capabilities for another tool, so it restricts nothing here.';
  const hint = 'To restrict the skill, use "tools" or "disallowed-tools".';
  fields.report('warning', 'foreign-permissions', 'permissions', message, hint);
  return true;
}

/** Some authors use `tools` to list the clients that they tried. */
function namesClients(fields: Fields): boolean {
  const value = fields.get('tools');
  const names = typeof value === 'string' ? value.split(',') : value;
  const isClient = (name: unknown): boolean =>
    typeof name === 'string' && (!!clientNamed(name) || name.trim().split(/\s+/).every(clientNamed));
  if (!Array.isArray(names) || names.length === 0 || !names.every(isClient)) return false;
  const message = '"tools" names only clients, so it restricts nothing.';
  fields.report('warning', 'tools-name-clients', 'tools', message, 'Move the list to "compatibility".');
  return true;
}

function readName(fields: Fields, expectedName: string | undefined): string | undefined {
  const name = fields.text('name')?.trim();
  if (name === undefined) {
    const message = `The skill has no name${expectedName ? `; "${expectedName}" is used` : ''}.`;
    fields.report(expectedName ? 'warning' : 'error', 'missing-name', 'name', message, 'Add "name:".');
    return expectedName || undefined;
  }
  const fault = nameFault(name);
  if (fault) fields.report('warning', 'invalid-name', 'name', `The name "${name}" ${fault}.`);
  if (expectedName && name !== expectedName && name.normalize('NFKC') !== expectedName.normalize('NFKC')) {
    const message = `The name "${name}" differs from its folder, "${expectedName}".`;
    fields.report('warning', 'name-mismatch', 'name', message, 'Rename one of the two.');
  }
  return name;
}

function readBounded(fields: Fields, key: keyof typeof MOST_CHARACTERS): string | undefined {
  const text = fields.text(key);
  const most = MOST_CHARACTERS[key];
  const characters = text && text.length > most ? [...text].length : 0;
  if (characters > most) {
    const message = `"${key}" has ${characters} characters; the specification allows ${most}.`;
    fields.report('warning', `${key}-too-long`, key, message, 'Move the detail into the body.');
  }
  return text;
}

function readMetadata(fields: Fields): Record<string, unknown> | undefined {
  const value = fields.get('metadata') ?? undefined;
  if (value === undefined || isRecord(value)) return value;
  fields.report('warning', 'invalid-field', 'metadata', '"metadata" is not a map, so it is ignored.');
  return undefined;
}

function readList(fields: Fields, key: string, split: (text: string) => string[]): string[] | undefined {
  const value = fields.get(key) ?? undefined;
  if (value === undefined) return undefined;
  const parts = [value].flat();
  if (parts.every((part) => typeof part === 'string')) return parts.flatMap(split);
  fields.report('warning', 'invalid-field', key, `"${key}" is not text or a list of text, so it is ignored.`);
  return undefined;
}

function readPaths(fields: Fields): string[] | undefined {
  const globs = readList(fields, 'paths', splitGlobs);
  try {
    for (const glob of globs ?? []) globAlternatives(glob);
  } catch (error) {
    fields.report('warning', 'invalid-field', 'paths', `"paths" is ignored. ${messageOf(error)}`);
    return undefined;
  }
  return globs?.some((glob) => glob !== '**') ? globs : undefined;
}

function withoutAbsent<Shape extends object>(record: Shape): Shape {
  const present: Partial<Shape> = {};
  for (const key in record) if (record[key] !== undefined) present[key] = record[key];
  return present as Shape;
}
