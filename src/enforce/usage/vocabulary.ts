// Any argument may be a secret, so a word of one enters the record only if it is known beforehand.

const wordsOf = (text: string): ReadonlySet<string> => new Set(text.trim().split(/\s+/));

/** Programs whose first arguments choose what they do. */
export const HAS_SUBCOMMANDS = wordsOf(`
  apt apt-get aws az brew bun bundle cargo composer conda deno docker dotnet flutter gcloud gem gh git glab go gradle
  helm jj just kubectl make mix mvn npm npx pip pip3 pnpm podman poetry python python3 rails rake ruff rustup skillkeep
  swift systemctl terraform uv uvx yarn
`);

/** Subcommands that are followed by another. */
export const GROUPS = wordsOf(`
  --no-pager -m compose container exec image issue mod pr release remote repo run stash workflow worktree
`);

export const SUBCOMMANDS = wordsOf(`
  --help --version add api apply audit bench biome bisect blame branch build cat-file check checkout checks cherry-pick
  ci clean clippy clone close comment commit config create delete deploy describe destroy dev diff doc down edit eslint
  fetch fmt format freeze generate get grep images info init inspect install jest lint list lock log login logs ls
  ls-files ls-remote ls-tree merge merge-base mv mypy outdated pack pip plan playwright pop prettier prune ps publish
  pull push pytest rebase reflog remove reset restart restore rev-list rev-parse revert review rm ruff search shortlog
  show start status stop switch sync tag test tidy tsc typecheck uninstall unittest up update upgrade validate venv
  verify version vet view vitest watch
`);

export const USUAL_FOLDERS = wordsOf(`
  app apps assets bin build cmd config coverage data dist doc docs examples internal lib logs notes out output packages
  pkg plans public reports results scripts spec specs src target test tests tmp tools web
`);

export const USUAL_EXTENSIONS = wordsOf(`
  css csv docx go html js json jsx log md pdf png pptx py rs sh sql svg toml ts tsx txt xlsx xml yaml yml
`);

export const USUAL_SUBDOMAINS = wordsOf(
  'api blog dev developer developers doc docs en help learn raw support www',
);

/** What a person would call a program. Keys and tokens are longer, or mix in capitals and digits. */
export function isPlainName(name: string): boolean {
  return name.length <= 24 && /^\.?[a-z+]+(?:[-_][a-z]+){0,2}(?:\d(?:\.\d+)?)?$/.test(name);
}
