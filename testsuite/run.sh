#!/bin/bash
# Runs each argument as a command that prints TAP, shows all but the passes, and counts.
set -u
export MALLOC_PERTURB_=165 # so that a use of freed memory shows
log=$(mktemp)
trap 'rm -f "$log"' EXIT
passed=0 failed=0 skipped=0
for command in "$@"; do
  echo "== $command"
  CMOCKA_MESSAGE_OUTPUT=TAP bash -c "$command" >"$log" 2>&1
  status=$?
  # Some versions of cmocka write a skipped test as a failed one.
  sed -Ei 's/^not (ok [0-9]+ # SKIP )/\1/' "$log"
  grep -E '^ok .*# (SKIP|skip)' "$log"
  grep -vE '^(ok |1\.\.|# ok - )' "$log"
  skips=$(grep -cE '^ok .*# (SKIP|skip)' "$log")
  passes=$(($(grep -c '^ok ' "$log") - skips))
  failures=$(grep -c '^not ok ' "$log")
  # A crash, or a run of no test at all, is a failure too.
  if ((failures == 0 && (status != 0 || passes + skips == 0))); then
    echo "not ok - exit status $status after $passes tests"
    failures=1
  fi
  passed=$((passed + passes)) failed=$((failed + failures)) skipped=$((skipped + skips))
done
echo "$passed passed, $failed failed$( ((skipped == 0)) || echo ", $skipped skipped")"
((failed == 0))
