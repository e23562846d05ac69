import { afterAll, expect, test } from 'vitest';
import { skillText } from '../support/files.js';
import { startWine } from './wine.js';

const wine = await startWine();
afterAll(wine.stop);

const project = wine.makeProject({
  '.env': '',
  'secrets/k.txt': '',
  'data/k.txt': '',
  'src/a.ts': '',
  '.agents/skills/reader/SKILL.md': skillText('reader', { more: 'tools: Read' }),
});
const windows = wine.spell(project.dir);
const gitBash = `/c${windows.slice(2).replaceAll('\\', '/')}`;
const explain = async (...commands) =>
  (await project.runAtOnce(commands.map((args) => ['explain', '--json', ...args]))).map(
    ({ stdout, stderr }) => JSON.parse(stdout || stderr),
  );
const verdictsIn = ({ commands }) => commands.map(({ verdict }) => verdict);

test("a path rule meets each of Windows' spellings", async () => {
  const rules = [
    'Read(./secrets/**)',
    'Read(.env)',
    'Read(~/.ssh)',
    `Read(/${gitBash}/data/**)`,
    `Read(${windows}\\src\\**)`,
  ].flatMap((rule) => ['--deny', rule]);
  const inBash = [
    `"${gitBash}/secrets/k.txt"`,
    `"${gitBash}"/secrets/*`,
    `"${windows.toLowerCase()}\\data\\k.txt"`,
    'src/a.ts',
    '.env.',
    `'.env::$DATA'`,
  ];
  const inPowerShell = [
    'secrets\\k.txt',
    `"\\\\localhost\\c$${windows.slice(2)}\\data\\k.txt"`,
    '"C:secrets\\k.txt"',
    `"${windows}\\s*\\K.*"`,
    '~\\.ssh\\config',
    "'.env '",
  ];
  const [first, second, third] = await explain(
    [inBash.map((path) => `cat ${path}`).join('; '), ...rules],
    [
      inPowerShell.map((path) => `cat ${path.replace('c$', 'c`$')}`).join('; '),
      '--tool',
      'PowerShell',
      ...rules,
    ],
    ['Read(~\\.ssh\\config)', ...rules],
  );
  expect(verdictsIn(first)).toEqual(inBash.map(() => 'deny'));
  expect(verdictsIn(second)).toEqual(inPowerShell.map(() => 'deny'));
  expect(third.verdict).toBe('deny');
});

test('allow rules take Git Bash paths, and command rules take any name of a program', async () => {
  const [write, programs, quoted] = await explain(
    [`echo x > "${gitBash}/src/a.ts"`, '--allow', 'Bash(echo:*)', '--allow', 'Write(src/**)'],
    ['npm.cmd publish; "C:\\Program Files\\nodejs\\npm.cmd" publish', '--deny', 'Bash(npm publish:*)'],
    [`npm '"publish"'`, '--tool', 'PowerShell', '--deny', 'Bash(npm publish:*)'],
  );
  expect([write.verdict, ...verdictsIn(programs), quoted.verdict]).toEqual(['allow', 'deny', 'deny', 'deny']);
});

test("the clients' own shells are read as PowerShell", async () => {
  const denied = ['codex', 'gemini-cli', 'github-copilot'].map((client) => [
    'ri a.txt',
    '-a',
    client,
    '--deny',
    'Bash(rm:*)',
  ]);
  const reading = ['Get-ChildItem src | Select-String a', 'Set-Content a.txt x'].map((line) => [
    line,
    '-a',
    'codex',
    '-s',
    'reader',
  ]);
  const verdicts = (await explain(...denied, ...reading)).map(({ verdict }) => verdict);
  expect(verdicts).toEqual(['deny', 'deny', 'deny', 'allow', 'deny']);
});
