import type { LoadedSkill } from '../../catalog/types.js';
import { SkillkeepError } from '../../core/errors.js';
import { checkValue, LIST } from '../../core/options.js';
import type { SkillMetadata } from '../../format/skill.js';
import { escapeAttribute, escapeBody, escapeText } from './markup.js';

type ListedSkill = Pick<SkillMetadata, 'name' | 'description' | 'whenToUse'>;
type RenderableSkill = Pick<LoadedSkill, 'name'> &
  Partial<Pick<LoadedSkill, 'body' | 'path' | 'dir' | 'resources'>>;

const MOST_RESOURCES_LISTED = 100;

const CATALOG_GUIDANCE =
  'Each skill below holds instructions for one kind of task. If one fits the task at hand, call the `skill` ' +
  'tool with its name before you answer, and follow it even where your training suggests otherwise. ' +
  'If no skill fits, carry on without one.';

const SEARCH_GUIDANCE =
  'Before a task that no skill above clearly fits, call `search_skills` with a few words about it.';

const HINT_LEAD =
  'Not from the user: these skills may fit the message above. Load one with the `skill` tool if it does.';

const PROMOTION_LEAD =
  'A file that you just worked on has brought more skills into play. You can load them now:';

// Without this instruction, a model tends to imitate nearby code and never load the skill.
const PROMOTION_GUIDANCE =
  'If one fits your next step, call the `skill` tool before you take that step. What it says outranks both ' +
  'your training and the style that nearby code suggests. If none fits, carry on without one.';

const TRIGGER_PHRASE = [
  'use (?:this skill )?when',
  '(?:auto-)?invoke when',
  'triggers? on',
  'called when',
  'must (?:trigger|invoke|be invoked) when',
].join('|');
const ANY_TRIGGER = new RegExp(`\\b(?:${TRIGGER_PHRASE})\\b`, 'i');
const LEADING_TRIGGER = new RegExp(`^(?:${TRIGGER_PHRASE})\\b[\\s:,;.-]*`, 'i');

/**
 * The listing for a system prompt, in the caller's order, or `''` for no skills. It starts with a blank
 * line, so that it can be appended to any prompt. Paths are left out: they cost tokens in every request
 * and are of no use until a skill is loaded.
 *
 * @example
 * const system = `You are a helpful agent.${renderCatalog(catalog.skills)}`;
 */
export function renderCatalog(skills: readonly ListedSkill[]): string {
  checkValue('skills', skills, { ...LIST, expected: 'catalog.skills' });
  if (skills.length === 0) return '';
  return `\n\n${CATALOG_GUIDANCE}\n\n${renderEntries(skills)}`;
}

/** The listing of a catalog that is too large to show whole. */
export function renderPartialCatalog(
  described: readonly ListedSkill[],
  names: readonly string[],
  omitted: number,
): string {
  const count = `${omitted} ${omitted === 1 ? 'skill is' : 'skills are'} not shown.`;
  if (described.length + names.length === 0) {
    return `\n\n${count} Find one for a task with \`search_skills\`, and load it with \`skill\`.`;
  }
  const parts = [
    CATALOG_GUIDANCE,
    ...(described.length > 0 ? [renderEntries(described)] : []),
    ...(names.length > 0 ? [`<more_skills>\n${names.map(escapeAttribute).join(', ')}\n</more_skills>`] : []),
    `${omitted > 0 ? count : 'Descriptions are cut short.'} ${SEARCH_GUIDANCE}`,
  ];
  return `\n\n${parts.join('\n\n')}`;
}

export function renderEntries(skills: readonly ListedSkill[]): string {
  return listing(skills.map(catalogEntry));
}

/** Suggested skills, to append to a user's message. */
export function renderHints(skills: readonly ListedSkill[]): string {
  if (skills.length === 0) return '';
  const lines = skills.map(
    ({ name, description }) => `- ${escapeAttribute(name)}: ${escapeText(description.replace(/\s+/g, ' '))}`,
  );
  return `\n\n<skill_hints>\n${HINT_LEAD}\n${lines.join('\n')}\n</skill_hints>`;
}

export function renderSkillFile(name: string, path: string, text: string): string {
  const attributes = `skill="${escapeAttribute(name)}" path="${escapeAttribute(path)}"`;
  return `<skill_file ${attributes}>\n${escapeBody(text)}\n</skill_file>`;
}

/** The skill with at most `most` characters of its description, cut between words where it has any. */
export function shortened(skill: ListedSkill, most: number): ListedSkill {
  if (skill.description.length <= most) return skill;
  const start = skill.description.slice(0, most).replace(/\s\S{0,20}$|\p{Cs}$/u, '');
  return { name: skill.name, description: `${start}…` };
}

/** Announces skills whose `paths` match a file that the model has touched, each with when to use it. */
export function renderPromotion(skills: readonly ListedSkill[]): string {
  if (skills.length === 0) return '';
  return `${PROMOTION_LEAD}\n\n${listing(skills.map(promotionEntry))}\n\n${PROMOTION_GUIDANCE}`;
}

/**
 * One skill's instructions, with its folder and the names of its other files. Unlike `session.load`, it expands
 * no placeholder and applies no restriction.
 *
 * @example
 * const text = renderSkill(await catalog.load('code-review'));
 */
export function renderSkill({ name, body, path, dir, resources = [] }: RenderableSkill): string {
  if (body === undefined) {
    throw new SkillkeepError(
      'not-loaded',
      `The skill "${name}" has no body.`,
      'Pass what catalog.load() gives.',
    );
  }
  const location = path === undefined ? '' : ` location="${escapeAttribute(path)}"`;
  const parts = [
    ...(dir === undefined
      ? []
      : [`Relative paths in this skill start from its folder, ${escapeAttribute(dir)}`]),
    escapeBody(body),
    ...(resources.length === 0 ? [] : [resourceListing(resources)]),
  ];
  return `<skill name="${escapeAttribute(name)}"${location}>\n${parts.join('\n\n')}\n</skill>\n`;
}

/** One skill's entry in the text of `renderCatalog`. */
export function catalogEntry({ name, description }: ListedSkill): string {
  return entry(name, description, '');
}

function promotionEntry(skill: ListedSkill): string {
  if (!skill.whenToUse) return catalogEntry(skill);
  const { description, whenToUse } = withoutRepeatedTrigger(skill.description.trim(), skill.whenToUse.trim());
  return entry(skill.name, description, element('when-to-use', whenToUse));
}

/** Cuts a "Use when…" sentence from the description, since `when_to_use` says the same beside it. */
function withoutRepeatedTrigger(
  description: string,
  whenToUse: string,
): { description: string; whenToUse: string } {
  const at = description.search(ANY_TRIGGER);
  return {
    description: at > 0 ? description.slice(0, at).trimEnd().replace(/\.$/, '') : description,
    whenToUse: whenToUse.replace(LEADING_TRIGGER, '') || whenToUse,
  };
}

function entry(name: string, description: string, more: string): string {
  return `  <skill>\n${element('name', name)}${element('description', description)}${more}  </skill>\n`;
}

function element(tag: string, text: string): string {
  return `    <${tag}>${escapeText(text.trim())}</${tag}>\n`;
}

function listing(entries: readonly string[]): string {
  return `<available_skills>\n${entries.join('')}</available_skills>`;
}

function resourceListing(resources: readonly string[]): string {
  const lines = resources.slice(0, MOST_RESOURCES_LISTED).map(escapeAttribute);
  if (resources.length > lines.length) lines.push(`(and ${resources.length - lines.length} more)`);
  return `<skill_resources>\n${lines.join('\n')}\n</skill_resources>`;
}
