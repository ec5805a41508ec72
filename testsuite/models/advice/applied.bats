#!/usr/bin/env bats
# The harness of make validate-applied.  Its verdicts are tested on times that are written here.

load ../../common

setup() {
  cd "$BATS_TEST_TMPDIR" || return
  cat >columns.c <<'END'
#include <stdio.h>
double a[1000][1000];
int main(void) {
  for (int step = 0; step < 20; step++)
    for (int i = 0; i < 1000; i++)
      for (int j = 0; j < 1000; j++)
        a[INDEX] += STEP;
  printf("sum %.12f\nat %p\n", a[1][2], (void *)a);
}
END
  compile columns.c '-DINDEX=j][i' -DSTEP=0.1 -o before
  compile columns.c '-DINDEX=i][j' -DSTEP=0.1 -o after
  FIRST=$(loops 'map(select(.line == 6))[0].advice[0]' before --machine znver3)
  printf '[walk]\nbinary = before\nafter = after\noutput = ^sum\nloop = columns.c:6\nadvice = %s\n' \
    "$(jq -r .id <<<"$FIRST")" >changes.ini
}

applied() {
  python3 -B "$ROOT/testsuite/validation/applied_advice.py" changes.ini --machine znver3 \
    --folder kept "$@"
}

# measured FACTOR: judges runs whose best speedup is FACTOR times the promise.
measured() {
  mkdir -p kept/walk/{before,after}
  jq -c '{seconds: {"columns.c:6": (.speedup * (9, '"$1"'))}, output: "sum 2.0"}' <<<"$FIRST" \
    >kept/walk/before/runs
  jq -nc '{seconds: {"columns.c:6": (3, 1)}, output: "sum 2.0"}' >kept/walk/after/runs
  applied --keep --rounds 0
}

@test "the best times count, and are held against 25% and a factor of 2" {
  run -0 measured 0.8
  [[ $output == *" -20%  same "* ]]
  run -1 measured 0.7
  [[ $output == *"MISSED loops within 25% of the promise: 0 of 1"*"ok     loops within a factor"* ]]
  run -1 measured 2.1
  [[ $output == *"ok     loops not slower"*"MISSED loops within a factor of 2"* ]]
  run -1 measured 0.001
  [[ $output == *"MISSED loops not slower"* ]]
}

@test "advice that is no longer the first is named" {
  sed -i 's/^advice.*/advice = fuse-loops/' changes.ini
  run -1 measured 1
  [[ $output == *"fuse-loops"*"NOW $(jq -r .id <<<"$FIRST")"*"MISSED the advice is the one"* ]]
}

@test "and so is one that has other words" {
  echo 'text = -funroll-loops' >>changes.ini
  run -1 measured 1
  [[ $output == *"NOW $(jq -r '.id + ": " + .text' <<<"$FIRST")"* ]]
}

@test "whole runs must print the same" {
  sed -i '/^loop/d' changes.ini
  run applied --rounds 1
  [[ $output == *"ok     equal output"* ]]
  compile columns.c '-DINDEX=i][j' -DSTEP=0.2 -o after
  run -1 applied --rounds 1
  [[ $output == *"MISSED equal output"* ]]
}

@test "a mistake in the manifest is named" {
  sed -i '/^after/d' changes.ini
  run -2 applied
  [[ $output == *"[walk] has no after" ]]
}
