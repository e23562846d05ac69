#!/bin/sh
# Usage: try-package.sh <node>...
# Packs HEAD through a git URL, as the README says to, and uses the tarball outside the checkout with each Node.
set -eu
checkout=$(pwd)
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"

npm pack --loglevel=error "git+file://$checkout" >/dev/null
"$checkout/node_modules/.bin/publint" run --strict skillkeep-*.tgz
npm install --loglevel=error --global --prefix "$scratch/global" ./skillkeep-*.tgz
mkdir host
cd host
echo '{ "type": "module" }' > package.json
npm install --loglevel=error ../skillkeep-*.tgz @types/node@20

cat > host.mts <<'END'
import assert from 'node:assert/strict';
import { createPolicy, createSession, loadCatalog, renderCatalog } from 'skillkeep';
import { add, check } from 'skillkeep/manager';
import * as mcp from 'skillkeep/mcp';

await add('bundled/code-review');
assert.deepEqual((await check()).results.map(({ status }) => status), ['ok', 'ok']);
const catalog = await loadCatalog();
assert.match(renderCatalog(catalog.skills), /<name>debugging<\/name>/);
assert.equal((await catalog.search('flaky test'))[0]?.name, 'debugging');
const session = createSession({ catalog, policy: createPolicy({ allow: ['Bash(git:*)'] }) });
await session.load('debugging');
assert.equal((await session.decide({ tool: 'Bash', input: { command: 'git status; rm x' } })).verdict, 'ask');
assert.notDeepEqual(Object.keys(mcp), []);
END
# With the declarations checked too, since they must not lean on a library that is only bundled.
"$checkout/node_modules/.bin/tsc" --strict --module nodenext --target es2023 --types node host.mts

for node in "$@"; do
  home=$(mktemp -d "$scratch/home.XXXXXX")
  mkdir "$home/project"
  (
    cd "$home/project"
    export HOME="$home" PATH="$(dirname "$node"):$scratch/global/bin:$PATH"
    skillkeep add bundled/debugging --agent claude-code >/dev/null
    test -x .claude/skills/debugging/scripts/repeat.sh
    skillkeep validate .agents/skills >/dev/null
    skillkeep prompt | grep -q '<name>debugging</name>'
    node "$scratch/host/host.mjs"
    echo "The packed CLI and library work on Node $(node --version)."
  )
done
