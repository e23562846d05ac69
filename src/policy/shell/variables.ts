import type { Doubt } from '../action.js';

/** Variables that only change how a program reports, or what it records. */
const HARMLESS =
  /^(?:LANG|LANGUAGE|LC_[A-Z]+|TZ|TERM|COLUMNS|LINES|NO_COLOR|FORCE_COLOR|CLICOLOR|CI|DEBUG|NODE_ENV|RUST_LOG|RUST_BACKTRACE|PYTHON(?:UNBUFFERED|DONTWRITEBYTECODE|UTF8|IOENCODING)|GO(?:OS|ARCH)|GIT_(?:(?:AUTHOR|COMMITTER)_(?:NAME|EMAIL|DATE)|TERMINAL_PROMPT|OPTIONAL_LOCKS))$/;

/** Variables through which shells, loaders and common programs find code to run. */
const STEERING = new RegExp(
  [
    '^(?:LD_|DYLD_|GIT_|BASH|ZSH|ZDOT|PYTHON|PERL|RUBY|GEM_|BUNDLE_|NODE_|JAVA|JDK_|LUA_|PHP|CARGO_|RUST)',
    '^(?:LESS|MAN|SSH_|SUDO_|XDG_|PIP_|UV_|YARN_|GLIBC_|GCONV_|MALLOC_|OPENSSL_|HIST|PROMPT_|COMP_|PYTEST_)',
    '^(?:ENV|IFS|PS[0-4]|PWD|OLDPWD|CC|CXX|CPP|AR|AS|LD|MAKE|MAKEFILES|VISUAL|BROWSER|FCEDIT|TAPE|ZIP|GZIP)$',
    // The shell evaluates what is assigned to these as arithmetic.
    '^(?:S?RANDOM|OPTIND|SECONDS|LINENO|MAILCHECK|TMOUT|POSIXLY_CORRECT)$',
    '(?:PATH|HOME|CONFIG|OPTIONS|OPTS?|FLAGS|EDITOR|PAGER|SHELL|COMMAND|_CMD|_PROGRAM|EXEC|ASKPASS|IGNORE)$',
    '(?:INIT|(?<!(?:^|_)S)RC|_RSH|WRAPPER)$|_CONFIG_|^[nN][pP][mM]_|^(?:path|cdpath|fpath)$',
  ].join('|'),
);

/** These set up a project's own tools, which can run anything as it is. Only what their values name counts in a trace. */
const OF_A_BUILD =
  /^(?:RUST|CARGO_|JAVA|PIP_|UV_|YARN_|PYTEST_|PYTHON|NODE_|BUNDLE_|GEM_|[nN][pP][mM]_)|\w(?:CONFIG|_HOME|_PATH|OPTS?|FLAGS)$/;
const OF_THE_SYSTEM = /^(?:LD_|DYLD_|GIT_|XDG_|BASH|SHELLOPTS|GCONV_|RIPGREP_|AWK|GREP_|TAR_|ZIP|UNZIP)/;

/** These change what the shell itself makes of later words. */
const BLINDING = /^(?:HOME|CDPATH|BASH_ENV|ENV|PS4|GLOBIGNORE)$/;
const HARMLESS_VALUES =
  /^(?:IFS=[,:]?|(?:GIT_)?PAGER=cat|GIT_EDITOR=true|NODE_OPTIONS=--max[-_]old[-_]space[-_]size=\d+)$/;

/** For `name=value` in front of a command. */
export function isHarmlessSetting(text: string, name: string): boolean {
  return HARMLESS.test(name) || HARMLESS_VALUES.test(text);
}

/** Setting one is like running a script from there: it needs an allow rule, but hides no command from a deny rule. */
export function isLibraryPath(name: string): boolean {
  return /^(?:PYTHONPATH|NODE_PATH|PERL5LIB|RUBYLIB|CLASSPATH|GOPATH)$/.test(name);
}

export function doubtOnSetting(name: string, isExported: boolean): Doubt | undefined {
  // Anything else, such as `a[$(command)]`, is evaluated when it is assigned.
  if (!/^[A-Za-z_]\w*$/.test(name)) return { level: 'blind', why: 'the name of a variable can run commands' };
  // Scripts give such endings to variables of their own, which no program sees unless they are exported.
  const steers = STEERING.test(isExported ? name : name.replace(/_(?:PATH|CMD|FLAGS)$/, '_'));
  if (HARMLESS.test(name) || isLibraryPath(name) || !(steers || BLINDING.test(name))) return undefined;
  const isMild = OF_A_BUILD.test(name) && !OF_THE_SYSTEM.test(name);
  return {
    level: BLINDING.test(name) ? 'blind' : 'steered',
    why: `${name} can change which program runs`,
    isMild,
  };
}
