// Spells a call as rules. Only those are recorded, so this file decides which of a call's words are kept.
import { existsSync } from 'node:fs';
import { extname, join } from 'node:path';
import { readTextIfExists } from '../../disk/files.js';
import type { GitView } from '../../disk/git-view.js';
import { SKILL_FILE } from '../../format/skill.js';
import { type Action, type FileUse, isKnown, isUnclear } from '../../policy/action.js';
import { FileLocator, type Location, pathBelow } from '../../policy/file-locator.js';
import { isUnlisted } from '../../policy/shell/line.js';
import type { Tool } from '../../policy/tools.js';
import type { Restriction } from '../../policy/types.js';
import { DISK } from '../../project/disk-resolver.js';
import {
  GROUPS,
  HAS_SUBCOMMANDS,
  isPlainName,
  SUBCOMMANDS,
  USUAL_EXTENSIONS,
  USUAL_FOLDERS,
  USUAL_SUBDOMAINS,
} from './vocabulary.js';

export class RuleWriter {
  readonly #root: string;
  readonly #skill: Restriction;
  readonly #git: GitView;
  readonly #locator = new FileLocator(DISK);
  #skillWords?: ReadonlySet<string>;

  constructor(root: string, skill: Restriction, git: GitView) {
    this.#root = root;
    this.#skill = skill;
    this.#git = git;
  }

  /** Lists of rules that may cover the actions, the narrowest first. */
  candidates({ kind, reads }: Tool, name: string, actions: readonly Action[]): string[][] {
    const written = actions.flatMap(({ files }) =>
      files.filter(({ access, guessed }) => access === 'write' && !guessed),
    );
    const writes = written.flatMap((file) => this.#writeRules(kind === 'shell' ? 'Write' : name, file));
    if (kind === 'write') return [writes, [name]];
    if (kind === 'fetch') return [actions.map(({ target }) => this.#fetchRule(name, target)), [name]];
    if (kind !== 'shell') return [[name]];
    const commandRules = (spell: (action: Action) => string | undefined, asRead = reads): string[] =>
      actions.flatMap((action) => {
        if (asRead && !action.changes) return 'Read';
        if (isUnclear(action)) return [];
        if (!action.words) return action.implied || action.changes ? [] : 'Read';
        const command = !action.implied && spell(action);
        return command ? `${name}(${command}${command.endsWith('*') ? '' : ':*'})` : [];
      });
    const spell = (action: Action): string | undefined => this.#script(action) ?? this.#command(action);
    const narrow = commandRules(spell);
    const byProgram = commandRules((action) => this.#program(action));
    return [
      [...narrow, ...writes],
      // A redirection, or syntax such as `x=1`, needs some rule for the shell.
      [...commandRules(spell, false), ...writes],
      [...narrow, ...writes, `${name}(true)`],
      [...byProgram, ...writes],
      [name, ...writes],
      [name, 'Write'],
    ];
  }

  #program({ words: [first] = [] }: Action): string | undefined {
    const name = first?.text.replace(/^(\/usr)?\/bin\//, '') ?? '';
    const isNamed =
      /^[\w.+[-]+$/.test(name) && (!isUnlisted(name) || isPlainName(name) || this.#isInSkill(name));
    return isNamed ? first?.text : undefined;
  }

  #command(action: Action): string | undefined {
    const program = this.#program(action);
    if (!program || !HAS_SUBCOMMANDS.has(action.program ?? '')) return program;
    const args = action.words?.slice(1).map(({ text }) => text) ?? [];
    const kept = [program];
    if (action.program === 'git' && args[0] === '-C') {
      args.splice(0, 2);
      kept.push('-C *');
    }
    for (const arg of args.slice(0, 3)) {
      if (SUBCOMMANDS.has(arg) || GROUPS.has(arg)) kept.push(arg);
      if (!GROUPS.has(arg)) break;
    }
    return kept.at(-1) === '-C *' ? program : kept.join(' ');
  }

  /** A file of the skill's or its plugin's goes by its name, and one of the project's by its folder. */
  #script(action: Action): string | undefined {
    const { script, words = [] } = action;
    const at = words.findIndex(({ text }) => text === script?.word.text);
    const program = at === 1 && this.#program(action);
    if (!script || !isKnown(script.word) || !(at === 0 || program)) return undefined;
    const start = program ? `${program} ` : '';
    const [{ real = '' } = {}] = this.#locator.named(script) ?? [];
    const { dir, pluginRoot } = this.#skill;
    for (const [variable, folder] of Object.entries({
      CLAUDE_SKILL_DIR: dir,
      CLAUDE_PLUGIN_ROOT: pluginRoot,
    })) {
      const path = folder && pathBelow(this.#locator.place(folder).real, real);
      if (path && /^[\w./-]+$/.test(path) && existsSync(real)) return `${start}\${${variable}}/${path}`;
    }
    const [, dot = '', folder] = /^(\.\/)?(?!\.\/)([^/]+)\//.exec(script.word.text) ?? [];
    if (folder && this.#isKnownName(folder)) return `${start}${dot}${folder}/*`;
    if (!folder && this.#isKnownName(script.word.text.replace(/^\.\//, ''))) return start + script.word.text;
    if (script.word.text.startsWith('./')) return `${start}./*`;
    return at === 0 && pathBelow(this.#root, real) ? `\${CLAUDE_PROJECT_DIR}/*` : undefined;
  }

  /** Of a path, only the name at the top of the project is kept, and only if that is known beforehand. */
  #writeRules(tool: string, file: FileUse): string[] {
    const rule = ({ real }: Location): string => {
      const [top, ...rest] = pathBelow(this.#root, real)?.split('/') ?? [];
      if (top === undefined)
        return pathBelow(this.#locator.place('/tmp').real, real) ? `${tool}(//tmp/**)` : tool;
      const extension = rest.length === 0 ? extname(top).slice(1) : '';
      if (this.#isKnownName(top)) return `${tool}(./${top}${extension ? '' : '/**'})`;
      return USUAL_EXTENSIONS.has(extension) ? `${tool}(./*.${extension})` : `${tool}(./**)`;
    };
    return this.#locator.named(file)?.map(rule) ?? [tool];
  }

  /** What the model has just made may be named after anything, and what is committed was not. */
  #isKnownName(name: string): boolean {
    if (USUAL_FOLDERS.has(name)) return true;
    if (!/^\.?\w[\w.-]*$/.test(name)) return false;
    return this.#isInSkill(name) || !!this.#git.ask(this.#root, 'ls-tree', 'HEAD', '--', name);
  }

  /** A subdomain can carry a token, so an unusual one is left open. */
  #fetchRule(tool: string, host = ''): string {
    if (host === 'localhost' || host === '127.0.0.1' || this.#isInSkill(host))
      return `${tool}(domain:${host})`;
    const [, subdomain, domain] =
      /^(?:(.+?)\.)??([a-z\d-]+\.(?:(?:ac|com?|edu|gov|net|org)\.[a-z]{2}|[a-z]+))$/.exec(host) ?? [];
    if (!domain) return tool;
    return `${tool}(domain:${!subdomain || USUAL_SUBDOMAINS.has(subdomain) ? host : `*.${domain}`})`;
  }

  #isInSkill(word: string): boolean {
    const { dir } = this.#skill;
    this.#skillWords ??= new Set(
      (dir && readTextIfExists(join(dir, SKILL_FILE)))?.match(/\.?\w(?:[\w.-]*\w)?/g),
    );
    return this.#skillWords.has(word);
  }
}
