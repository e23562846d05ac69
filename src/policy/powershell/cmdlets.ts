// What PowerShell's own commands do, and which bash command does the same.
import { type Access, hasGap, isKnown, type Word } from '../action.js';
import { compileName } from '../globs.js';
import { skipOtherExtensions } from '../search-filter.js';
import { doubting, type Effects, type FileArgument, guessing, STARTS_OTHERS } from '../shell/effects.js';
import { REDEFINES } from '../shell/hazards.js';
import { UNKNOWN_WORD } from '../shell/words.js';
import type { Bound } from './parameters.js';
import {
  concatenated,
  type Item,
  knownText,
  OTHER_DRIVE,
  pathWord,
  portablePath,
  SOME_TEXT,
  UNKNOWN,
  type Value,
} from './values.js';

interface Given {
  readonly bound: Bound;
  /** What comes down the pipeline. */
  readonly input?: Value;
  readonly home: string;
}

export interface Reading extends Effects {
  /** The arguments of its bash twin. */
  readonly twinArgs?: readonly Word[];
  /** Where the twin depends on the arguments. */
  readonly twin?: string;
  readonly output?: Value;
}

export interface Cmdlet {
  readonly name: string;
  /** Its name and its aliases. */
  readonly names: readonly string[];
  /** The bash commands that do the same. An allow rule for the first covers it. */
  readonly twins: readonly string[];
  /** As `bind` takes them. Without a list, its arguments do not matter. */
  readonly parameters?: string;
  readonly read: (given: Given) => Reading;
}

const LITERAL = 'literalpath,pspath,lp=';
const PATHS = `path# ${LITERAL} include= exclude= force credential=`;
const CONTENT = `${PATHS} value# filter= passthru nonewline encoding= asbytestream`;
const OUTPUT = `path,filepath# ${LITERAL} append inputobject=`;
const ANY_FILE: readonly Item[] = [{ word: UNKNOWN_WORD }];
const HERE: readonly Item[] = [{ word: { text: '.' } }];

function itemsIn(value: Value | undefined, home: string, isLiteral = false): readonly Item[] | undefined {
  return value?.items ?? value?.texts.map((text) => ({ word: pathWord(text, home, isLiteral) }));
}

/** The files that `-Path` or `-LiteralPath` name, or else the pipeline. */
function pathsOf({ bound, input, home }: Given, otherwise: readonly Item[] = []): readonly Item[] {
  const piped = input && (input.items ?? ANY_FILE);
  return (
    itemsIn(bound.get('literalpath'), home, true) ?? itemsIn(bound.get('path'), home) ?? piped ?? otherwise
  );
}

function namesOtherDrive({ bound }: Given, drive: RegExp): boolean {
  return [...bound.values()].some(({ texts }) => texts.length === 1 && drive.test(texts[0] ?? ''));
}

function wordsOf(items: readonly Item[], ...options: (string | false)[]): Word[] {
  return [
    ...options.flatMap((text) => (text ? { text } : [])),
    ...items.map((item) => (item.below ? UNKNOWN_WORD : item.word)),
  ];
}

function used(items: readonly Item[], access: Access, isDeep = false): FileArgument[] {
  return items.map((item) => (isDeep ? { word: item.word, access, below: 'all' } : { ...item, access }));
}

function reading(given: Given, output: Value, items = pathsOf(given)): Reading {
  const path = knownText(given.bound.get('path')) ?? '';
  if (/^env:[\\/]?[\w*]*$/i.test(path)) return { readOnly: true, twin: 'printenv' };
  return { readOnly: true, files: used(items, 'read'), twinArgs: wordsOf(items), output };
}

function writing(given: Given, items = pathsOf(given), isDeep = false): Reading {
  const path = given.bound.get('path') ?? given.bound.get('literalpath');
  // `Set-Content function:git` and `New-Item alias:ls` change what later commands mean.
  const mayRedefine = path?.texts.some(
    (text) => OTHER_DRIVE.test(portablePath(text, '')) && !/^[^:]*(?:\.|filesystem:)/i.test(text),
  );
  return {
    files: used(items, 'write', isDeep),
    twinArgs: wordsOf(items),
    ...(mayRedefine && doubting('blind', REDEFINES)),
  };
}

function children(given: Given): Reading {
  const { bound } = given;
  const places = pathsOf(given, HERE);
  const isDeep = bound.has('recurse') || bound.has('depth') || !!bound.get('filter')?.texts.some(hasGap);
  const filters =
    (bound.get('filter') ?? (isDeep && !bound.has('literalpath') ? bound.get('include') : undefined))
      ?.texts ?? [];
  const excluded = (bound.has('literalpath') ? undefined : bound.get('exclude'))?.texts ?? [];
  const isOther = skipOtherExtensions(filters);
  const skips: Item['skips'] = (name, isFolder) =>
    isFolder ? !isDeep : !!isOther?.(name, false) || excluded.includes(name);
  const items = places.flatMap(({ word, below }): Item[] => {
    if (below) return [{ word, below }];
    const [, folder = '', last = ''] = /^(.*\/)?([^/]*)$/s.exec(word.text) ?? [];
    if (!isDeep || /^\.{0,2}$/.test(last) || hasGap(last)) return [{ word, below: 'all', skips }];
    // With -Recurse, a last name that is no folder is looked for at every depth.
    const matches = compileName(last.toLowerCase());
    const isElse: Item['skips'] = (name, isFolder) =>
      skips(name, isFolder) || (!isFolder && !matches(name.toLowerCase()));
    return [
      { word, below: 'all', skips },
      { word: pathWord(folder || '.', given.home), below: 'all', skips: isElse, unlessFolder: word.text },
    ];
  });
  const listed = reading(given, bound.has('name') ? SOME_TEXT : { ...UNKNOWN, items }, places);
  return { ...listed, twinArgs: listed.twinArgs && wordsOf(places, isDeep && '-R') };
}

function search(given: Given): Reading {
  const input = given.bound.get('inputobject') ?? given.input;
  const items = pathsOf({ ...given, input: input?.isText ? undefined : input });
  const pattern = { text: given.bound.get('pattern')?.texts.join('|') ?? '' };
  return { ...reading(given, SOME_TEXT, items), twinArgs: [pattern, ...wordsOf(items)] };
}

function remove(given: Given): Reading {
  const [items, isDeep] = [pathsOf(given), given.bound.has('recurse')];
  const flags = `${isDeep ? 'r' : ''}${given.bound.has('force') ? 'f' : ''}`;
  return { ...writing(given, items, isDeep), twinArgs: wordsOf(items, flags && `-${flags}`) };
}

/** The target may be a folder, and then each source's name in it is written. */
function transfer(given: Given, isMove: boolean): Reading {
  const sources = pathsOf(given);
  const [{ word: target } = { word: UNKNOWN_WORD }] =
    itemsIn(given.bound.get('destination'), given.home) ?? (given.input ? ANY_FILE : HERE);
  const isDeep = isMove || given.bound.has('recurse');
  const landings = sources.map(
    ({ word, below }): FileArgument =>
      isKnown(target) && !below
        ? { word, into: target.text, access: 'write', below: 'all' }
        : { word: UNKNOWN_WORD, access: 'write' },
  );
  const isFolder = isKnown(target) && /(?:^|\/)\.{0,2}$/.test(target.text);
  return {
    files: [
      ...used(sources, 'read', isDeep),
      ...used(isMove ? sources : [], 'write', true),
      ...used(isFolder ? [] : [{ word: target }], 'write'),
      ...landings,
    ],
    twinArgs: [...wordsOf(sources, isDeep && !isMove && '-r'), target],
    ...(namesOtherDrive(given, /^(?:alias|function|env|variable):/i) && doubting('blind', REDEFINES)),
  };
}

function rename(given: Given): Reading {
  const sources = pathsOf(given);
  const name = knownText(given.bound.get('newname'));
  const targets = sources.map(({ word, below }) => ({
    word:
      name && isKnown(word) && !below && !/[\\/]/.test(name)
        ? { text: word.text.replace(/[^/]*\/?$/, () => name) }
        : UNKNOWN_WORD,
  }));
  return {
    ...writing(given),
    files: [...used(sources, 'read', true), ...used(sources, 'write', true), ...used(targets, 'write')],
    twinArgs: wordsOf([...sources, ...targets]),
  };
}

function create(
  given: Given,
  type = knownText(given.bound.get('itemtype')) ?? (given.bound.has('itemtype') ? '' : 'file'),
): Reading {
  const { bound, input, home } = given;
  const name = bound.get('name') ?? (input && !input.isText ? UNKNOWN : undefined);
  const below = name ? `/${portablePath(concatenated([name]).texts.join(''), home)}` : '';
  const items = pathsOf(given, HERE).map(({ word }) => ({
    word: below ? pathWord(word.text + below, home) : word,
  }));
  if (/^[df]/i.test(type)) return { ...writing(given, items), twin: /^d/i.test(type) ? 'mkdir' : 'touch' };
  // A link is another name for its target, by which later commands can read and write it.
  const targets = itemsIn(bound.get('value'), home) ?? ANY_FILE;
  return {
    ...writing(given, items),
    files: [...used(items, 'write'), ...used(targets, 'read', true), ...used(targets, 'write', true)],
    twin: 'ln',
    twinArgs: wordsOf([...targets, ...items], '-s'),
    enters: UNKNOWN_WORD,
  };
}

function changeFolder(given: Given): Reading {
  const [{ word, below } = { word: UNKNOWN_WORD }] = pathsOf(given);
  if (namesOtherDrive(given, /^(?![a-z]:)[^/\\:]*:/i)) return doubting('blind', REDEFINES);
  return {
    readOnly: true,
    enters: below || /^[-+]$/.test(word.text) ? UNKNOWN_WORD : word,
    twinArgs: [word],
  };
}

function start({ bound, home }: Given): Reading {
  const program = knownText(bound.get('filepath'));
  const args = bound.get('argumentlist')?.texts.join(' ') ?? '';
  if (!program || hasGap(args) || /["'&|<>^%]/.test(args)) return STARTS_OTHERS;
  const words = [program, ...args.split(/\s+/).filter(Boolean)].map((text) => ({
    text: portablePath(text, home),
  }));
  return { runs: [words], chdir: itemsIn(bound.get('workingdirectory'), home)?.map(({ word }) => word) };
}

function download(given: Given): Reading {
  const [sent, saved] = ['infile', 'outfile'].map((name) => itemsIn(given.bound.get(name), given.home) ?? []);
  const addresses = (given.bound.get('uri')?.texts ?? []).map((text) => ({ text }));
  return {
    files: [...used(sent ?? [], 'read'), ...used(saved ?? [], 'write'), ...guessing(addresses)],
    twinArgs: addresses,
  };
}

function archive(given: Given, isPacking: boolean): Reading {
  const targets = itemsIn(given.bound.get('destinationpath'), given.home) ?? HERE;
  return {
    files: [...used(pathsOf(given), 'read', isPacking), ...used(targets, 'write')],
    twinArgs: wordsOf(pathsOf(given)),
  };
}

function joinPath({ bound }: Given): Reading {
  const parts = ['path', 'childpath', 'additionalchildpath'].flatMap((name) => bound.get(name) ?? []);
  const isPlain = parts.length > 1 && parts.every(({ texts }) => texts.length === 1);
  return { readOnly: true, implied: true, output: isPlain ? concatenated(parts, '/') : SOME_TEXT };
}

/** `ForEach-Object Delete` calls that method. */
function forEach({ bound }: Given): Reading {
  const isPlain = [...bound.values()].every(
    (value) =>
      value.isBlock || /^(?:(?:full|base)?name|line|path|length|trim)$/i.test(knownText(value) ?? ''),
  );
  return isPlain
    ? { readOnly: true, implied: true }
    : doubting('blind', 'it may call a method of each object');
}

const passOn = ({ input }: Given): Reading => ({
  readOnly: true,
  output: { ...UNKNOWN, items: input?.items, isText: input?.isText },
});
const WEB =
  'uri# outfile= infile= method= headers= body= contenttype= usebasicparsing timeoutsec= useragent= passthru skipcertificatecheck skiphttperrorcheck maximumredirection=';

/** Names, bash twins, parameters and effects. */
// biome-ignore format: a table reads better with a row for each cmdlet
const TABLE: readonly (readonly [string, string, string | undefined, Cmdlet['read']])[] = [
  ['get-content gc cat type content', 'cat', `${PATHS} filter= readcount= totalcount,first,head= tail,last= delimiter= wait raw encoding= asbytestream`, (given) => reading(given, SOME_TEXT)],
  ['get-childitem gci ls dir childitem', 'ls', `${PATHS} filter# recurse,s,r depth= name attributes= followsymlink directory,ad file,af hidden,ah,h readonly,ar system,as`, children],
  ['get-item gi item', 'stat', `${PATHS} filter=`, (given) => reading(given, { ...UNKNOWN, items: pathsOf(given) })],
  ['resolve-path rvpa convert-path cvpa', 'realpath', `${PATHS} relative`, (given) => reading(given, UNKNOWN)],
  ['select-string sls', 'grep', `pattern# path# ${LITERAL} inputobject= culture= raw simplematch casesensitive quiet list noemphasis include= exclude= notmatch allmatches encoding= context=`, search],
  ['get-filehash', 'sha256sum', `path# ${LITERAL} algorithm#`, (given) => reading(given, UNKNOWN)],
  ['format-hex fhx', 'xxd', `path# ${LITERAL} encoding= count= offset= raw`, (given) => reading(given, UNKNOWN)],
  ['import-csv ipcsv', 'cat', `path# ${LITERAL} delimiter# useculture header= encoding=`, (given) => reading(given, UNKNOWN)],
  ['set-content sc', 'tee', CONTENT, writing],
  ['add-content ac', 'tee', CONTENT, writing],
  ['clear-content clc', 'truncate', `${PATHS} filter=`, writing],
  ['out-file', 'tee', `${OUTPUT} encoding# force noclobber,nooverwrite width= nonewline`, writing],
  ['tee-object tee', 'tee', `${OUTPUT} encoding=`, writing],
  ['export-csv epcsv', 'tee', `${OUTPUT} force noclobber encoding= delimiter# notypeinformation,nti`, writing],
  ['remove-item ri rm del erase rd rmdir', 'rm rmdir unlink', `${PATHS} filter= recurse`, remove],
  ['copy-item cpi cp copy', 'cp', `${PATHS} destination# filter= container recurse passthru`, (given) => transfer(given, false)],
  ['move-item mi mv move', 'mv', `${PATHS} destination# filter= passthru`, (given) => transfer(given, true)],
  ['rename-item rni ren', 'mv', `path# ${LITERAL} newname# force passthru`, rename],
  ['new-item ni', 'touch', 'path# name= itemtype,type= value,target= force', (given) => create(given)],
  ['mkdir md', 'mkdir', 'path# name= force', (given) => create(given, 'directory')],
  ['compress-archive', 'zip', `path# ${LITERAL} destinationpath# compressionlevel= update force`, (given) => archive(given, true)],
  ['expand-archive', 'unzip', `path# ${LITERAL} destinationpath# force`, (given) => archive(given, false)],
  ['invoke-webrequest iwr', 'curl wget', WEB, download],
  ['invoke-restmethod irm', 'curl wget', WEB, download],
  ['set-location sl cd chdir', 'cd', `path# ${LITERAL} passthru`, changeFolder],
  ['push-location pushd', 'pushd', `path# ${LITERAL} passthru`, changeFolder],
  ['pop-location popd', 'popd', undefined, () => ({ readOnly: true, enters: UNKNOWN_WORD })],
  ['start-process saps start', 'nohup', 'filepath,path# argumentlist,args# workingdirectory= nonewwindow,nnw passthru windowstyle= wait', start],
  ['invoke-expression iex', 'eval', 'command#', ({ bound, input }) => {
    const code = knownText(bound.get('command') ?? input);
    return { readOnly: true, inShell: true, dialect: 'powershell', code: code === undefined ? UNKNOWN_WORD : { text: code } };
  }],
  ['stop-process spps kill', 'kill pkill killall', undefined, () => ({})],
  ['foreach-object foreach %', '', 'process* begin= end=', forEach],
  ['where-object where ?', '', undefined, (given) => ({ ...passOn(given), implied: true })],
  ['sort-object sort', 'sort', undefined, passOn],
  ['select-object select', 'head tail', 'property# first= last= skip= skiplast= index= unique expandproperty= excludeproperty=', (given) =>
    [...given.bound.keys()].some((name) => name.endsWith('property')) ? { readOnly: true } : passOn(given)],
  ['join-path', '', 'path# childpath# additionalchildpath*', joinPath],
  ['write-output echo write', 'echo', 'inputobject* noenumerate', ({ bound, input }) =>
    ({ readOnly: true, output: input ? UNKNOWN : bound.get('inputobject'), twinArgs: bound.get('inputobject')?.texts.map((text) => ({ text })) })],
  ['out-string', '', undefined, () => ({ readOnly: true, implied: true, output: SOME_TEXT })],
];

/** They change nothing and open no file. After the colon stands the bash twin; one without needs no allow rule. */
const HARMLESS = `write-host:echo write-error:echo write-warning:echo write-verbose:echo test-path:test split-path:dirname
  get-location,gl,pwd:pwd get-date:date start-sleep,sleep:sleep get-process,gps,ps:ps get-command,gcm:which
  measure-object,measure:wc get-unique,gu:uniq group-object,group:uniq compare-object,compare,diff:diff
  convertfrom-json:jq convertto-json:jq out-null out-host,oh format-table,ft format-list,fl format-wide,fw
  get-member,gm convertfrom-csv convertto-csv join-string set-strictmode`;

/** They run code that the line does not show, change what later commands mean, or write where we do not follow. */
const UNFOLLOWED =
  /^(?:(?:set|new|remove|import|clear)-(?:alias|variable|module|psdrive|pssession|psbreakpoint)|(?:set|clear|invoke)-item|(?!get).+-itemproperty|(?:register|export)-.+|add-(?:type|member)|new-(?:object|service|temporaryfile)|invoke-(?:command|history|(?:cim|wmi)method)|start-(?:(?:thread)?job|transcript|bitstransfer)|(?:enter|debug)-.+|trace-command|update-(?:type|format)data|set-acl|cd\.\.|cd[\\/~]|[a-z]:|sal|nal|ipal|epal|set|sv|nv|rv|clv|ipmo|nmo|ndr|mount|nsn|etsn|sbp|si|cli|ii|sp|rp|mp|cpp|clp|rnp|icm|r|ihy|iwmi|sajb|trcm)$/;

let byName: Map<string, Cmdlet> | undefined;

function allCmdlets(): Cmdlet[] {
  const harmless = HARMLESS.split(/\s+/).map((entry): (typeof TABLE)[number] => {
    const [names = '', twin = ''] = entry.split(':');
    return [names.replaceAll(',', ' '), twin, undefined, () => ({ readOnly: true, implied: !twin })];
  });
  return [...TABLE, ...harmless].map(([list, twins, parameters, read]) => {
    const names = list.split(' ');
    return { name: names[0] ?? '', names, twins: twins ? twins.split(' ') : [], parameters, read };
  });
}

/** The cmdlet that a name or an alias stands for, in any case. */
export function cmdletNamed(written: string): Cmdlet | undefined {
  byName ??= new Map(allCmdlets().flatMap((cmdlet) => cmdlet.names.map((name) => [name, cmdlet] as const)));
  const name = written.toLowerCase().replace(/^microsoft\.powershell\.\w+[\\/]/, '');
  const unfollowed = (): Reading => doubting('blind', 'what this cmdlet leads to cannot be followed');
  return (
    byName.get(name) ??
    (UNFOLLOWED.test(name) ? { name, names: [name], twins: [], read: unfollowed } : undefined)
  );
}
