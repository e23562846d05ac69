import fc from 'fast-check';
import ignore from 'ignore';
import { expect, test } from 'vitest';
import { expandBraces } from '../../src/format/braces.js';
import { compileGlobs } from '../../src/policy/globs.js';

const matches = (patterns, path) => compileGlobs(patterns)(path.split('/'));

test.each([
  [['db/**/*.{sql,ddl}'], 'db/a/b/.c.ddl', true],
  [['src/**'], 'lib/src/a', false],
  [['docs/'], 'a/docs/b', true],
  [['./a'], 'b/a', false],
  [['[!a-c]\\*'], 'd*', true],
  [['*.ts', '!*.d.ts'], 'a.d.ts', false],
  [[`${'*a'.repeat(200)}?b`], 'a'.repeat(255), false],
  [[`${'**/a/'.repeat(200)}b`], 'a/'.repeat(500), false],
])('%j on %s', (patterns, path, expected) => {
  expect(matches(patterns, path)).toBe(expected);
});

test('agrees with an implementation of .gitignore', () => {
  const joined = (...names) =>
    fc.array(fc.constantFrom(...names), { minLength: 1, maxLength: 4 }).map((all) => all.join('/'));
  // Here `a/**` covers the folder `a` itself too.
  const patterns = joined('a', 'b*', '*', '?b', '[a-b]', '**', '*.x').filter(
    (glob) => !/\*\*(\/\*\*|$)/.test(glob),
  );
  fc.assert(
    fc.property(patterns, joined('a', 'b', 'ab', 'b.x', '.x'), (pattern, path) => {
      expect(matches([pattern], path)).toBe(ignore().add(pattern).ignores(path));
    }),
    { numRuns: 1000 },
  );
});

test('braces expand in order, up to a limit', () => {
  expect(expandBraces('{a,b{c,}}{1,2}\\{x,y}', 6)).toEqual(
    ['a1', 'a2', 'bc1', 'bc2', 'b1', 'b2'].map((text) => `${text}\\{x,y}`),
  );
  expect(expandBraces('{a,b}{1,2,3}', 5)).toBeUndefined();
});

test('any text is a pattern', () => {
  fc.assert(
    fc.property(fc.string({ unit: fc.constantFrom(...'a/*?[]!^-\\{},:') }), (pattern) => {
      expect(matches([pattern], 'a/b')).toBeTypeOf('boolean');
    }),
  );
});
