/** Seeded shell lines over two programs: `good`, and `evil`, which a policy must never let run. */
export function lineMaker(seed) {
  let state = seed;
  const random = () => {
    state = (Math.imul(state, 1664525) + 1013904223) >>> 0;
    return state / 2 ** 32;
  };
  const pick = (items) => items[Math.floor(random() * items.length)];
  const quote = (text) => `'${text.replaceAll("'", "'\\''")}'`;

  /** `%c` is a command, `%l` a list, `%q` a quoted list, `%b` one in backticks, `%w` a word, `%p` a program. */
  function fill(template, depth) {
    return template.replace(/%([clqbwp])/g, (_, kind) => {
      if (kind === 'p') return pick(random() < 0.8 ? GOOD : EVIL);
      if (kind === 'w') return fill(pick(depth > 0 && random() < 0.6 ? WORDS : PLAIN_WORDS), depth - 1);
      if (kind === 'c') return fill(pick(depth > 0 && random() < 0.6 ? COMMANDS : SIMPLE), depth - 1);
      const list = fill(pick(depth > 0 && random() < 0.6 ? LISTS : ['%c']), depth - 1);
      if (kind === 'b') return `\`${list.replace(/[\\`]/g, '\\$&')}\``;
      return kind === 'q' ? quote(list) : list;
    });
  }

  /** A stray or missing character is where two parsers are most likely to disagree. */
  function mutate(line) {
    const at = Math.floor(random() * (line.length + 1));
    return line.slice(0, at) + pick(STRAYS) + line.slice(at + (random() < 0.3 ? 1 : 0));
  }

  return function next() {
    let line = fill('%l', 2 + Math.floor(random() * 3));
    while (random() < 0.4) line = mutate(line);
    // A line that could redirect to an absolute path would write outside the scratch folder.
    return line.includes('/') && line.includes('>') ? next() : line;
  };
}

const list = (strings) =>
  strings.raw[0]
    .trim()
    .split(/ {2,}|\n */)
    .map((item) =>
      item.replaceAll('⏎', '\n').replaceAll('´', '`').replaceAll('§', '$').replaceAll('⇥', '\t'),
    );

const GOOD = list`good  good  good  good  'good'  g"oo"d  \good  $'good'`;
const EVIL = list`evil  evil  e\vil  "ev"il  $'\x65vil'  {evil,x}  {,evil}  ev?l  $e  §{u:-evil}  ev\⏎il  $"evil"`;
const SIMPLE = list`%p  %p %w  %p %w %w  %p %w`;
const PLAIN_WORDS = list`
  a  -x  evil  'a b'  "a;evil"  '$(evil)'  '´evil´'  "\$(evil)"  \;  a#b  '; evil #'  "'"  '"'  \'  $e  "$e"  $s  "$s"
  *  {a,b}  $'\''  $'a\\'  ''  'a[$(evil)]'  -v  -exec  {}  ';'  $o  "$o"`;
const WORDS = list`
  $(%l)  "$(%l)"  %b  "%b"  <(%l)  %w%w  "§{u:-%w}"  §{u:-%w}  §{e#%w}  "§{e/e/%w}"  "§{e%%w}"  §{e:+%w}  §{e^%w}
  $((1+2))  $((s))  $((%w))  $[s]  §{a[s]}  §{a[%w]}  §{e:s}  §{e:0:1}  §{!s}  §{s@P}  §{e@Q}  §{#e}  §{#a[s]}  {%w,%w}
  [%w]  a=%w  $"%w"  "$(cat <<'E'⏎%l⏎E⏎)"  "$(cat <<E⏎%w⏎E⏎)"  $(case a in a) %l;; esac)  $(%l #)⏎)  $((%l) )`;
const COMMANDS = list`
  v=%w %c  v=%w  a[%w]=1  a=(%w %w)  a=([s]=1)  PATH=other %c  RANDOM=$s  BASH_ENV=./script bash -c good
  %c >out  %c 2>&1  %c &>out %w  %c >&%w  %c <<<%w  %c <%w  <script %c  %c {a[s]}>out
  env %c  env -i PATH=other %c  env -u v v=1 %c  env -S %q  env %w %c  timeout 5 %c  timeout -s KILL %w %c  nice -n 1 %c
  nice %w %c  command %c  command -v %c  builtin %c  exec %c  time %c  ! %c  eval %q  eval %c  eval "%c"  bash -c %q
  sh -c %q  bash -ec "%c"  sh %w %q  sh script  . ./script  xargs %c <script  xargs -I{} %c <script  xargs -I good %c <script
  find script -exec %c \;  find script -exec %c {} +  find script %w %c \;  find script -name %w -exec %c \;  trap %q EXIT
  test %w %w  [ %w ]  [ %w %w %w ]  printf %w %w %w  printf -- %w %w  read %w <script  export v=%w  declare %w  declare -i v=s  declare a=%w
  export a='($(evil))'  export %w  unset %w  let s  mapfile -C evil -c 1 <script  hash -p other/good good  wait %w  echo %w
  sed %w script  sed 'e evil' script  sed s/evil/%w/e script  sed -n %w -e p script  awk %w script  awk 'BEGIN{system("evil")}'
  set %w  cd %w  : %w`;
const LISTS = list`
  %l; %l  %l && %l  %l || %l  %c | %c  %c |& %c  %c & %l  %l⏎%l  (%l)  { %l; }  %c # %c  %c #'⏎%c #'  %c \⏎%w
  if %l; then %l; else %l; fi  for v in %w %w; do %l; done  for ((s;0;)); do %l; done  while %l; do %l; break; done
  case %w in %w) %l;; *) %l;; esac  [[ %w == %w ]]  [[ %w -eq 1 ]]  [[ -v %w ]]  [[ a =~ %w ]]  [[ %w || %w ]]  ((%w))  ((%c) )
  good() { %l; }; %c  coproc %c  %c <<E⏎%w⏎E⏎%c  %c <<'E'⏎%l⏎E⏎%c  %c <<-E⏎⇥%w⏎⇥E⏎%c  %c <<E <<\F⏎%w⏎E⏎%w⏎F
  %c <<E⏎a \⏎E⏎%c⏎E  %c <<E; %c⏎%w⏎E  shopt -s expand_aliases; alias good=evil⏎%c  set -k; %c PATH=other`;
const STRAYS = ['', ' ', '\n', '\t', '\r', '\\\n', ...'\'"`\\$#;&|(){}[]<>!=*-E'];
