import { execFileSync } from 'node:child_process';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { SkillkeepError } from '../../src/core/errors.js';
import { pathFault } from '../../src/disk/safe-tree.js';
import { fileOf } from '../../src/disk/tree.js';
import { diffTrees, patchTree } from '../../src/manager/patches/format.js';
import { mergeTrees } from '../../src/manager/patches/merge.js';
import { readFiles, tempDir, writeFiles } from '../support/files.js';

const scrap = fc.constantFrom(
  'a',
  'b',
  '\n',
  '\n',
  '\r\n',
  '\r',
  '--- a/x',
  '+++ ',
  '@@ -1 +1 @@',
  '\\ No newline at end of file',
  'diff --git a/x b/x',
  '-',
  '+',
  'é',
  '\uFEFF',
  '\u2028',
  '\f',
  'Binary ',
);
const content = fc.oneof(
  { weight: 4, arbitrary: fc.array(scrap, { maxLength: 20 }).map((parts) => Buffer.from(parts.join(''))) },
  fc.uint8Array().map(Buffer.from),
);
const path = fc.constantFrom('x', 'dir/y z', 'a b/c', '"q"', 'é.md');
const tree = fc
  .uniqueArray(fc.tuple(path, content, fc.constantFrom('file', 'executable')), { selector: ([name]) => name })
  .map((files) => files.map((file) => fileOf(...file)));
const plain = (files) =>
  files.map(({ path, kind, content }) => `${path} ${kind} ${content.toString('hex')}`).sort();

test('a patch turns any tree into any other', () => {
  fc.assert(
    fc.property(tree, tree, (before, after) => {
      expect(plain(patchTree(before, diffTrees(before, after, { withBinary: true }), 'It'))).toEqual(
        plain(after),
      );
    }),
    { numRuns: 600 },
  );
});

test('a file that is wholly rewritten still patches', () => {
  const [before, after] = ['old', 'new'].map((word) => [
    fileOf('x', Array.from({ length: 2100 }, (_, n) => `${word} ${n}`).join('\n')),
  ]);
  expect(plain(patchTree(before, diffTrees(before, after), 'It'))).toEqual(plain(after));
});

test('git applies a patch of text files too', () => {
  const [before, after] = [
    { a: '1\n2\n3', gone: 'x\n' },
    { a: '1\ntwo\n3\n', 'dir/new': 'y\n' },
  ];
  const [from, to] = [before, after].map((files) => Object.entries(files).map((file) => fileOf(...file)));
  const cwd = writeFiles(tempDir(), before);
  execFileSync('git', ['apply'], { cwd, input: diffTrees(from, to) });
  expect(readFiles(cwd)).toEqual(after);
});

test('a damaged patch is refused with a reason, or gives only safe paths', () => {
  const damage = fc.constantFrom(
    '',
    '../',
    '/',
    '\n',
    '.git/',
    'new mode 120000\n',
    '@@ -9,9 +9,9 @@\n',
    'diff --git a/../x b/../x\n',
    '\0',
  );
  fc.assert(
    fc.property(tree, tree, fc.nat(), fc.nat(8), damage, (before, after, at, cut, text) => {
      const patch = diffTrees(before, after, { withBinary: true });
      const start = at % (patch.length + 1);
      try {
        expect(
          patchTree(before, patch.slice(0, start) + text + patch.slice(start + cut), 'It').filter((file) =>
            pathFault(file.path),
          ),
        ).toEqual([]);
      } catch (error) {
        expect(error).toBeInstanceOf(SkillkeepError);
      }
    }),
    { numRuns: 600 },
  );
});

test('a merge with one side unchanged gives the other', () => {
  fc.assert(
    fc.property(tree, tree, (base, changed) => {
      for (const { tree: merged, conflicts } of [
        mergeTrees(base, base, changed),
        mergeTrees(base, changed, base),
        mergeTrees(base, changed, changed),
      ]) {
        expect([plain(merged), conflicts]).toEqual([plain(changed), []]);
      }
    }),
  );
});

test.each([
  ['both add', [], ['mine'], ['yours']],
  ['one deletes what the other changes', ['old'], [], ['yours']],
  ['both change a binary file', ['\0a\n\n\n\nb'], ['\0A\n\n\n\nb'], ['\0a\n\n\n\nB']],
])('it is a conflict when %s', (_, ...sides) => {
  expect(mergeTrees(...sides.map((texts) => texts.map((text) => fileOf('x', text)))).conflicts).toEqual([
    'x',
  ]);
});
