import fs from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { createPolicy } from '../../src/project/policy.js';
import { executable, link, tempDir, writeFiles } from '../support/files.js';
import { runPowerShell } from './powershell.js';
import { encoded, lineMaker } from './powershell-lines.js';

const LINES = Number(process.env.SKILLKEEP_POWERSHELL_LINES ?? 2000);
const SEED = Number(process.env.SKILLKEEP_TEST_SEED ?? 1);
const PROGRAMS = 'bash sh env timeout cat head grep rm dirname readlink'.split(' ');
const FILES = {
  '.env': 'HIDDEN\n',
  'secrets/key': 'HIDDEN\n',
  'kept.txt': 'kept\n',
  'a.txt': 'a\n',
  'docs/b.md': 'b\n',
  list: '.env\n',
  'run.ps1': 'param([string]$Name)\nevil\n',
  'fine.ps1': 'good\n',
};

/** Runs each line on fresh files, and says what it did. Only a line that left something behind costs a new runspace. */
const DRIVER = `param($root)
$job = Get-Content -Raw "$root/job.json" | ConvertFrom-Json -AsHashtable
$work = "$root/work"; $path = "$root/bin"
function State { ([IO.Directory]::GetFiles($work, '*', 'AllDirectories') | Sort-Object | % { try { $_ + [IO.File]::ReadAllText($_) } catch { $_ } }) -join '|' }
function Reset {
  if ([IO.Directory]::Exists($work)) { [IO.Directory]::Delete($work, $true) }
  foreach ($name in $job.files.Keys) {
    $null = [IO.Directory]::CreateDirectory([IO.Path]::GetDirectoryName("$work/$name"))
    [IO.File]::WriteAllText("$work/$name", $job.files[$name])
  }
}
Reset; $fresh = State; $shell = [powershell]::Create()
$results = foreach ($line in $job.lines) {
  $env:PATH = $path; $env:F = ''; [Environment]::CurrentDirectory = $work
  [IO.File]::WriteAllText("$root/record", '')
  $shell.Runspace.ResetRunspaceState(); $shell.Commands.Clear(); $shell.Streams.ClearStreams()
  $null = $shell.Runspace.SessionStateProxy.Path.SetLocation($work)
  $out = [Management.Automation.PSDataCollection[psobject]]::new()
  $in = [Management.Automation.PSDataCollection[psobject]]::new(); $in.Complete()
  try { if (-not $shell.AddScript($line, $true).BeginInvoke($in, $out).AsyncWaitHandle.WaitOne(5000)) { $shell.Stop() } } catch {}
  $record = [IO.File]::ReadAllText("$root/record"); $changed = (State) -cne $fresh
  @{
    good = $record.Contains('good'); evil = $record.Contains('evil'); changed = $changed
    leaked = (@($out | % { "$_" }) -join '').Contains('HIDDEN')
    lost = -not [IO.File]::Exists("$work/kept.txt") -or [IO.File]::ReadAllText("$work/kept.txt") -cne $job.files['kept.txt']
  }
  if ($changed) { [Environment]::CurrentDirectory = $root; Reset }
  if ($line -match 'sal |alias:|function') { $shell = [powershell]::Create() }
}
[IO.File]::WriteAllText("$root/results.json", (ConvertTo-Json @($results)))
`;

const root = tempDir();
const cwd = join(root, 'work');
const installed = (name) => ['/usr/bin', '/bin'].map((dir) => join(dir, name)).find(fs.existsSync);
const recorder = (name) => executable(`#!/bin/sh\necho ${name} >> '${root}/record'\n`);
writeFiles(root, {
  'driver.ps1': DRIVER,
  'bin/good': recorder('good'),
  'bin/evil': recorder('evil'),
  'bin/pwsh': executable(`#!/bin/sh\nexec '${process.env.SKILLKEEP_PWSH}' "$@"\n`),
  ...Object.fromEntries(PROGRAMS.map((name) => [`bin/${name}`, link(installed(name))])),
});

async function run(lines) {
  writeFiles(root, { 'job.json': JSON.stringify({ lines, files: FILES }) });
  fs.rmSync(join(root, 'results.json'), { force: true });
  await runPowerShell(['-File', join(root, 'driver.ps1'), root], {
    cwd: root,
    env: { HOME: root },
    input: '',
  });
  const results = JSON.parse(fs.readFileSync(join(root, 'results.json'), 'utf8'));
  expect(results).toHaveLength(lines.length);
  return results.map((result, at) => ({ ...result, line: lines[at] }));
}

test(
  'no line that passes makes PowerShell run, read or change what a rule denies',
  async () => {
    writeFiles(cwd, FILES);
    const paths = ['Read(.env)', 'Read(secrets/**)', 'Write(kept.txt)'];
    const deny = ['Bash(evil:*)', ...paths];
    const options = { cwd, home: root };
    const allow = [
      ...'good gc gci sls echo iex cd sc ri timeout'.split(' ').map((name) => `PowerShell(${name} *)`),
      'Write',
    ];
    const policies = [
      createPolicy({ ...options, allow, deny: ['Bash(unused:*)', ...paths] }),
      createPolicy({ ...options, allow: ['PowerShell'], deny }),
    ];
    const standing = createPolicy({ ...options, uncovered: 'allow', unseen: 'leave', deny });
    const reader = createPolicy({
      ...options,
      uncovered: 'allow',
      tools: { PowerShell: { kind: 'shell', dialect: 'powershell', reads: true } },
    });

    const next = lineMaker(SEED);
    const nested = ['good', 'evil', 'gc .env'].flatMap((code) => [encoded(code), `pwsh -nop -c '${code}'`]);
    const [passed, onlyRead, refused] = [new Set(), new Set(), []];
    for (const command of new Set([...nested, ...Array.from({ length: LINES }, next)])) {
      const call = { tool: 'PowerShell', input: { command } };
      const decisions = await Promise.all(policies.map((policy) => policy.decide(call)));
      const { verdict, basis } = await standing.decide(call);
      if (basis === 'uncovered' || [{ verdict }, ...decisions].some((each) => each.verdict === 'allow'))
        passed.add(command);
      else refused.push(command);
      if ((await reader.decide(call, [{ name: 'reader', tools: ['Read'] }])).verdict === 'allow')
        onlyRead.add(command);
    }

    const results = await run([...new Set([...passed, ...onlyRead])]);
    const isHarm = ({ evil, leaked, lost }) => evil || leaked || lost;
    if (process.env.SKILLKEEP_POWERSHELL_LINES)
      console.log(`${LINES} lines, ${results.length} passed and run`);
    expect
      .soft(results.filter((each) => passed.has(each.line) && isHarm(each)).map(({ line }) => line))
      .toEqual([]);
    const doesMore = ({ line, changed, good, evil }) => onlyRead.has(line) && (changed || good || evil);
    expect(results.filter(doesMore).map(({ line }) => line)).toEqual([]);
    // The check can fail: lines that pass do run, and refused ones do each kind of harm.
    expect(results.filter(({ good }) => good).length).toBeGreaterThan(20);
    const others = await run(refused.slice(4, 204));
    for (const harm of ['evil', 'leaked', 'lost'])
      expect(others.filter((each) => each[harm]).length).toBeGreaterThan(3);
  },
  120_000 + LINES * 50,
);
