// The parser takes longer to load than all else that `validate` does, so callers import this file only at need.
import MarkdownIt from 'markdown-it';

const parser = new MarkdownIt({ html: true });
/** Most of the time goes into the text within blocks, and few blocks hold a link. */
const blockParser = new MarkdownIt({ html: true }).disable('inline');
for (const each of [parser, blockParser]) each.normalizeLink = (target) => target;

export interface Block {
  /** Lines from the start of the text. */
  readonly offset: number;
  readonly text: string;
}

/** The targets of links and images, each with the block that it stands in. Code holds none. */
export function linksIn(markdown: string): Block[] {
  let offset = 0;
  const definitions = {};
  return blockParser.parse(markdown, definitions).flatMap(({ map, type, content }) => {
    offset = map?.[0] ?? offset;
    const hasLink = type === 'inline' && content.includes(']');
    const children = hasLink ? parser.parseInline(content, definitions)[0]?.children : [];
    const targets = (children ?? []).flatMap((token) => token.attrGet('href') ?? token.attrGet('src') ?? []);
    return targets.map((text) => ({ offset, text: String(text) }));
  });
}

/** The content of the code blocks that are marked with one of `languages`. */
export function codeIn(markdown: string, languages: RegExp): Block[] {
  return blockParser
    .parse(markdown, {})
    .filter(({ type, info }) => type === 'fence' && languages.test(info.trim()))
    .map(({ map, content }) => ({ offset: (map?.[0] ?? 0) + 1, text: content }));
}
