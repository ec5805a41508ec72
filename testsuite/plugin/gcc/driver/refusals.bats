#!/usr/bin/env bats
# Listening to the vectoriser changes nothing that the user gets from it.

load ../../../common

KERNELS=$ROOT/testsuite/plugin/gcc/advice/scalar.c

# Compiles in the folders with/ and without/.
compile_both() {
  rm -rf with without
  mkdir with without
  (cd with && "$GCC" -fplugin="$BUILD/perfmodel.so" -w -c "$KERNELS" "$@" >out.txt 2>&1)
  (cd without && "$GCC" -w -c "$KERNELS" "$@" >out.txt 2>&1)
}

@test "nothing is printed unasked" {
  compile_both -O3
  [ ! -s with/out.txt ]
}

@test "-fopt-info and the dump of the vectoriser are what they are without the plugin" {
  local level
  for level in '-O2 -ftree-vectorize -fvect-cost-model=very-cheap' -O3; do
    # shellcheck disable=SC2086
    compile_both $level -fopt-info-vec-all -fdump-tree-vect-details=vect.txt
    grep -q 'not vectorized' with/out.txt
    diff with/out.txt without/out.txt
    diff <(sed 's/0x[0-9a-f]*//g' with/vect.txt) <(sed 's/0x[0-9a-f]*//g' without/vect.txt)
  done
}

@test "the messages of later passes keep their indentation and priority" {
  compile_both -O3 -fdump-tree-slp1-details=slp.txt
  grep -q 'note:' with/slp.txt
  diff <(sed 's/0x[0-9a-f]*//g' with/slp.txt) <(sed 's/0x[0-9a-f]*//g' without/slp.txt)
}

@test "the optimisation record has the same messages" {
  compile_both -O3 -fsave-optimization-record
  local side
  for side in with without; do
    zcat $side/*.json.gz | jq -c '.[2] | .. | .message? // empty' | grep -v 'perfmodel: ' |
      sed 's/0x[0-9a-f]*//g' >$side.txt
  done
  grep -q 'not vectorized' with.txt
  diff with.txt without.txt
}

@test "what is told as GCC's words is what GCC says of that loop" {
  compile -O3 -c "$KERNELS" -o quiet.o
  "$GCC" -O3 -c "$KERNELS" -o plain.o -fopt-info-vec-missed-internals=missed.txt
  loops '.[].scalar.gcc // empty' quiet.o | tr -d '"' >words.txt
  [ "$(wc -l <words.txt)" -ge 10 ]
  local words
  while read -r words; do
    grep -qF "$words" missed.txt
  done <words.txt
}

@test "a link-time optimisation has GCC's reasons, and strip removes them" {
  compile -O3 -flto -shared -fPIC "$KERNELS" -o lto.so
  [[ $(loops '.[] | select(.function == "recurrence") | .scalar.gcc' lto.so) == *dependence* ]]
  grep -q 'clobbers memory' lto.so
  strip lto.so
  [ "$(grep -c 'clobbers memory' lto.so)" = 0 ]
  [ "$(loops 'map(.scalar) | unique' lto.so)" = '[null]' ]
}

@test "a warning is followed by the limit where there is no advice, and by why the loop is scalar" {
  cat >copy.c <<'END'
void scan(long n, long *restrict a) {
  for (long i = 1; i < n; i++) a[i] += a[i - 1];
}
END
  local warn=("$GCC" -fplugin="$BUILD/perfmodel.so" -fplugin-arg-perfmodel-warn=all -O3 -c copy.c)
  run "${warn[@]}" -fplugin-arg-perfmodel-size=n=1000
  [[ $output == *'copy.c:2:22: note: no advice: '*%* ]]
  [[ $output == *'copy.c:2:22: note: not vectorised: a[i - 1] reads what a[i] wrote'*'(GCC: '* ]]
  run "${warn[@]}" -fplugin-arg-perfmodel-no-advice=all
  [[ $output == *warning:* && $output != *note:* ]]
}
