// A user who does what skillkeep prints, and nothing else.
import fs from 'node:fs';
import { join } from 'node:path';
import { readFiles } from '../../support/files.js';
import { git } from '../../support/git.js';
import { expectTrulyOk, losingNothing } from './oracle.js';

const MOST_HINTS = 12;
const MARKED_LINE = /^(?:<{7} .*|={7}|>{7} .*)\n/gm;

/** Keeps both sides of every conflict in the items' own files. */
function settleMarkedLines({ root }) {
  const folder = join(root, '.agents');
  for (const [path, text] of Object.entries(readFiles(folder))) {
    if (/^(?:skills|agents|plugins|disabled|disabled-plugins)\//.test(path) && typeof text === 'string')
      fs.writeFileSync(join(folder, path), text.replace(MARKED_LINE, ''), 'latin1');
  }
}

/** Does the part of a hint that is no command. What is to be deleted is moved aside, as its owner would. */
function doByHand(actor, hint) {
  const aside =
    /with other files at (\S+)\. Move|reads other files, at (\S+)\. Move|still load (\S+)\. Move/.exec(hint);
  if (aside)
    fs.renameSync(aside.slice(1).find(Boolean), join(fs.mkdtempSync(join(actor.home, 'aside-')), 'item'));
  if (/Settle the marked lines/.test(hint)) settleMarkedLines(actor);
  const marked = /(skillkeep\.(?:json|lock)).*(?:Keep one side|Settle the marked lines)/.exec(hint)?.[1];
  if (marked) git(actor.dir, 'checkout', '-q', '--ours', '--', marked);
}

/** The first thing that a command's JSON asks the user to do. */
function hintIn({ error, results = [], code }, isCheck) {
  if (error) return `${error.message} ${error.hint}`;
  const isOpen = ({ status }) =>
    isCheck ? !['ok', 'missing-lock'].includes(status) : ['conflict', 'error'].includes(status);
  const row = code !== 0 && results.find(isOpen);
  return row ? (row.error?.hint ? `${row.error.message} ${row.error.hint}` : row.message) : undefined;
}

/** Follows the hints of `check`, and of the commands that it names, until it passes. Gives their number. */
export async function followHints(actor, log) {
  const check = ['check', ...(actor.global ? ['-g'] : [])];
  let args = check;
  for (let count = 0; count <= MOST_HINTS; ) {
    const mayDisplace = args.includes('--force');
    const output = await losingNothing(actor, mayDisplace, () => actor.json(...args));
    const hint = hintIn(output, args === check);
    log(`  ${args.join(' ')} -> ${hint ?? output.code}`);
    if (!hint && args === check) {
      for (const row of output.results.filter(({ status }) => status === 'ok')) expectTrulyOk(actor, row);
      return count;
    }
    if (hint) {
      count++;
      doByHand(actor, hint);
    }
    args = /"skillkeep ([^"]+)"/.exec(hint ?? '')?.[1].split(' ') ?? check;
  }
  throw new Error('The hints go round in a circle.');
}
