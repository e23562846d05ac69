#!/bin/sh
# Installs the coding agents and the skill manager that `npm run test:clients` runs, outside the
# checkout (about 1 GB, Linux).
set -eu

manifest='{
  "private": true,
  "dependencies": {
    "@anthropic-ai/claude-code": "2.1.358",
    "@github/copilot": "1.0.102",
    "@google/gemini-cli": "0.72.0",
    "@openai/codex": "0.177.4",
    "opencode-ai": "1.19.5",
    "skills": "1.7.4"
  }
}'
folder=${SKILLKEEP_CLIENTS:-$HOME/.cache/skillkeep-clients}

if [ -f "$folder/installed.json" ] && [ "$(cat "$folder/installed.json")" = "$manifest" ]; then
  echo "The clients are already in $folder."
  exit 0
fi
mkdir -p "$folder"
cd "$folder"
printf '%s\n' "$manifest" > package.json
# Their install scripts only copy a platform package's binary, which the tests run where it is.
npm install --ignore-scripts --no-audit --no-fund --loglevel=error
cp package.json installed.json
echo "The clients are in $folder."
