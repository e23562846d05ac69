#!/bin/sh
# Usage: repeat.sh <times> <command> [argument...]
# Says how often the command fails, and shows the output of its first failure.
case "${1:-}" in '' | *[!0-9]*) set -- ;; esac
if [ "$#" -lt 2 ]; then
  echo "usage: repeat.sh <times> <command> [argument...]" >&2
  exit 2
fi
times=$1
shift
run=0
failures=0
while [ "$run" -lt "$times" ]; do
  run=$((run + 1))
  if ! output=$("$@" 2>&1 </dev/null); then
    [ "$failures" -eq 0 ] && printf 'Run %s failed:\n%s\n\n' "$run" "$output"
    failures=$((failures + 1))
  fi
done
echo "$failures of $times runs failed."
[ "$failures" -eq 0 ]
