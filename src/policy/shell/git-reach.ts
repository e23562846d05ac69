import { type GitFiles, hasGap, type Word } from '../action.js';
import type { Effects, FileArgument } from './effects.js';
import { type Arguments, argumentReader } from './options.js';

const PATCH = '-p,-u,--patch,--patch-with-stat,--patch-with-raw,--cc,-c,--word-diff,--color-words,--binary';
const SUMMARY =
  `--stat,--numstat,--shortstat,--dirstat,--summary,--compact-summary,--raw,--quiet,-s,--no-patch
  --name-only,--name-status`.replace(/\s+/, ',');
const diffArguments = argumentReader(`${PATCH} -U,--unified? ${SUMMARY} -S,-G,-n,-I,-O,--grep,--author= -L=`);
const grepArguments = argumentReader('-e,-f= -A,-B,-C,-m= --untracked --no-exclude-standard');
const addArguments = argumentReader(
  '-f,--force -A,--all -u,--update -n,--dry-run -p,-i,-e --pathspec-from-file=',
);
const stashArguments = argumentReader(
  '-a,--all -u,--include-untracked,--only-untracked -p,--patch -m,--message=',
);
const listArguments = argumentReader('-o,--others -i,--ignored --exclude-standard -x,-X=');
const verboseArguments = argumentReader('-v,--verbose --ignored -m,--message,-F,-C,-c,-t= -u,-S?');
const archiveArguments = argumentReader('-o,--output,--format,--prefix= --remote= -l,--list');

const EXCLUSION = /^:(?:[!^]|\(exclude\))/;
const WHOLE = ':/';
const UNIGNORED = reach('unignored', []);

/** The reach of a command whose `specs` are pathspecs, and whose `operands` may be revisions instead. */
function reach(
  among: GitFiles['among'],
  specs: readonly Word[],
  operands: readonly Word[] = [],
  fallback = WHOLE,
): FileArgument {
  const texts = (words: readonly Word[]): string[] =>
    words.filter(({ text }) => !EXCLUSION.test(text)).map(({ text }) => text);
  const git: GitFiles = {
    among,
    // A pathspec that is not known, or has magic of another kind, may be any file.
    paths: texts(specs).map((text) => (hasGap(text) || /^:(?!\/)/.test(text) ? WHOLE : text)),
    operands: texts(operands).map((text) => (/^:\(/.test(text) ? WHOLE : text)),
    excluded: [...specs, ...operands]
      .filter(({ text }) => EXCLUSION.test(text))
      .map(({ text }) => text.replace(EXCLUSION, '').replace(/^\//, WHOLE)),
    fallback,
  };
  return { word: { text: '.' }, access: 'read', guessed: true, git };
}

function splitAtDashes({ operands }: Arguments, args: readonly Word[]): [specs: Word[], others: Word[]] {
  const dashes = args.findIndex(({ text }) => text === '--');
  const specs = dashes < 0 ? [] : args.slice(dashes + 1);
  return [specs, operands.slice(0, operands.length - specs.length)];
}

/** It reads or stores the files, and an exclusion after its arguments leaves one out. */
function reading(file: FileArgument): Effects {
  return {
    files: [file],
    without: (args, held) => [...args, ...held.map(({ path }) => ({ text: `:!${path}` }))],
  };
}

function diffing(name: string, args: readonly Word[]): Effects {
  const given = diffArguments(args);
  const { options } = given;
  const [specs, others] = splitAtDashes(given, args);
  const file = reach('tracked', specs, others);
  const isByDefault = /^(?:diff|show|format-patch|range-diff)$/.test(name) && !options.has('--stat');
  if (!isByDefault && !options.has('-p') && !options.has('-U')) return { prints: [file] };
  // `git show HEAD:README.md` shows that file alone.
  if (others.length > 0 && others.every(({ text }) => /^[^:]*:[^/!^(]/.test(text))) return {};
  return name === 'range-diff' ? { files: [file] } : reading(file);
}

function adding(args: readonly Word[]): Effects {
  const { options, operands } = addArguments(args);
  const isWhole = ['-A', '-u', '-p', '--pathspec-from-file'].some((option) => options.has(option));
  if (options.has('-n') || (operands.length === 0 && !isWhole)) return {};
  return reading(reach(options.has('-f') ? 'all' : options.has('-u') ? 'tracked' : 'unignored', operands));
}

function stashing(args: readonly Word[]): Effects {
  const { options, operands } = stashArguments(args);
  const [verb = 'push'] = operands.map(({ text }) => text);
  if (verb === 'show' || verb === 'list') {
    return options.has('-p') ? { files: [reach(options.has('-u') ? 'unignored' : 'tracked', [])] } : {};
  }
  if (!options.has('-a') && !options.has('-u')) return {};
  const among = options.has('-a') ? 'all' : 'unignored';
  if (verb === 'save') return { files: [reach(among, [])] };
  const { files, without } = reading(reach(among, operands.slice(verb === 'push' ? 1 : 0)));
  const start = operands.length === 0 ? [{ text: '--' }] : [];
  return { files, without: (all, held) => without?.([...all, ...start], held) };
}

/** The files that a git command shows, stages or lists without naming them. */
export function gitReach(name: string, args: readonly Word[]): Effects {
  if (args.some(({ text }) => text === '--no-index' || text === '--help')) return {};
  if (/^(?:diff(?:-tree|-index|-files)?|show|log|whatchanged|reflog|format-patch|range-diff)$/.test(name)) {
    return diffing(name, args);
  }
  switch (name) {
    case 'add':
    case 'stage':
      return adding(args);
    case 'stash':
      return stashing(args);
    case 'grep': {
      const given = grepArguments(args);
      const [specs, others] = splitAtDashes(given, args);
      const among = given.options.has('--untracked') ? 'unignored' : 'tracked';
      const file = reach(among, specs, others.slice(given.options.has('-e') ? 0 : 1), '.');
      return { ...reading(file), prints: [] };
    }
    case 'archive': {
      const { options, operands } = archiveArguments(args);
      return options.has('--remote') || options.has('-l')
        ? {}
        : reading(reach('tracked', operands.slice(1), [], '.'));
    }
    case 'cat-file':
      return args.some(({ text }) => /:|^-[tse]$/.test(text)) ? {} : { files: [reach('tracked', [])] };
    case 'bundle':
    case 'fast-export':
    case 'checkout-index':
      return { files: [reach('tracked', [])] };
    case 'status':
    case 'commit': {
      const { options } = verboseArguments(args);
      if (options.has('-v')) return { files: [reach('tracked', [])] };
      return { prints: [options.has('--ignored') ? reach('all', []) : UNIGNORED] };
    }
    case 'ls-files': {
      const { options, operands } = listArguments(args);
      const others = options.has('--exclude-standard') && !options.has('-i') ? 'unignored' : 'all';
      return { prints: [reach(options.has('-o') ? others : 'tracked', operands, [], '.')] };
    }
    case 'rev-parse':
      return {
        prints: args.some(({ text }) => text === '--show-toplevel')
          ? [{ word: { text: '.' }, access: 'read' }]
          : [],
      };
    default:
      return /^(?:branch|merge-base|describe|symbolic-ref|rev-list)$/.test(name) ? { prints: [] } : {};
  }
}
