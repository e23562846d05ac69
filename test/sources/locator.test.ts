import fc from 'fast-check';
import { expect, test } from 'vitest';
import { SkillkeepError } from '../../src/core/errors.js';
import { Layout } from '../../src/manager/installed/layout.js';
import { checkAllowed } from '../../src/sources/allowed.js';
import { isGitOrigin, remoteUrl } from '../../src/sources/git/remote-url.js';
import { locate } from '../../src/sources/locator.js';
import { tempDir, writeFiles } from '../support/files.js';

const { places, scope } = Layout.of({
  cwd: writeFiles(tempDir(), { 'kits/a/SKILL.md': '', 'c#/SKILL.md': '' }),
  home: tempDir(),
});
const read = (text) => JSON.parse(JSON.stringify(locate(text, places, scope)));
const github = (more) => ({ source_type: 'github', source: 'acme/kit', ...more });

test.each([
  ['acme/kit', github()],
  [' acme/kit.git\n', github()],
  ['acme/kit/skills/pdf/', github({ path: 'skills/pdf' })],
  ['acme/kit@pdf', github({ skill: 'pdf' })],
  ['acme/kit#v1@pdf', github({ ref: 'v1', skill: 'pdf' })],
  ['acme/kit@pdf#feature/x', github({ ref: 'feature/x', skill: 'pdf' })],
  ['acme/kit#pkg@1.0.0', github({ ref: 'pkg@1.0.0' })],
  ['github:acme/kit', github()],
  ['github.com/acme/kit', github()],
  ['https://www.github.com/acme/kit.git#v1', github({ ref: 'v1' })],
  ['https://github.com/acme/kit/tree/feature/x/my%20pdf', github({ refAndPath: 'feature/x/my pdf' })],
  ['https://github.com/acme/kit/blob/v1/pdf/SKILL.md?plain=1#L3', github({ refAndPath: 'v1/pdf/SKILL.md' })],
  [
    'https://raw.githubusercontent.com/acme/kit/refs/heads/main/pdf/SKILL.md',
    github({ refAndPath: 'main/pdf/SKILL.md', ref_type: 'branch' }),
  ],
  ['https://skills.sh/acme/kit/pdf', github({ skill: 'pdf' })],
  ['https://token@github.com/acme/kit', github({ secretUrl: 'https://token@github.com/acme/kit.git' })],
  [
    'https://github.com/acme/kit/archive/v1.zip',
    { source_type: 'url', source: 'https://github.com/acme/kit/archive/v1.zip' },
  ],
  [
    'https://ghe.example.com/acme/kit/tree/main/pdf',
    { source_type: 'git', source: 'https://ghe.example.com/acme/kit.git', refAndPath: 'main/pdf' },
  ],
  ['gitlab:acme/sub/kit', { source_type: 'git', source: 'https://gitlab.com/acme/sub/kit.git' }],
  [
    'https://git.example.com/a/b/c/-/raw/main/pdf/SKILL.md',
    { source_type: 'git', source: 'https://git.example.com/a/b/c.git', refAndPath: 'main/pdf/SKILL.md' },
  ],
  [
    'git@example.com:acme/kit.git#v1',
    { source_type: 'git', source: 'git@example.com:acme/kit.git', ref: 'v1' },
  ],
  ['ssh://git@example.com:2222/kit', { source_type: 'git', source: 'ssh://git@example.com:2222/kit' }],
  ['https://example.com', { source_type: 'any-url', source: 'https://example.com/' }],
  [
    'https://example.com/a.zip?v=2&token=x',
    {
      source_type: 'url',
      source: 'https://example.com/a.zip?v=2',
      secretUrl: 'https://example.com/a.zip?v=2&token=x',
    },
  ],
  ['npm:@acme/kit@^1.2', { source_type: 'npm', source: '@acme/kit', ref: '^1.2' }],
  ['kits/a', { source_type: 'local', source: './kits/a' }],
  ['./c#', { source_type: 'local', source: './c#' }],
])('%s', (text, expected) => {
  expect(read(text)).toEqual(expected);
});

test.each([
  ['', 'invalid-source'],
  ['pdf', 'invalid-source'],
  ['./nowhere', 'source-not-found'],
  ['http://example.com/a.zip', 'insecure-source'],
  ['http://127.0.0.1.example.com/r.git', 'insecure-source'],
  ['git://example.com/r.git', 'insecure-source'],
  ['ftp://example.com/a.zip', 'invalid-source'],
  ['ext::sh -c id', 'invalid-source'],
  ['npm:git+https://example.com/r', 'invalid-source'],
])('%j is refused', (text, code) => {
  expect(() => read(text)).toThrow(expect.objectContaining({ code }));
});

test('any text gives a locator without secrets or options in it, or a clear error', () => {
  const scrap = fc.constantFrom(
    'https://',
    'ssh://',
    'file://',
    'git+',
    'npm:',
    'gitlab:',
    'github.com/',
    'user:SECRET@',
    'a',
    '/',
    '-',
    '.git',
    '#',
    '@',
    ':',
    '%',
    '..',
    '?',
    ' ',
    '\0',
    '/tree/',
    '/-/',
  );
  fc.assert(
    fc.property(fc.array(scrap, { maxLength: 7 }), (parts) => {
      try {
        const locator = locate(parts.join(''), places, scope);
        if (/^https:\/\/user:SECRET@/.test(parts.join(''))) {
          expect(new URL(locator.source, 'https://x').password).toBe('');
        }
        if (isGitOrigin(locator)) {
          expect(remoteUrl(locator, scope.root)).toMatch(/^((https|ssh|file):\/\/[^-]|\w)/);
        }
      } catch (error) {
        expect(error).toBeInstanceOf(SkillkeepError);
      }
    }),
    { numRuns: 3000 },
  );
});

test.each([
  ['github.com/acme', 'ACME/kit', true],
  ['acme/*', 'git@github.com:acme/kit.git', true],
  ['https://github.com/acme/', 'acme/kit', true],
  ['github.com/acme', 'acme-evil/kit', false],
  ['github.com/acme', 'https://example.com/github.com/acme.git', false],
  ['github.com/acme', 'git@github.com:acme/../evil/kit.git', false],
  ['*.example.com', 'https://git.example.com/kit.git', true],
  ['*.example.com', 'https://evil.test/a.example.com/kit.git', false],
  ['npm:@acme/*', 'npm:@acme/kit', true],
  ['./kits', './kits/a', true],
  ['official', 'official/diagnose', true],
  ['official', 'acme/kit', false],
])('the pattern %s and the source %s: %s', (pattern, source, isAllowed) => {
  const files = [{ scope, settings: { allowedSources: [pattern] }, bases: [] }];
  const attempt = () => checkAllowed(locate(source, places, scope), scope.root, { files });
  if (isAllowed) expect(attempt).not.toThrow();
  else expect(attempt).toThrow(expect.objectContaining({ code: 'source-not-allowed' }));
});
