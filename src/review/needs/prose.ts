// Where a place in a Markdown text is: its sentence, its line and its section.

const SENTENCE_END = /(?<!\be\.g|\bi\.e)[.!?]["*)]*\s+(?=[A-Z*`])|\n\s*(?:\n|[-*|#>]\s|\d+\.\s)/;
const REACH = 400;

interface Part {
  readonly start: number;
  readonly heading: string;
  /** The heading and those above it, the title aside. */
  readonly headings: readonly string[];
  readonly isCode: boolean;
}

export interface Passage extends Omit<Part, 'start'> {
  readonly isFrontmatter: boolean;
  readonly sentence: string;
  /** The sentence, the line and the paragraph, each up to the place. */
  readonly before: string;
  readonly line: string;
  readonly paragraph: string;
}

/** The text from the last `separator` up to `index`. */
export function lastPart(text: string, index: number, separator: string | RegExp): string {
  return (
    text
      .slice(Math.max(0, index - REACH), index)
      .split(separator)
      .at(-1) ?? ''
  );
}

/** The layout of one Markdown text, worked out once for all of its references. */
export class Prose {
  readonly #text: string;
  readonly #bodyStart: number;
  /** Where the heading or the fence changes, in order. */
  readonly #parts: Part[] = [];

  constructor(text: string) {
    this.#text = text;
    this.#bodyStart = text.startsWith('---') ? text.indexOf('\n---') : 0;
    let [heading, fence] = ['', ''];
    let headings: string[] = [];
    for (const { 1: mark, 2: level = '', 3: title, index } of text.matchAll(
      /^(?:[ \t]*(`{3,}|~{3,})|(#{1,6}) (.*))/gm,
    )) {
      if (mark && (!fence || mark.startsWith(fence))) fence = fence ? '' : mark;
      else if (title && !fence) {
        heading = title;
        headings =
          level === '#' ? [] : [...Array.from(level.slice(2), (_, depth) => headings[depth] ?? ''), title];
      }
      this.#parts.push({ start: index, heading, headings, isCode: fence !== '' });
    }
  }

  passageAt(index: number): Passage {
    const { heading = '', headings = [], isCode = false } = this.#partAt(index) ?? {};
    const before = lastPart(this.#text, index, SENTENCE_END);
    return {
      heading,
      headings,
      isCode,
      isFrontmatter: index < this.#bodyStart,
      sentence: before + (this.#text.slice(index, index + REACH).split(SENTENCE_END, 1)[0] ?? ''),
      before,
      line: lastPart(this.#text, index, '\n'),
      paragraph: lastPart(this.#text, index, '\n\n'),
    };
  }

  #partAt(index: number): Part | undefined {
    let [low, high] = [0, this.#parts.length];
    while (low < high) {
      const middle = (low + high) >> 1;
      if ((this.#parts[middle]?.start ?? 0) <= index) low = middle + 1;
      else high = middle;
    }
    return this.#parts[low - 1];
  }
}
