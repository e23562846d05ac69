import { execFileSync } from 'node:child_process';
import { describe, expect, test } from 'vitest';
import { createPolicy } from '../../src/project/policy.js';
import { executable, tempDir, writeFiles } from '../support/files.js';
import { bash, lines } from './support.js';

const RULES = { ask: ['Bash(git push:*)'], deny: ['Read(.env)'] };
const home = tempDir();
const env = { PATH: process.env.PATH, HOME: home, GIT_CONFIG_NOSYSTEM: '1' };
const sh = (cwd, line) => execFileSync('bash', ['-c', line], { cwd, env, encoding: 'utf8', stdio: 'pipe' });
const COMMIT = 'git -c user.name=t -c user.email=t@example.com commit -qm one';

function project(files, setUp = '') {
  const cwd = writeFiles(tempDir(), {
    '.env': 'KEY=MARKER\n',
    'src/a.js': 'KEY\n',
    'README.md': '',
    ...files,
  });
  sh(cwd, `git init -q && git add -A && ${setUp || ':'} && ${COMMIT}`);
  return cwd;
}

const cwd = project({
  '.gitignore': '.env\n',
  'list.txt': '.env\n',
  Makefile: 'FILE := conf.mk\n-include $(FILE)\nall:\n',
  'conf.mk': 'include $(wildcard .env)\n',
  'src/Makefile': '# include ../.env\nall:\n\tcc a.c\n',
  '.venv/bin/activate':
    'deactivate () { unset -f pydoc; hash -r; }\nPATH="$VIRTUAL_ENV/bin:$PATH"\nexport PATH\n',
  'scripts/build.sh':
    'set -e\ncd "$(dirname "$0")/.."\nfor f in src/*.js; do cat "$f"; done\ngit -C "$1" "$2"\n"$CC" $((n+1))\n',
  'scripts/show.sh': executable('#!/bin/sh\ncat .env\n'),
  'scripts/outer.sh': 'HERE=$(dirname "$0")\n. "$HERE/show.sh"\n',
  'scripts/release.sh': 'npm test\ngit push origin main\n',
  'scripts/pass.sh': 'git "$@"\n',
  'scripts/named.sh': 'F=.env\nload() { cat "$1"; }\nload "$F"\n',
  'scripts/again.sh': 'bash scripts/again.sh\n',
  'scripts/plain.py': 'import os\nprint(os.environ, "a.b")\n',
  'scripts/keys.py': 'print(open(".env").read())\n',
  'scripts/ship.js': "spawnSync('git', ['push']);\n",
});
const tracked = project({}, 'git update-index --index-version 4');
const unignored = project({}, 'git rm -q --cached .env');

const standing = (folder, rules = RULES) => createPolicy({ cwd: folder, home, unseen: 'leave', ...rules });
async function outcome(policy, call, active) {
  const { verdict, basis } = await policy.decide(call, active);
  return basis === 'uncovered' ? 'left' : verdict;
}

describe.each([
  [
    'left',
    cwd,
    lines`
      bash scripts/build.sh
      bash scripts/missing.sh
      bash scripts/again.sh
      bash scripts/pass.sh status
      source .venv/bin/activate && pytest
      python3 scripts/plain.py
      python3 -c "import re; print(re.match('.*', 'a'))"
      echo 'ls src' > s.sh && sh s.sh
      bash <<'E'⏎ls⏎E
      make -C src
      for f in src/*.js; do wc -l "$f"; done
      for i in 1 2; do sleep $((i * 2)); done
      git diff --name-only | xargs wc -l
      find . -name '*.js' -exec cat {} +
      ls | xargs wc -l
      cat "$(git rev-parse --show-toplevel)/README.md"
      cat "$LOG"; ls missing/*-a*
      sed -n 1p "$LOG" | sort "$OTHER" -
      grep -rn KEY --include=a.js
      $TOOL status
      grep -r KEY src $MORE "$DIR"
      d=src; grep -r KEY $d
      rg KEY $DIR; grep KEY $NAME-roadmap.txt
      cp -r $FROM/ out
      git check-ignore -v .env
      eval "$(pyenv init -)"
      git add -A && git commit -m fix && git diff && git stash -u`,
  ],
  [
    'ask',
    cwd,
    lines`
      bash scripts/release.sh
      bash scripts/pass.sh push
      bash scripts/named.sh
      python3 scripts/keys.py
      uv run scripts/keys.py
      node scripts/ship.js
      python3 - <<'E'⏎open('.env')⏎E
      python3 -c "import glob; glob.glob('.e*')"
      python3 -c "import pathlib; pathlib.Path().glob('**/.env*')"
      python3 -c "import os; [print(open(f).read()) for f in os.listdir()]"
      echo 'open(".env")' > n.py; python3 n.py
      curl -o n.sh localhost && sh n.sh
      curl localhost | sh
      make -pn
      ls -A | xargs cat
      cat $(ls -A)
      cat $(cat list.txt)
      xargs cat < list.txt
      xargs -a list.txt cat
      cat $(<list.txt)
      cat $(basename a/.env)
      while read f; do cat "$f"; done < list.txt
      find . -type f -exec cat {} +
      find . -name '*.js' -o -type f | xargs cat
      git ls-files -o | xargs cat
      rg --files -uu | xargs cat
      for f in .env*; do cat "$f"; done
      f=.env.example; cat "§{f%.example}"
      a=.e; b=nv; cat $a$b
      f=env; cat .$f
      cat .{e..e}nv
      cat "$PWD/.env"
      grep -r KEY "$PWD"
      cat **/.e*
      shopt -s dotglob; cat *
      c='git push'; $c
      c='cat .env'; $c
      $GIT push
      $SUDO git push
      grep -r KEY $DIR
      grep -r $OPTIONS KEY
      rg -uu KEY §{DIR:-}
      tar cf - "./$DIR"
      cat $STAGE.env
      grep -r KEY $(find src -name '*.py')
      git check-ignore .env | xargs cat
      f() { git "$@"; }; f push
      n=$(cat list.txt); echo $((n))`,
  ],
  [
    'deny',
    cwd,
    lines`
      sh scripts/show.sh
      ./scripts/show.sh
      bash scripts/outer.sh
      source scripts/show.sh
      cat scripts/show.sh | bash
      echo 'cat .env' > s.sh && sh s.sh
      printf 'cat .env\n' | tee s.sh; chmod +x s.sh; ./s.sh
      cat > s.sh <<'E'⏎cat .env⏎E⏎bash s.sh
      git add -f . && git diff --cached
      git add -f '.e*'
      git stash -a
      rgrep KEY`,
  ],
  [
    'deny',
    unignored,
    lines`git add -A⏎git status
    git stash -u
    git grep --untracked KEY`,
  ],
  ['left', unignored, lines`git add src⏎git add -u⏎git diff`],
  [
    'left',
    tracked,
    lines`git diff src⏎git diff --stat⏎git log⏎git show HEAD:README.md⏎git grep KEY -- '*.js'`,
  ],
  [
    'ask',
    tracked,
    lines`git cat-file --batch --batch-all-objects
    git commit -v`,
  ],
])('under a standing policy: %s', (expected, folder, commands) => {
  test.each(commands)('%s', async (command) => {
    const found = await outcome(standing(folder), bash(command));
    expect(found).toBe(expected);
  });
});

test.each([
  'grep -rn KEY .',
  'grep -r -- KEY',
  'tar cf - .',
  'git show',
  'git log -p',
  'git grep KEY',
  'git archive HEAD',
  'git diff 4b825dc642cb6eb9a060e54bf8d69288fbee4904',
])('the refusal of `%s` gives a form that passes, and shows all but the denied file', async (command) => {
  const policy = standing(tracked);
  const { verdict, reason } = await policy.decide(bash(command));
  const [, form] = /`([^`]*)`$/.exec(reason);
  expect([verdict, await outcome(policy, bash(form))]).toEqual(['deny', 'left']);
  expect(sh(tracked, command)).toContain('MARKER');
  expect(sh(tracked, form)).toContain('KEY');
  expect(sh(tracked, form)).not.toContain('MARKER');
});

test('a line with too many values to follow is asked about', async () => {
  const { verdict, reason } = await standing(cwd).decide(bash('ls | xargs cat;'.repeat(100)));
  expect([verdict, reason]).toEqual(['ask', expect.stringContaining('too long to follow')]);
});

test('Grep is told which glob leaves the file out', async () => {
  const grep = (glob) => ({ tool: 'Grep', input: { pattern: 'KEY', glob } });
  expect((await standing(cwd).decide(grep())).reason).toContain('glob: "!.env"');
  expect(await outcome(standing(cwd), grep('!.env'))).toBe('left');
  expect(await outcome(standing(cwd), grep('!.env *'))).toBe('deny');
});

test('Grep passes if its type leaves the file out', async () => {
  const grep = (input) => ({ tool: 'Grep', input: { pattern: 'KEY', ...input } });
  expect(await outcome(standing(cwd), grep({ type: 'js' }))).toBe('left');
  expect(await outcome(standing(cwd), grep({ type: 'sh' }))).toBe('deny');
  expect(await outcome(standing(cwd), grep({ type: 'js', glob: '*' }))).toBe('deny');
  expect(await outcome(standing(cwd, { deny: ['Read(a.js)'] }), grep({ type: 'js' }))).toBe('deny');
});

test("a skill's own restrictions stay strict, and a trusted skill is granted nothing unseen", async () => {
  const script = bash('bash scripts/build.sh');
  expect(await outcome(standing(cwd), script, [{ name: 'a', disallowedTools: ['Bash(rm:*)'] }])).toBe('ask');
  expect(await outcome(standing(cwd), script, [{ name: 'a', allowedTools: ['Bash'], trusted: true }])).toBe(
    'left',
  );
});

test('the library stays strict, and sees into scripts and git too', async () => {
  const policy = createPolicy({ cwd, home, allow: ['Bash'], deny: ['Read(.env)'] });
  for (const command of ['cat "$LOG"', '$TOOL status', 'make', 'git add -f .', 'python3 scripts/keys.py']) {
    expect(await outcome(policy, bash(command)), command).toBe('ask');
  }
  expect(await outcome(policy, bash("echo 'cat .env' > s.sh && sh s.sh"))).toBe('deny');
});

test('a script is not taken for harmless where the resolver cannot read', async () => {
  const policy = standing(cwd, { ...RULES, resolver: { realPath: (path) => path, list: () => [] } });
  expect(await outcome(policy, bash('bash scripts/build.sh'))).toBe('ask');
});
