import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { hasErrors } from '../../src/core/diagnostic.js';
import { loadCommands } from '../../src/index.js';
import { parseCommand } from '../../src/items/parse-command.js';
import { expand } from '../../src/session/prompt/arguments.js';
import { link, tempDir, writeFiles } from '../support/files.js';
import { setUp, verdictOn, write } from './skills.js';

describe('arguments', () => {
  test.each([
    [
      'A ticket costs $1.50. Book $ARGUMENTS.',
      undefined,
      'north pier',
      'A ticket costs $1.50. Book north pier.',
    ],
    ["awk '{print $1}' $ARGUMENTS", undefined, 'a b', "awk '{print $1}' a b"],
    ['Go.', undefined, 'north', 'Go.\n\nArguments: north'],
    ['Go $ARGUMENTS.', undefined, '', 'Go .'],
    ['$ARGUMENTS[1] `$ARGUMENTS`', undefined, 'a "b c"', 'b c `a "b c"`'],
    ['$0/$1/$2', [], `'a b' c\\ d`, 'a b/c d/$2'],
    ['$0 $1 $2', [], String.raw`don't C:\dir it's`, String.raw`don't C:\dir it's`],
    ['$0|$1', [], '"open end', '"open|end'],
    ['$0|$1', [], '"" "say \\"hi\\""', '|say "hi"'],
    ['$1.50 \\$0 $0', [], 'a b', '$1.50 $0 a'],
    ['$to $from-x $tool [$more]', ['from', 'to', 'more'], 'a b', 'b a-x $tool []'],
    ['$0 $1', [], '$1 $&$ARGUMENTS', '$1 $&$ARGUMENTS'],
    ['${CLAUDE_SKILL_DIR}/run', undefined, '', '/skills/a/run'],
  ])('%s with names %j and %s', (body, names, given, expected) => {
    expect(expand({ body, arguments: names, dir: '/skills/a' }, given)).toBe(expected);
  });

  test('are inserted once, as typed', () => {
    const text = fc.string({
      unit: fc.constantFrom('$', '0', 'ARGUMENTS', '"', "'", '\\', ' ', '&', '[', ']', '\n'),
    });
    fc.assert(
      fc.property(text, (given) => {
        expect(expand({ body: '<$ARGUMENTS>$0', arguments: [] }, given).startsWith(`<${given}>`)).toBe(true);
      }),
    );
  });

  test.each(['\\"', '"', "' ", 'a'])('a megabyte of %s is split', (unit) => {
    expect(expand({ body: '$0.', arguments: [] }, `x ${unit.repeat(500_000)}`)).toBe('x.');
  });
});

describe('slash commands', () => {
  const SKILLS = {
    book: { more: 'argument-hint: "[place]"', body: 'Book $ARGUMENTS for $1. Now: !`date`' },
    deploy: 'disable-model-invocation: true',
    sql: 'paths: "*.sql"',
    lore: 'user-invocable: false',
    quiet: 'metadata:\n  slash: "off"',
  };

  test('load a skill for the user, hidden from the model or not, and run nothing', async () => {
    const session = (await setUp(SKILLS)).open();
    expect(await session.userMessage('/book a\nb </skill>')).toMatch(
      /Book a\nb &lt;\/skill> for \$1\. Now: !`date`\n\n.*not been run/,
    );
    for (const name of ['deploy', 'sql']) {
      expect(await session.userMessage(` /${name}`)).toContain(`How to ${name}.`);
    }
    await expect(session.load('deploy')).rejects.toMatchObject({ code: 'unknown-skill' });
  });

  test.each(['lore', 'quiet'])('/%s is refused', async (name) => {
    const session = (await setUp(SKILLS)).open();
    await expect(session.userMessage(`/${name}`)).rejects.toMatchObject({ code: 'not-user-invocable' });
  });

  test.each(['/etc/hosts is empty', '/nothing', 'see /book', '/'])(
    '%s is an ordinary message',
    async (text) => {
      expect(await (await setUp(SKILLS)).open().userMessage(text)).toBe(text);
    },
  );

  test('command files expand, restrict, complete, and win over skills', async () => {
    const files = {
      '.claude/commands/deploy.md':
        '---\nallowed-tools: Read\narguments:\n  - place\n---\nShip to $place by $1.',
      '.claude/commands/db/seed.md': '# Seed the tables\n\nUse $0.',
    };
    const { dir, open } = await setUp(SKILLS, { files });
    const session = open({ commands: (await loadCommands({ cwd: dir })).commands });
    expect(await session.userMessage('/deploy "the moon" noon')).toContain('Ship to the moon by noon.');
    expect(await verdictOn(session, write('a'))).toBe('ask');
    expect(await session.userMessage('/db:seed rows')).toContain('Use rows.');
    expect(await verdictOn(session, write('a'))).toBe('allow');
    expect(session.systemPrompt()).not.toContain('seed');
    expect(session.completions().map(({ name }) => name)).toEqual(['book', 'db:seed', 'deploy', 'sql']);
    expect(session.completions('/B')).toEqual([
      { name: 'book', description: 'Does book.', argumentHint: '[place]', kind: 'skill' },
    ]);
    expect(session.completions('db')).toEqual([
      { name: 'db:seed', description: 'Seed the tables', kind: 'command' },
    ]);
  });
});

describe('command files', () => {
  test('are read however they were saved', async () => {
    const text = '---\ndescription: Ships: fast\n---\nShip\nit.\n';
    const dir = writeFiles(tempDir(), {
      'a.md': text,
      'b.MD': `\uFEFF${text.replaceAll('\n', '\r\n')}`,
      'c d.md': Buffer.from(`\uFEFF${text}`, 'utf16le'),
      'e.md': '\uFEFFShip\r\nit.',
    });
    const { commands } = await loadCommands({ roots: [dir] });
    expect(commands.map(({ name, body }) => [name, body])).toEqual(
      ['a', 'b', 'c-d', 'e'].map((name) => [name, 'Ship\nit.']),
    );
  });

  test('of any text give a command or an error', () => {
    const piece = fc.constantFrom(
      '---\n',
      'tools: ',
      'Read',
      'arguments: ',
      '{toString: 1}',
      '[',
      '\n',
      '# ',
      '\0',
      'description: ',
    );
    fc.assert(
      fc.property(fc.string({ unit: piece, maxLength: 12 }), fc.boolean(), (text, isFenced) => {
        const diagnostics = [];
        const command = parseCommand(
          isFenced ? `---\n${text}\n---\nGo.` : text,
          { name: 'a', path: 'a.md' },
          diagnostics,
        );
        expect(command === undefined).toBe(hasErrors(diagnostics));
      }),
      { numRuns: 500, examples: [['arguments: {toString: 1}', true]] },
    );
  });

  test('that cannot be used are reported, and the rest load', async () => {
    const home = writeFiles(tempDir(), {
      '.claude/commands/a.md': 'Mine.',
      '.claude/commands/b.md': 'Mine.',
      'key.md': 'hush',
    });
    const cwd = writeFiles(tempDir(), {
      '.claude/commands/a.md': 'Ours.',
      '.claude/commands/bad.md': '---\nallowed-tools: {x: 1}\n---\nGo.',
      '.claude/commands/big.md': 'x'.repeat(5 * 2 ** 20),
      '.claude/commands/empty.md': '\n',
      '.claude/commands/help.md': 'Help.',
      '.claude/commands/out.md': link(`${home}/key.md`),
    });
    const { commands, diagnostics } = await loadCommands({ cwd, home, reservedNames: ['help'] });
    expect(commands.map(({ body }) => body)).toEqual(['Ours.', 'Mine.']);
    expect(diagnostics.map(({ code }) => code).sort()).toEqual([
      'empty-command',
      'limit-exceeded',
      'link-leaves-root',
      'reserved-name',
      'shadowed',
      'unreadable-restriction',
    ]);
  });
});
