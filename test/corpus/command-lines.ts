import { createHash } from 'node:crypto';
import MarkdownIt from 'markdown-it';
import { parse } from 'unbash';
import { markdownFiles } from '../support/corpus.js';

/**
 * Every distinct command line in the skills' `bash`, `sh`, `shell` and `zsh` code blocks. A line is a top-level
 * statement, with those that share a line of text with it, so a loop or a here-document stays whole. Blocks that
 * are not valid bash, such as those with `<placeholders>` at a line's end, are left out. A hash of the line picks its half.
 */
export function commandLines(root) {
  const markdown = new MarkdownIt().disable('inline');
  const lines = new Set();
  for (const { text } of markdownFiles(root)) {
    for (const { type, info, content } of markdown.parse(text, {})) {
      if (type !== 'fence' || !/^(?:bash|sh|shell|zsh)\b/.test(info)) continue;
      for (const line of linesOf(content.replace(/^\$ /gm, ''))) lines.add(line);
    }
  }
  return [...lines].map((line) => ({ line, half: createHash('sha256').update(line).digest()[0] % 2 }));
}

function linesOf(block) {
  const { commands, errors } = parse(block);
  if (errors?.length) return [];
  const starts = commands
    .filter(({ pos }, at) => at === 0 || block.slice(commands[at - 1].end - 1, pos).includes('\n'))
    .map(({ pos }) => pos);
  return starts.map((start, at) => block.slice(start, starts[at + 1]).replace(/(?:\n[ \t]*(?:#.*)?)+$/, ''));
}
