#!/usr/bin/env bats
# No order that is called legal, and no CUDA, changes a result.  make validate-legality tries more.

load ../../common

@test "the emulator shows races among the threads of one block, and among blocks, along each axis" {
  "$GCC" -x c++ -fsyntax-only /dev/null || skip "needs g++"
  "$GCC" -x c++ "$ROOT/testsuite/models/dependence/legality/races.cu" -lstdc++ -o races
  for axis in 0 1 2; do
    ./races threads $axis
    ./races blocks $axis
  done
}

# generated BUILD ARGUMENT...
generated() {
  GCC=$GCC BUILD=$1 \
    python3 -B "$ROOT/testsuite/models/dependence/legality/legality.py" --keep failed "${@:2}"
}

needs_languages() {
  "$GCC" -x c++ -fsyntax-only /dev/null || skip "needs g++"
  "$GCC" -x f95 -fsyntax-only /dev/null || skip "needs gfortran"
}

@test "no legal order and no CUDA changes the result of a generated nest" {
  needs_languages
  generated "$BUILD" --count 300 --least-accepted 45 || { cat failed/*; false; }
  local seeds=(
    632 9002 14770 15058 18067 501913 # tests guard a division by 0, an endless loop, a missing row
    707051 502648                     # or an address that cannot be read, or ever further ones
    18608 608970 611775               # a start, an entry test or a skipped loop's count wraps around
    300707                            # a fused loop has one statement twice
    500258 503268 602692 609572       # GCC works out, merges or splits what outlasts the loop
    500394 505769                     # a value and its address have one name
    607510                            # a collapsed loop with a sum is empty
  )
  for seed in "${seeds[@]}"; do
    generated "$BUILD" --first "$seed" --count 1 || { cat failed/*; false; }
  done
}

@test "nests that are split as advised keep their results, and most that are refused do not" {
  GCC=$GCC BUILD=$BUILD run -0 \
    python3 -B "$ROOT/testsuite/models/dependence/legality/splits.py" --count 400
  for manner in '' ' before' ' after' ' after backwards'; do
    [[ $output == *"allowed$manner, same result"* ]]
  done
  refused() { awk "/refused, $1/ { print \$1 }" <<<"$output"; }
  [ "$(refused other)" -gt "$(refused same)" ]
}

@test "a condition that is left out, or CUDA that copies nothing back, changes results" {
  needs_languages
  mkdir -p faulty/tests
  ln -s "$BUILD/perfmodel.so" faulty
  cat >faulty/tests/verdicts <<END
#!/bin/sh
"$BUILD/tests/verdicts" "\$@" | awk -F '\t' -v OFS='\t' '{ \$5 = ""; print }'
END
  cat >faulty/perfmodel <<END
#!/bin/bash
"$BUILD/perfmodel" "\$@" && sed -i '/memory.download()/d' "\${@: -1}"
END
  chmod +x faulty/tests/verdicts faulty/perfmodel
  run -1 generated faulty --first 25 --count 25 --feature layout-flat
  grep -q '^\(//\|!\) parallel: ' failed/*
  grep -q '^\(//\|!\) cuda-array: ' failed/*
}
