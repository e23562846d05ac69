const ENTITIES: Readonly<Record<string, string>> = { '&': '&amp;', '<': '&lt;', '>': '&gt;', '"': '&quot;' };

/** Every tag that skillkeep puts in a prompt. */
const OUR_TAGS = ['available_skills', 'more_skills', 'skill_file', 'skill_hints', 'skill_resources', 'skill'];

// White space and invisible characters do not stop a model from reading a tag as one.
const HIDDEN = String.raw`\p{Cf}{0,64}`;
const GAP = String.raw`[\s\p{Cf}]*`;
const NAMES = OUR_TAGS.map((tag) => [...tag].join(HIDDEN)).join('|');
const OUR_TAG_OPENING = new RegExp(`[<＜](?=${GAP}(?:/${GAP})?(?:${NAMES})(?![\\w-]))`, 'giu');

export function escapeText(text: string): string {
  return text.replace(/[&<>]/g, (char) => ENTITIES[char] ?? char);
}

export function escapeAttribute(text: string): string {
  return text.replace(/[&<>"\p{Cc}]/gu, (char) => ENTITIES[char] ?? `&#${char.charCodeAt(0)};`);
}

/** Escapes skillkeep's own tags and nothing else, so that code in a body reads as it was written. */
export function escapeBody(text: string): string {
  return text.replace(OUR_TAG_OPENING, '&lt;');
}

/** The names of the skills whose rendered instructions appear in a text. */
export function skillsShownIn(text: string): string[] {
  return Array.from(text.matchAll(/^<skill name="([^"\n]*)"/gm), ([, name = '']) => unescaped(name));
}

/** The names of the skills in a listing. */
export function skillsListedIn(text: string): string[] {
  const described = Array.from(text.matchAll(/<name>([^<]*)<\/name>/g), ([, name = '']) => name);
  const named = /<more_skills>\n(.*)/.exec(text)?.[1]?.split(', ') ?? [];
  return [...described, ...named].map(unescaped);
}

function unescaped(text: string): string {
  return text.replace(/&#(\d{1,3});|&\w+;/g, (entity, code) =>
    code ? String.fromCharCode(code) : (Object.keys(ENTITIES).find((c) => ENTITIES[c] === entity) ?? entity),
  );
}
