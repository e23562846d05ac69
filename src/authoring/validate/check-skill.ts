import { countLines, trimBody } from '../../format/fences.js';
import type { Document } from '../../format/frontmatter.js';
import { nameFault } from '../../format/names.js';
import type { Skill } from '../../format/skill.js';
import { readSkillMetadata } from '../../items/parse-skill.js';
import { checkCommands, checkFencedCommands } from './check-commands.js';
import { checkInvisible } from './check-encoding.js';
import { checkFrontmatter, load, valueOn } from './check-frontmatter.js';
import { checkSkillKeys } from './check-keys.js';
import { checkLinks } from './check-links.js';
import { checkWrittenPaths } from './check-paths.js';
import { checkPluginRoot } from './check-plugin.js';
import { checkPositionals } from './check-positionals.js';
import { checkPaths, checkRules } from './check-rules.js';
import type { FileReport } from './file-report.js';
import type { NearbyFiles } from './nearby-files.js';
import { hasTrait } from './targets.js';

/** The specification advises this many lines; the characters catch a body of few, long lines. */
const MOST_BODY_LINES = 500;
const MOST_BODY_CHARACTERS = 40_000;
/** Some 25,000 tokens. A shorter body is only against advice; this one crowds out the task. */
const CROWDING_CHARACTERS = 100_000;

export interface Described {
  readonly name: string;
  readonly description: string;
  readonly descriptionLine: number;
}

/** `described` is there if it has a name and a description, and `skill` if it loads. */
export async function checkSkill(
  report: FileReport,
  dir: string,
  folderName: string | undefined,
  around: NearbyFiles,
): Promise<{ described?: Described; skill?: Skill }> {
  checkInvisible(report);
  const loaded = load(report, (document) => readSkillMetadata(document, folderName), { folderName });
  if (!loaded) return {};
  const { document, value: skill, loads } = loaded;
  const { fields, bodyLine } = document;
  checkFrontmatter(report, document);
  checkSkillKeys(report, fields);
  checkBody(report, document);
  checkPluginRoot(report, document, () => around.findPlugin(dir) !== undefined);
  await checkLinks(report, dir, bodyLine, around);
  checkWrittenPaths(report, dir, bodyLine, around);
  if (!skill) return {};
  checkAsciiName(report, document, skill.name);
  checkPositionals(report, document, skill);
  await checkFencedCommands(report, document);
  checkRules(report, fields, skill);
  checkPaths(report, fields, skill.paths);
  await checkCommands(report, bodyLine, { ...skill, dir });
  const { name, description } = skill;
  return {
    described: { name, description, descriptionLine: fields.lineOf('description') },
    skill: loads ? { ...skill, body: trimBody(document.body) } : undefined,
  };
}

/** The specification allows letters of any script. */
function checkAsciiName(report: FileReport, { fields }: Document, name: string): void {
  if (!hasTrait(report.target, 'needsAsciiName') || /^[ -~]*$/.test(name) || nameFault(name)) return;
  report.add('invalid-name', {
    severity: report.target === 'all' ? 'warning' : 'error',
    at: valueOn(report, fields.lineOf('name')),
    message: 'Copilot CLI skips a skill whose name is not ASCII.',
    hint: 'Name the skill and its folder with a to z, digits and hyphens.',
  });
}

function checkBody(report: FileReport, { body, bodyLine }: Document): void {
  if (!/\S/.test(body)) {
    const message = 'Nothing follows the frontmatter, so loading the skill tells the model nothing.';
    report.add('empty-body', {
      at: { line: bodyLine - 1 },
      message,
      hint: 'Write the instructions below it.',
    });
  }
  const lines = countLines(body.trimEnd());
  if (lines <= MOST_BODY_LINES && body.length <= MOST_BODY_CHARACTERS) return;
  report.add('oversized-body', {
    severity: body.length > CROWDING_CHARACTERS ? undefined : 'info',
    at: report.spanAt(report.offsetOf(bodyLine) + body.search(/\S|$/)),
    message: `The body has ${lines} lines and ${body.length} characters, all of which enter the context at once.`,
    hint: 'Keep it within 500 lines and 40,000 characters: move detail into files that it links to.',
  });
}
