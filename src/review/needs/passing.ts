// Tells a passing mention, such as a "see also", from a place where the item relies on what it names.

import { MARKDOWN } from '../file-types.js';
import { anyOf } from '../patterns.js';
import type { PathReference, Reference } from './references.js';
import type { Target } from './targets.js';

const words = (list: string): RegExp => new RegExp(`\\b${anyOf(list)}\\b`, 'i');

const ASIDE_HEADING = words(String.raw`
  see\salso related further\sreading next\ssteps? what'?s\snext not\s(?:to\s|for\s)?use not\sfor out\sof\sscope
  alternatives? integration\swith other\sskills companions? cross-references? examples? don'?t\suse when\sto\suse troubleshooting
  tips notes recommend\w* follow-?ups?`);
/** Sections that describe, or that tell the user what to do afterwards. Files named in them may still be in use. */
const COMMENTARY_HEADING = words(String.raw`
  ^integrations? composability composes?\swith relationships? comparison limitations glossary mistakes error\s(?:handling|recovery) reminder
  (?:final|post-\w+)\ssummary`);
const STEP = /^\W*(?:\d|step\b|phase\b|stage\b)/i;
/** Users type `/name` too, so outside a step these words only tell the reader that it exists. */
const DESCRIBES = /\b(?:via|using|running|use)\s+(?:the\s+)?$/i;
const ASIDE = words(
  String.raw`see\salso related companion further\sreading for\smore for\s(?:\w+\s)?details learn\smore`,
);
const INSISTS = /\b(?:REQUIRED|PREREQUISITE|MUST)\b/;
/** Words of a sentence that sends the reader elsewhere, leaves the choice open, or speaks of somebody else's act. */
const OPTIONAL = words(String.raw`
  instead rather recommend\w* suggest\w* offer consider optional(?:ly)? if\s(?:available|present|needed) (?:if|where|when)\s(?:\S+\s){0,4}installed
  e\.g for\sexample such\sas alternatively may might can could want\w* prefer\w* already later again for\s(?:detailed|full|complete) next\s(?:\w+\s)?step
  (?:users?|developer|them|directed)\s(?:to|should|must|invokes) (?:is|are|was|were|been)\s\w+ed\s(?:via|using)`);
/** As in "To deploy it, use the x skill". */
const OTHER_TASK = /^\W*(?:for\b.*[,:]|to\b.*,)/is;
const LEADS_ELSEWHERE =
  /\b(?:not|never|don't|no|without|see|after|before|when|who|bad)\**\s+(?:\S+\s+){0,3}$|(?:→|->|—|–| - |\(|\|)[\s*]*(?:use|run)\s+(?:the\s+)?\W*$/i;
/** A whole skill, a folder or a page for people. A link to one is a signpost, unless the reader is told to follow it. */
const SIGNPOST = /\/(?:SKILL\.md|[\w-]+|(?:README|LICENSE|CONTRIBUTING|CHANGELOG)[\w.]*)$/;
/** The verb, at most three words, and the start of the link or the code span. */
const READ_ORDER =
  /(?<![\w-])(?:read|load|follow|invoke|run|apply|execute)\**:?\s+(?!is )(?:[\w*]+\s+){0,3}\**(?:\[[^\]]*\]\(|\[?`?)[^\s(]*$/i;
const USE_ORDER = /\b(?:use|using|copy|fill|consult|according to|defined in)\b[^|]*$/i;
/** A bare path that opens a list item, or follows a label or a word of use. Elsewhere the text only talks about it. */
const HANDS_OVER =
  /^(?:\s*[-*]|\s*\d+\.)?[\s*]*`$|:[\s*]*`$|\b(?:us(?:e|ing)|via|with|through|against|to|from|at|see|check|copy|call|runs?|read|load|python3?|node|bash|sh)[\s(:]+(?:\S+\s+){0,4}\S*$/i;
const EXAMPLE = /\b(?:for example|such as)\b/i;
const CONFORMS = /\b(?:per|against|vs)\s+\S*$/i;
/** The start of an image, or of an HTML comment. */
const UNSEEN = /!\[[^\]]*\]\($|<!--[^>]*$/;
const NEGATED = /\b(?:not|never|don't)\s+(?:\S+\s+){0,2}\S*$/i;
/** What the agent says to the user: text in an open quotation, or a line that is a choice or a check box. */
const OPEN_QUOTATION = /^[^"]*(?:"[^"]*"[^"]*)*"[^"]*$/;
const CHOICE = /^\W*(?:Options: |[A-E]\) |\[[A-E _]\] )/;
/** "If it passes: run /x" and "or use /x" advise the user on what comes next. */
const ADVICE = /\bif\b[^.]*:[\s*]*(?:run|use)\s+\W*$|\bor\s/i;
const UPKEEP_HEADING = words('install(?:ation|ing)? maint\\w+ contributing development');
const SENTENCE_END = /(?<!\be\.g|\bi\.e)[.!?]["*)]*\s+(?=[A-Z*`])|\n\s*(?:\n|[-*|#>]\s|\d+\.\s)/;
/** What the source's authors check their own work with. */
const AUTHORS_CHECK = /(?:^|\/)tests?\/|^scripts\/(?:validate|lint)[-_]skills\./;
const SAMPLE_HEADING = words('examples? output');
const COMMAND = /\b(?:python3?|node|bash|sh|source|run|tsx|bun|cat|cp|read|load)\s|^\s*\.?$/i;
const REACH = 400;

/** For a script or a data file. */
export function isInCommentOrMessage(text: string, index: number): boolean {
  return /^\s*(?:#|\/\/|\/?\*|(?:console\.\w+\(|print\(f?|echo )["'`][^"'`$]*$)/.test(
    lastPart(text, index, '\n'),
  );
}

/** The text from the last `separator` up to `index`. */
function lastPart(text: string, index: number, separator: string | RegExp): string {
  return (
    text
      .slice(Math.max(0, index - REACH), index)
      .split(separator)
      .at(-1) ?? ''
  );
}

/** A line that looks for one file in several places needs only the first. */
function isFallback({ form, path }: PathReference, line: string): boolean {
  return form === 'installed' && /\.\w+$/.test(path) && line.includes(path.slice(path.lastIndexOf('/')));
}

interface Part {
  readonly start: number;
  readonly heading: string;
  /** The heading and those above it, the title aside. */
  readonly headings: readonly string[];
  readonly isCode: boolean;
}

/** The layout of one Markdown text, worked out once for all of its references. */
export class Prose {
  readonly #text: string;
  readonly #isDefinition: boolean;
  readonly #bodyStart: number;
  /** Where the heading or the fence changes, in order. */
  readonly #parts: Part[] = [];

  constructor(text: string, isDefinition: boolean) {
    this.#isDefinition = isDefinition;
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

  isPassing(reference: Reference, { kind, path }: Target): boolean {
    const { form, index } = reference;
    if (form === 'declared' || form === 'plugin') return false;
    if ('path' in reference && reference.isUnsure) return true;
    const { heading = '', headings = [], isCode = false } = this.#partAt(index) ?? {};
    const isUnder = (pattern: RegExp): boolean => headings.some((each) => pattern.test(each));
    if (form === 'called') return /\bexamples?\b/i.test(heading);
    const before = lastPart(this.#text, index, SENTENCE_END);
    const sentence = before + (this.#text.slice(index, index + REACH).split(SENTENCE_END)[0] ?? '');
    const line = lastPart(this.#text, index, '\n');
    if (!('path' in reference)) {
      const isSpoken =
        OPEN_QUOTATION.test(lastPart(this.#text, index, '\n\n')) ||
        CHOICE.test(line) ||
        (/^\s*>/.test(line) && !INSISTS.test(line));
      if (isCode || index < this.#bodyStart || isSpoken || /(?:npm|yarn|bun) run $/.test(line)) return true;
      if (INSISTS.test(sentence)) return false;
      if (kind === 'skill' && (OTHER_TASK.test(before) || ADVICE.test(before))) return true;
      const isStep = heading === '' || STEP.test(line) || isUnder(STEP);
      if (!isStep && reference.text.startsWith('/') && DESCRIBES.test(before)) return true;
      return (
        isUnder(ASIDE_HEADING) ||
        isUnder(COMMENTARY_HEADING) ||
        ASIDE.test(sentence) ||
        OPTIONAL.test(sentence) ||
        LEADS_ELSEWHERE.test(before)
      );
    }
    if (isFallback(reference, line) || UNSEEN.test(line) || AUTHORS_CHECK.test(path)) return true;
    const isSignpost = SIGNPOST.test(reference.path);
    if (isCode) {
      const isSample = SAMPLE_HEADING.test(heading) && form === 'rooted' && !COMMAND.test(line);
      return (
        isSample ||
        (isSignpost && kind === 'skill') ||
        /\bsee:? `?$/i.test(line) ||
        UPKEEP_HEADING.test(heading)
      );
    }
    if (NEGATED.test(before)) return true;
    const isOrdered = READ_ORDER.test(before);
    if (INSISTS.test(isOrdered ? sentence : before.slice(-100))) return false;
    if (ASIDE_HEADING.test(heading) || ASIDE.test(sentence)) return true;
    if (isOrdered) return isSignpost && OPTIONAL.test(sentence);
    if (isSignpost || EXAMPLE.test(before)) return true;
    // Skills cross-link pages freely, and their other pages cite code. A script in SKILL.md is there to be used.
    if (MARKDOWN.test(reference.path)) return kind === 'skill' || !USE_ORDER.test(before);
    if (kind === 'skill' || !this.#isDefinition) return !USE_ORDER.test(before) && !CONFORMS.test(before);
    return form === 'rooted' && !HANDS_OVER.test(before);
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
