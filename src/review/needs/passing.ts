// Tells a passing mention, such as a "see also", from a place where the item relies on what it names.

import { MARKDOWN } from '../file-types.js';
import { anyOf } from '../patterns.js';
import { lastPart, type Passage, type Prose } from './prose.js';
import type { NameReference, PathReference, Reference } from './references.js';
import type { Target } from './targets.js';

const words = (list: string): RegExp => new RegExp(`\\b${anyOf(list)}\\b`, 'i');

const ASIDE_HEADING = words(String.raw`
  see\salso related further\sreading next\ssteps? what'?s\snext not\s(?:to\s|for\s)?use not\sfor out\sof\sscope
  alternatives? integration\swith other\sskills companions? cross-references? examples? don'?t\suse when\sto\suse troubleshooting
  tips notes recommend\w* follow-?ups?`);
const ASIDE = words(
  String.raw`see\salso related companion further\sreading for\smore for\s(?:\w+\s)?details learn\smore`,
);
const INSISTS = /\b(?:REQUIRED|PREREQUISITE|MUST)\b/;
/** Words of a sentence that sends the reader elsewhere, leaves the choice open, or speaks of somebody else's act. */
const OPTIONAL = words(String.raw`
  instead rather recommend\w* suggest\w* offer consider optional(?:ly)? if\s(?:available|present|needed)
  (?:if|where|when)\s(?:\S+\s){0,4}installed e\.g for\sexample such\sas alternatively may might can could
  want\w* prefer\w* already later again for\s(?:detailed|full|complete) next\s(?:\w+\s)?step
  (?:users?|developer|them|directed)\s(?:to|should|must|invokes) (?:is|are|was|were|been)\s\w+ed\s(?:via|using)`);

/** `isDefinition` tells SKILL.md, or a subagent's file, from the item's other pages. */
export function isPassing(
  reference: Reference,
  target: Target,
  prose: Prose,
  isDefinition: boolean,
): boolean {
  if (reference.form === 'declared' || reference.form === 'plugin') return false;
  if (!('path' in reference)) return isPassingName(reference, target, prose.passageAt(reference.index));
  return (
    reference.isUnsure || isPassingPath(reference, target, prose.passageAt(reference.index), isDefinition)
  );
}

/** For a script or a data file. */
export function isInCommentOrMessage(text: string, index: number): boolean {
  return /^\s*(?:#|\/\/|\/?\*|(?:console\.\w+\(|print\(f?|echo )["'`][^"'`$]*$)/.test(
    lastPart(text, index, '\n'),
  );
}

/** Sections that describe, or that tell the user what to do afterwards. Files named in them may still be in use. */
const COMMENTARY_HEADING = words(String.raw`
  ^integrations? composability composes?\swith relationships? comparison limitations glossary
  mistakes error\s(?:handling|recovery) reminder (?:final|post-\w+)\ssummary`);
const STEP = /^\W*(?:\d|step\b|phase\b|stage\b)/i;
/** Users type `/name` too, so outside a step these words only tell the reader that it exists. */
const DESCRIBES = /\b(?:via|using|running|use)\s+(?:the\s+)?$/i;
/** As in "To deploy it, use the x skill". */
const OTHER_TASK = /^\W*(?:for\b.*[,:]|to\b.*,)/is;
/** "If it passes: run /x" and "or use /x" advise the user on what comes next. */
const ADVICE = /\bif\b[^.]*:[\s*]*(?:run|use)\s+\W*$|\bor\s/i;
const LEADS_ELSEWHERE =
  /\b(?:not|never|don't|no|without|see|after|before|when|who|bad)\**\s+(?:\S+\s+){0,3}$|(?:→|->|—|–| - |\(|\|)[\s*]*(?:use|run)\s+(?:the\s+)?\W*$/i;
/** What the agent says to the user: text in an open quotation, or a line that is a choice or a check box. */
const OPEN_QUOTATION = /^[^"]*(?:"[^"]*"[^"]*)*"[^"]*$/;
const CHOICE = /^\W*(?:Options: |[A-E]\) |\[[A-E _]\] )/;

function isPassingName(reference: NameReference, { kind }: Target, passage: Passage): boolean {
  const { heading, headings, isCode, isFrontmatter, sentence, before, line, paragraph } = passage;
  if (reference.form === 'called') return /\bexamples?\b/i.test(heading);
  const isUnder = (pattern: RegExp): boolean => headings.some((each) => pattern.test(each));
  const isSpoken =
    OPEN_QUOTATION.test(paragraph) || CHOICE.test(line) || (/^\s*>/.test(line) && !INSISTS.test(line));
  if (isCode || isFrontmatter || isSpoken || /(?:npm|yarn|bun) run $/.test(line)) return true;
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

/** A whole skill, a folder or a page for people. A link to one is a signpost, unless the reader is told to follow it. */
const SIGNPOST = /\/(?:SKILL\.md|[\w-]+|(?:README|LICENSE|CONTRIBUTING|CHANGELOG)[\w.]*)$/;
/** The verb, at most three words, and the start of the link or the code span. */
const READ_ORDER =
  /(?<![\w-])(?:read|load|follow|invoke|run|apply|execute)\**:?\s+(?!is )(?:[\w*]+\s+){0,3}\**(?:\[[^\]]*\]\(|\[?`?)[^\s(]*$/i;
const USE_ORDER = /\b(?:use|using|copy|fill|consult|according to|defined in)\b[^|]*$/i;
const CONFORMS = /\b(?:per|against|vs)\s+\S*$/i;
/** A bare path that opens a list item, or follows a label or a word of use. Elsewhere the text only talks about it. */
const HANDS_OVER =
  /^(?:\s*[-*]|\s*\d+\.)?[\s*]*`$|:[\s*]*`$|\b(?:us(?:e|ing)|via|with|through|against|to|from|at|see|check|copy|call|runs?|read|load|python3?|node|bash|sh)[\s(:]+(?:\S+\s+){0,4}\S*$/i;
const NEGATED = /\b(?:not|never|don't)\s+(?:\S+\s+){0,2}\S*$/i;
/** The start of an image, or of an HTML comment. */
const UNSEEN = /!\[[^\]]*\]\($|<!--[^>]*$/;
/** What the source's authors check their own work with. */
const AUTHORS_CHECK = /(?:^|\/)tests?\/|^scripts\/(?:validate|lint)[-_]skills\./;
const UPKEEP_HEADING = words('install(?:ation|ing)? maint\\w+ contributing development');
const SAMPLE_HEADING = words('examples? output');
const COMMAND = /\b(?:python3?|node|bash|sh|source|run|tsx|bun|cat|cp|read|load)\s|^\s*\.?$/i;

/** Whether a link's target is material for the item's work, and not a citation or a signpost. */
export function isReliedOn(path: string, { heading, sentence, before }: Passage): boolean {
  if (SIGNPOST.test(path.replace(/\/$/, '')) || ASIDE_HEADING.test(heading) || ASIDE.test(sentence))
    return false;
  const isBackground = /(?:^|\/)(?:docs?|plans|specs|adrs?)\/|\/[A-Z_-]+\.md$/.test(path);
  return !isBackground || [READ_ORDER, USE_ORDER, CONFORMS].some((order) => order.test(before));
}

function isPassingPath(
  reference: PathReference,
  { kind, path }: Target,
  passage: Passage,
  isDefinition: boolean,
): boolean {
  const { form } = reference;
  const { heading, isCode, sentence, before, line } = passage;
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
  if (isSignpost) return true;
  // Skills cross-link pages freely, and their other pages cite code. A script in SKILL.md is there to be used.
  if (MARKDOWN.test(reference.path)) return kind === 'skill' || !USE_ORDER.test(before);
  if (kind === 'skill' || !isDefinition) return !USE_ORDER.test(before) && !CONFORMS.test(before);
  return form === 'rooted' && !HANDS_OVER.test(before);
}

/** A line that looks for one file in several places needs only the first. */
function isFallback({ form, path }: PathReference, line: string): boolean {
  return form === 'installed' && /\.\w+$/.test(path) && line.includes(path.slice(path.lastIndexOf('/')));
}
