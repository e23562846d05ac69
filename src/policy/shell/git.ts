import { hasGap, isKnown, type Word } from '../action.js';
import {
  type Effects,
  type FileArgument,
  guessing,
  STARTS_OTHERS,
  UNKNOWN_OPTIONS,
  using,
} from './effects.js';
import { gitReach } from './git-reach.js';
import { type ArgumentReader, type Arguments, argumentReader } from './options.js';
import { HERE } from './readers.js';

const globalArguments = argumentReader(
  '-C= -c= --git-dir,--work-tree,--namespace= --exec-path,--config-env,-p,--paginate! -P,--no-pager --bare ' +
    '--no-optional-locks --no-replace-objects --literal-pathspecs -v,--version -h,--help',
  true,
);

/** Settings that name no program. Most others can: aliases, pagers, filters, hooks. */
const HARMLESS_SETTING =
  /^(?:(?:user\.(?:name|email)|(?:color|advice)\.[\w.]+|core\.(?:quotepath|autocrlf|filemode|ignorecase)|init\.defaultbranch|(?:commit|tag)\.gpgsign|pull\.(?:rebase|ff)|push\.(?:default|autosetupremote)|diff\.(?:renames|noprefix|algorithm)|merge\.conflictstyle|fetch\.prune|rerere\.enabled)(?:=|$)|core\.pager=cat$|core\.editor=true$)/i;

const READS =
  /^(?:status|diff|log|show|blame|grep|shortlog|describe|ls-files|ls-tree|cat-file|rev-parse|rev-list|merge-base|show-ref|for-each-ref|name-rev|diff-tree|check-ignore|stripspace|version)$/;
/** Commands that only read when their arguments, joined by spaces, have this form. */
const LISTINGS = new Map([
  [
    'branch',
    /^(?:(?:-[arv]+|--(?:all|remotes|show-current|verbose|no-color|sort=\S+))(?: |$))*(?:--(?:list|contains|(?:no-)?merged)(?: [^- ]\S*)*)?$/,
  ],
  ['tag', /^(?:--sort=\S+(?: |$))?(?:(?:-l|--list|--contains|--points-at)(?: [^- ]\S*)*)?$/],
  ['remote', /^(?:-v|--verbose|get-url \S+)?$/],
  ['stash', /^(?:list|show)(?: |$)/],
  ['worktree', /^list(?: |$)/],
  ['reflog', /^(?:$|show(?: |$)|-\d+$)/],
  ['config', /^(?:--(?:global|local) )?(?:-l|--list|(?:--get(?:-all|-regexp)? |get )?\w+\.\S+)$/],
]);
const WRITES_OPERANDS = /^(?:checkout|restore|clean|clone|init|worktree)$/;
const RUNS_OTHERS =
  /^(?:difftool|mergetool|filter-branch|for-each-repo|merge-index|hook|instaweb|web--browse|daemon|send-email|remote-ext|\w+--helper)$/;

const TRANSPORT = '--upload-pack,--receive-pack,--exec!';
const WITH_MESSAGE = argumentReader('-m,--message= -F,--file<');
const OTHER = argumentReader(`--output> --contents<  ${TRANSPORT}`);
const ARGUMENTS = new Map<string, ArgumentReader>([
  ['commit', WITH_MESSAGE],
  ['tag', WITH_MESSAGE],
  ['rebase', argumentReader('-x,--exec!')],
  ['clone', argumentReader(`-b= -o= -u,-c,--config,--template! ${TRANSPORT}`)],
  ['init', argumentReader('--template!')],
  ['grep', argumentReader('-e= -f< -O,--open-files-in-pager! --no-index,--no-exclude-standard')],
  ['diff', argumentReader('--output> --no-index')],
  ['archive', argumentReader(`-o,--output> ${TRANSPORT}`)],
  ['ls-remote', argumentReader(`-u! ${TRANSPORT}`)],
  ['restore', argumentReader('-s,--source= -S,--staged')],
  ['config', argumentReader('-f,--file> -l,--list,--get,--get-all,--get-regexp')],
]);

export function git(args: readonly Word[]): Effects {
  const { options, operands: command, hasUnlisted, open, startsOthers } = globalArguments(args);
  const [verb = { text: 'version' }, ...rest] = command;
  if (hasUnlisted || open.length > 0 || !isKnown(verb)) return UNKNOWN_OPTIONS;
  const name = verb.text;
  const given = (ARGUMENTS.get(name) ?? OTHER)(rest);
  const { operands } = given;
  const isSteered =
    startsOthers ||
    given.startsOthers ||
    (options.get('-c') ?? []).some(({ text }) => !HARMLESS_SETTING.test(text)) ||
    startsProgram(name, operands, given.options.has('-l')) ||
    (/^(?:rebase|grep|config)$/.test(name) && given.open.some(({ text }) => hasGap(text)));
  const onlyReads = READS.test(name) || lists(name, rest);
  const outputs = given.files.filter(({ access }) => access === 'write');
  const { files = [], prints, without } = gitReach(name, rest);
  return {
    prints,
    without,
    doubt: isSteered ? STARTS_OTHERS.doubt : undefined,
    readOnly:
      onlyReads &&
      outputs.length === 0 &&
      given.open.length === 0 &&
      !options.has('--git-dir') &&
      !options.has('--bare'),
    files: [...given.files, ...operandFiles(name, given, rest), ...files],
    outputs: name === 'config' ? undefined : outputs,
    chdir: options.get('-C'),
    plainWords: command.length < args.length ? [{ text: 'git' }, ...command] : undefined,
  };
}

function lists(name: string, args: readonly Word[]): boolean {
  const form = LISTINGS.get(name);
  return (
    !!form &&
    args.every((word) => isKnown(word) && word.text !== '') &&
    form.test(args.map(({ text }) => text).join(' '))
  );
}

function startsProgram(name: string, operands: readonly Word[], onlyLists: boolean): boolean {
  if (RUNS_OTHERS.test(name) || operands.some(({ text }) => text.startsWith('ext::'))) return true;
  if (name === 'bisect' || name === 'submodule') {
    return operands.some((word) => !isKnown(word) || /^(?:run|foreach|visualize|view)$/.test(word.text));
  }
  if (name !== 'config' || onlyLists || operands[0]?.text === 'get') return false;
  const [key, value] = operands.slice(operands[0]?.text === 'set' ? 1 : 0);
  return value !== undefined && !HARMLESS_SETTING.test(key?.text ?? '');
}

/** An operand may as well be a revision or a remote. `HEAD:path` names a file too. */
function operandFiles(name: string, { operands, options }: Arguments, args: readonly Word[]): FileArgument[] {
  if (options.has('--no-index')) {
    return guessing(name === 'grep' && operands.length < 2 ? HERE : operands, 'read', 'all');
  }
  // It compares names with the ignore rules, and opens none of the files.
  if (name === 'check-ignore') return [];
  if (name === 'restore' && !options.has('-S')) return using(operands, 'write');
  const dashes = name === 'checkout' ? args.findIndex(({ text }) => text === '--') : -1;
  if (dashes >= 0) return using(args.slice(dashes + 1), 'write');
  if (name === 'rm' || name === 'mv') return [...using(operands, 'write', 'all'), ...guessing(operands)];
  const paths = operands
    .filter(({ text }) => !/^:(?:[!^]|\(exclude\))/.test(text))
    .map((word) => (word.text.includes(':') ? { text: word.text.replace(/^[^:]*:/, '') } : word));
  return guessing(paths, WRITES_OPERANDS.test(name) ? 'write' : 'read');
}
