// The few members of .NET whose effects are known. Any other call may do anything.
import type { Access } from '../action.js';
import { using } from '../shell/effects.js';
import type { Line } from '../shell/line.js';
import { perform } from './commands.js';
import { concatenated, portablePath, SOME_TEXT, UNKNOWN, type Value } from './values.js';

const UNKNOWN_CALL = 'what a .NET call does is not known';
const PLAIN_TYPE =
  /^(?:string|char|byte|int|int32|int64|long|double|decimal|bool|switch|array|void|regex|datetime|version|ordered|pscustomobject)$/;
const TEXT_METHOD =
  /^(?:trim(?:start|end)?|split|substring|to(?:lower|upper)(?:invariant)?|tostring|(?:starts|ends)with|contains|(?:last)?indexof|pad(?:left|right))$/i;
const TEXT_PROPERTY = /^(?:name|basename|extension|fullname|path|line|linenumber|length|count)$/i;
const HARMLESS_STATIC =
  /^(?:math::\w+|string::(?:join|format|concat|isnullor\w+|empty)|regex::(?:escape|matches|match|ismatch|split)|datetime::(?:utc)?now|io\.path::(?:combine|get(?:file|directory)name\w*|getextension|getfullpath)|io\.(?:file|directory)::exists|text\.(?:utf8)?encoding::(?:utf8|new)|console::(?:out|in)putencoding|environment::newline)$/;
const FILE_METHODS: readonly (readonly [RegExp, Access, twin: string])[] = [
  [/^io\.file::read(?:all(?:text|lines|bytes)|lines)$/, 'read', 'cat'],
  [/^io\.file::(?:write|append)all(?:text|lines|bytes)$/, 'write', 'tee'],
  [/^io\.file::delete$/, 'write', 'rm'],
];

function typeName(written: string): string {
  return written.toLowerCase().replace(/^\[(?:system\.)?|(?:\[\])?\]$/g, '');
}

export function isPlainType(written: string): boolean {
  return PLAIN_TYPE.test(typeName(written));
}

export function propertyOf({ items }: Value, name: string): Value {
  if (items && /^fullname$/i.test(name)) return { ...SOME_TEXT, items };
  return TEXT_PROPERTY.test(name) ? SOME_TEXT : UNKNOWN;
}

export function callMethod(text: string, receiver: Value, name: string, line: Line): Value {
  // A file has a `Replace` too, which moves it.
  if (TEXT_METHOD.test(name) || (receiver.isText && /^replace$/i.test(name))) return SOME_TEXT;
  line.doubt(text, UNKNOWN_CALL);
  return UNKNOWN;
}

/** Without `args`, it is a property. */
export function callStatic(
  text: string,
  type: string,
  name: string,
  args: readonly Value[] | undefined,
  line: Line,
): Value {
  const member = `${typeName(type)}::${name.toLowerCase()}`;
  if (HARMLESS_STATIC.test(member)) return UNKNOWN;
  const [, access, twin] = FILE_METHODS.find(([pattern]) => pattern.test(member)) ?? [];
  if (!access || !twin || !args?.[0]) {
    line.doubt(text, UNKNOWN_CALL);
    return UNKNOWN;
  }
  const { texts, variables } = concatenated([args[0]]);
  const words = texts.map((path) => ({ text: portablePath(path.replace(/^~/, './~'), line.home) }));
  const { folders } = line;
  // .NET starts a path from where the process began, which `Set-Location` does not change.
  line.folders = line.either(folders, [line.firstFolder]);
  const effects = { readOnly: access === 'read', files: using(words, access) };
  perform(line, { variables }, () => line.does(text, [{ text: twin }, ...words], effects));
  line.folders = folders;
  return SOME_TEXT;
}
