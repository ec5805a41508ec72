#!/usr/bin/env bats
# No order that is called legal, and no CUDA, changes a result.  make validate-legality tries more.

load common

@test "the emulator shows races among the threads of one block, and among blocks, along each axis" {
  "$GCC" -x c++ -fsyntax-only /dev/null || skip "needs g++"
  "$GCC" -x c++ "$ROOT/testsuite/legality/races.cu" -lstdc++ -o races
  for axis in 0 1 2; do
    ./races threads $axis
    ./races blocks $axis
  done
}
