#!/usr/bin/env bats
# The options that are stored for advice, against what GCC does under them.

load ../../common

setup() {
  cd "$BATS_TEST_TMPDIR" || return
  cat >k.c <<'END'
#ifndef ATTRIBUTE
#define ATTRIBUTE
#endif
ATTRIBUTE void scale(long n, double *restrict a, const double *restrict b, double s) {
  for (long i = 0; i < n; i++)
    a[i] = b[i] * s + s;
}
ATTRIBUTE double sum(long n, const double *a) {
  double s = 0;
  for (long i = 0; i < n; i++)
    s += a[i];
  return s;
}
END
}

x86_only() {
  [[ $("$GCC" -dumpmachine) == x86_64* ]] || skip 'x86 only'
}

# stored FUNCTION FILTER: applies a jq filter to the options of a function of k.o.
stored() {
  perfmodel facts k.o | jq -c ".functions[] | select(.symbol == \"$1\").options | $2"
}

# check FLAG...: the options foretell the instructions.
check() {
  echo "$*"
  compile -c k.c -save-temps "$@"
  sed -n '/^scale:/,/\.size/p' k.s >scale.s
  sed -n '/^sum:/,/\.size/p' k.s >sum.s
  has() { if grep -qE "$1" "$2"; then echo true; else echo false; fi; }
  [ "$(stored scale '.vectoriser == 2')" = "$(has '(mul|fmadd...)pd' scale.s)" ]
  [ "$(stored sum '.vectoriser == 2 and .reorders == true')" = "$(has 'addpd' sum.s)" ]
  [ "$(stored scale '.avx_bytes > 0')" = "$(has '^\s+v' scale.s)" ]
  if [ "$(stored scale '.vectoriser == 2')" = true ]; then
    [ "$(stored scale '.avx_bytes >= 32')" = "$(has '[yz]mm' scale.s)" ]
    [ "$(stored scale '.avx_bytes == 64')" = "$(has zmm scale.s)" ]
  fi
  if [[ $* == *-mfma* ]]; then
    [ "$(stored scale '.contracts == true')" = "$(has fmadd scale.s)" ]
  fi
}

@test "flags that undo or need each other" {
  x86_only
  check -O3
  check -O3 -ffast-math
  check -O3 -fassociative-math
  check -O3 -ffast-math -fsigned-zeros
  check -O3 -fassociative-math -fno-signed-zeros -fno-trapping-math -fno-fast-math
  check -O3 -fno-tree-loop-optimize
  check -O3 -mavx512f -mno-avx2
  check -O3 -mavx2 -mprefer-vector-width=512
  check -O3 -mavx512vl
  check -O3 -march=znver1
  check -O3 -march=native
  check -O1 -mfma
  check -O3 -mfma -std=iso9899:2011
  check -O3 -mfma
}

@test "flags in a file" {
  x86_only
  echo '-Ofast -mavx' >flags
  check @flags
  [ "$(stored sum '[.reorders, .avx_bytes]')" = '[true,32]' ]
}

@test "attributes count for their function" {
  x86_only
  check -O2 '-DATTRIBUTE=__attribute__((optimize("Ofast")))'
  [ "$(stored sum .reorders)" = true ]
  check -O3 '-DATTRIBUTE=__attribute__((optimize("no-tree-vectorize")))'
  check -O3 '-DATTRIBUTE=__attribute__((target("avx512f")))'
  check -O3 -mavx2 '-DATTRIBUTE=__attribute__((target("no-avx")))'
}

@test "a pragma changes the advice of the functions after it alone" {
  body='(long n, const double *a) { double s = 0; for (long i = 0; i < n; i++) s += a[i]; return s; }'
  printf '%s\n' "double before$body" '#pragma GCC optimize "fast-math,no-tree-vectorize"' "double after$body" >k.c
  compile -c k.c -fno-ipa-icf -fno-tree-vectorize
  [ "$(loops 'map(.advice[] | select(.id == "split-reduction").text | test(" if "))' k.o -D n=1000)" = '[true,false]' ]
}

@test "FMA is not promised at -O1, where GCC does not fuse" {
  x86_only
  echo 'void f(long n, double *a) { for (long i = 0; i < n; i++) { double x = a[i]; a[i] = ((x * x + 1) * x + 3) * x + 5; } }' >k.c
  for pair in -O2:1 -O1:0; do
    compile -c k.c "${pair%:*}" -fno-tree-vectorize
    [ "$(loops 'map(.advice[] | select(.id == "use-march")) | length' k.o -D n=500 --machine haswell)" = "${pair#*:}" ]
  done
}

@test "a scalar function that may use AVX is promised its vectors" {
  x86_only
  echo 'struct s { char *p; long n; }; void f(struct s *s) { for (long i = 0; i < s->n; i++) s->p[i] += 3; }' >k.c
  for flag in -mno-avx -mavx2; do
    compile -O3 -c k.c $flag
    loops '.[0].advice[] | select(.id == "add-restrict").speedup' k.o -D n=4096 --machine haswell >>speedups
  done
  jq -se 'length == 2 and .[1] > 1.3 * .[0]' speedups
}
