#!/usr/bin/env bats
# The harness of make check itself: what it counts, and how it finds the CUDA toolkit.

load common

# unit_tests NAME...: builds ./unit from the tests named, of passes, skips and fails.
unit_tests() {
  cat >unit.c <<END
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <cmocka.h>
void passes(void **state) { assert_true(1); }
void skips(void **state) { skip(); }
void fails(void **state) { fail(); }
int main(void) {
  const struct CMUnitTest tests[] = {$(printf 'cmocka_unit_test(%s),' "$@")};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
END
  cc unit.c -lcmocka -o unit
}

@test "a skipped test is no failure, in the spelling of cmocka or of bats" {
  unit_tests passes skips
  run -0 "$ROOT/testsuite/run.sh" ./unit 'echo "ok 1 a test # skip needs more"'
  [ "${lines[-1]}" = "1 passed, 0 failed, 2 skipped" ]
}

@test "a skip hides no failure and no crash, and a run of no test fails" {
  unit_tests skips fails passes
  run -1 "$ROOT/testsuite/run.sh" ./unit
  [ "${lines[-1]}" = "1 passed, 1 failed, 1 skipped" ]
  unit_tests skips
  run -1 "$ROOT/testsuite/run.sh" './unit; exit 139' true
  [ "${lines[-1]}" = "0 passed, 2 failed, 1 skipped" ]
}

@test "the toolkit's headers are found when nvcc is a script that stands elsewhere" {
  needs nvcc
  mkdir bin
  printf '#!/bin/sh\nexec "%s" "$@"\n' "$(command -v nvcc)" >bin/nvcc
  chmod +x bin/nvcc
  PATH=$PWD/bin:$PATH make_here BUILD="$PWD/build" COMMON_BUILD="$PWD/build" \
    "$PWD/build/obj/testsuite/models/machine/gpu_machine.c.o"
  grep -q compare_with_calculator build/obj/testsuite/models/machine/gpu_machine.c.o
}
