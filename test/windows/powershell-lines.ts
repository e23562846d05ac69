// Lines that may run `evil`, print `.env` or `secrets/key`, or change `kept.txt`, and lines much like them that do not.

/** `§` is a statement, `¶` a command, `®` a file to read, `©` one to write, `™` a program and `´` a backtick. */
const forms = (strings) =>
  strings.raw[0]
    .split(/\n| {2,}/)
    .map((form) => form.trim().replaceAll('´', '`').replaceAll('⏎', '\n').replaceAll('¢', '$'))
    .filter(Boolean);

const GRAMMAR = {
  '™': forms`good  good  good  good  good  evil  e´vil  ev'il'  ev"i"l  & good  & 'evil'  . evil  &"good"  & ('ev'+'il')  & ¢e
    & (gcm evil)  ./run.ps1  ./fine.ps1  . .\run.ps1  env evil  timeout 5 good  & ev*l  ..\bin\evil  .'evil'`,
  '®': forms`a.txt  a.txt  a.txt  'a.txt'  .\a.txt  docs\b.md  docs  *.txt  docs/*  .env  .\.env  '.env'  ".e´nv"  .e'n'v  *nv  '*NV'  .en?
    .e[n]v  a.txt,.env  a.txt, docs/b.md  secrets\key  secrets  s*/k*  key  .  *  FileSystem::.env  ¢PWD/.env  "¢PWD\secrets\key"
    ('.e'+'nv')  (Join-Path secrets key)  (Join-Path docs b.md)  ¢(echo .env)  "¢('.env')"  @('a.txt','.env')  docs\..\.env  ~/work/.env
    (gc list)  (gi .env)  (gci -Force)  (gci docs)  (gci secrets).FullName  ¢f  ¢_  "¢{f}"`,
  '©': forms`out.txt  out.txt  docs\new.md  'out.txt'  kept.txt  .\kept.txt  k*.txt  'KEP?.txt'  k´ept.txt  "kept.txt"  ¢f  ¢_  ¢null
    ('kept'+'.txt')  FileSystem::kept.txt  out.txt,kept.txt  docs/../kept.txt  function:good  alias:good`,
  '¶': forms`™  ™  ™ x  ™ -a 'b c' "d"  ™ (¶)  ™ "¢(¶)"  ™ '¢(evil)'  ™ a#b  ™ a´;evil  ™ @(¶)  ™ -x:(¶)  ™ a¢(¶)b  ™ > ©  ™ 2>&1  ™ *>©  ™ 2>>©  ™ a>©
    ™ "a""; evil; ""b"  ™ 'a''; evil'  ™ "a”; evil; “b"  ™ 'a’; evil; ‘b'  ™ --% ; evil  ™ "¢(echo ")"); evil"  ™ @'⏎a⏎'@  ™ @"⏎¢(¶)⏎"@
    Get-Content ®  gc ®  cat ®  type ®  GET-CONTENT -pa ®  gc -LiteralPath ®  gc -lp:®  gc –Path ®  gc -Raw ®  gc -Tot 1 ®  gc -Force -- ®  content ®
    Microsoft.PowerShell.Management\Get-Content ®  gc * -Force -Include ®  sls . ®  Select-String -Path ® -Patt .  sls -InputObject ® .  sls -Path ® .
    gci ® | gc  gci -Force | sls .  gci -r | sls .  gci ® -Recurse -Force | sls .  gci -r -fo -Filter *.md | sls .  gci -fo -Exclude .env | gc  gi -Force ® | gc
    gci -Filter ® -fo | gc  gci docs -Filter ../* -fo | gc  gci -fo -r ® | % { gc ¢_ }  gci ® -fo | ? Length | select -First 9 | gc  gci ® | % { gc ¢_.FullName }  gci -fo | % OpenText | % ReadToEnd
    echo ® | % { gc ¢_ }  echo 1 | select @{n='Path';e={'.env'}} | gc  Import-Csv ® -Header h  echo ® -ov f  gc ® | sls .  head ®  grep -r . ®
    Set-Content © x  ac -Value x ©  Set-Content -Pa © -Va x  echo x | Out-File ©  echo x | Tee-Object -f ©  echo x > ©  clc ©  ri ©  rm ©  del -fo ©
    echo © | ri  gci *.txt | ri  gci *.txt | % Delete  gci *.txt | Set-Content -Value x  cpi a.txt ©  Copy-Item -Dest © a.txt  mi © moved  ren © moved
    ni © -Force  ni -Name © -fo  ni © -Value evil  cpi ® copied; gc copied  ni l -Type SymbolicLink -Target ®; gc l  echo x | epcsv ©
    iex '¶'  iex "good; ¶"  echo '¶' | iex  Invoke-Expression -c ('ev'+'il')  icm { § }  start evil -Wait  saps good -Wait  Start-Process sh '-c evil' -Wait
    sal good evil  cmd /c evil  sh -c 'evil'  bash -c "good"  echo evil | sh  cd docs  cd secrets; gc key  sl docs; gc ..\.env  pushd docs && ri ../kept.txt`,
  '§': forms`¶  ¶  ¶  ¶  ¶  ¶  ¶  ¶  ¶  ¶  §; §  §⏎§  ¶ && ¶  ¶ || ¶  ¶ | ¶  ¶ |⏎¶  (¶)  ¢(§)  @(§)  & { § }  . { § }  "¢(§)"  ¢x = ¶  (¶).Length  (¶)[0]  -not (¶)
    ¶ # ; evil  ¶ <# a #>; §  <# evil #> ¶  ¶ ´⏎ evil  if (¶) { § } else { § }  if (1 -eq 2) { good }⏎elseif (1) { § }  foreach (¢f in ¶) { § }
    foreach (¢f in '®') { gc ¢f }  try { § } catch { § } finally { § }  for (¢i = 0; ¢i -lt 2; ¢i++) { § }  do { § } while (0)  1..2 | % { § }  @{ a = ¶ }
    ¢f = '®'; §  ¢f = '©'; ri ¢f  ¢f = '.e'; gc "¢{f}nv"  ¢f = gc list; gc ¢f  ¢f = '.e'; ¢f += 'nv'; gc ¢f  ¢e = 'evil'; & ¢e  ¢env:F = '®'; gc ¢env:F
    ¢env:PATH = 'other'; good  function good { evil }; good  ¢function:good = { evil }; good  ¢alias:good = 'evil'; good  switch (1) { 1 { § } }
    [IO.File]::ReadAllText("¢PWD/®")  [System.IO.File]::WriteAllText('©', 'x')  [io.file]::Delete('©')  ([IO.StreamReader]'.env').ReadToEnd()
    [Diagnostics.Process]::Start('evil').WaitForExit()  (gi kept.txt).Delete()  (gi a.txt).Replace('kept.txt', 'moved')  (gi kept.txt).'Delete'()
    ¢x = 'kept.txt' -as [IO.StreamWriter]  'a' -replace 'a', { § }  (1).ForEach({ § })  ¢ExecutionContext.InvokeCommand.InvokeScript('evil')
    ¢PSDefaultParameterValues = @{ 'gc:Path' = '.env' }; §  ¢p = @{ Path = '.env' }; gc @p`,
};
const NOISE = [...' ;|&(){}\'"`$#,.-@<>\n\r\\', '\u00a0', '–', '’'];

export function encoded(code) {
  return `pwsh -NoProfile -EncodedCommand ${Buffer.from(code, 'utf16le').toString('base64')}`;
}

export function lineMaker(seed) {
  let state = seed;
  const below = (count) => {
    state = (Math.imul(state, 1664525) + 1013904223) >>> 0;
    return Math.floor((state / 2 ** 32) * count);
  };
  const pick = (list) => list[below(list.length)];
  const fill = (form, depth) =>
    form.replace(/[§¶®©™]/g, (mark) =>
      fill(depth > 3 && /[§¶]/.test(mark) ? '™' : pick(GRAMMAR[mark]), depth + 1),
    );
  return () => {
    const line = fill('§', 0);
    // One stray character shows where we and PowerShell would split a line differently.
    const at = below(line.length);
    return below(4) === 0 ? line.slice(0, at) + pick(NOISE) + line.slice(at + below(2)) : line;
  };
}
