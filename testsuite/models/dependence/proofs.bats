#!/usr/bin/env bats
# What models/dependence allows in the nests of legality/cases, and what users are told.

load ../../common

CASES=$ROOT/testsuite/models/dependence/legality/cases

# allowed SOURCE OBJECT: prints the verdicts, with each loop called by its variable.
allowed() {
  "$BUILD/tests/verdicts" "$2" | awk -F '\t' '
    function listed(words, list) {
      sub(/;$/, "", list)
      gsub(/;/, ", " words " ", list)
      return list == "" ? "" : ", " words " " list
    }
    NR == FNR {
      if (match($0, /(for \(int|do) [a-z]/))
        variable[FNR] = substr($0, RSTART + RLENGTH - 1, 1)
      next
    }
    {
      sub(/_?(\..*)?$/, "", $1)
      print $1 ": " $2 " " variable[$3 + 0] ($3 == $4 ? "" : " " variable[$4 + 0]) \
        listed("if", $5) listed("computing", $6) listed("reducing", $7) \
        listed("keeping the last", $8) listed("copying", $9)
    }' "$1" - | sort
}

# proves FILE FLAG...
proves() {
  for level in -O1 -O2 -O3; do
    compile "$level" -fopenmp "${@:2}" -c "$CASES/$1" -o cases.o
    diff <(sed -nE 's,^(//|!) is ,,p' "$CASES/$1" | sort) <(allowed "$CASES/$1" cases.o)
  done
}

@test "only orders that keep the result are legal in C" {
  proves orders.c
}

@test "options that loosen the language are heeded" {
  proves lax.c -fno-strict-aliasing -fwrapv
}

@test "only orders that keep the result are legal in Fortran" {
  compile -x f95 -fsyntax-only /dev/null || skip "needs gfortran"
  proves orders.f90
}

@test "advice reorders only what is legal, and says what has to be computed anew" {
  compile -c "$CASES/orders.c"
  perfmodel show orders.o -D n=2000 --machine haswell --format json >loops.json
  jq -r '.. | objects | select(.advice?) | .function as $f | .advice[] |
    select(.id | test("interchange|block|fuse")) | "\($f) \(.id) \(.text)"' loops.json >advice
  grep '^counter interchange-loops .*computing k from' advice
  run -1 grep -v '^counter \|^one_offset fuse-loops \|^tables ' advice
}

@test "the GPU verdict needs no condition for a halo, and takes safelen for no proof" {
  compile -x f95 -fsyntax-only /dev/null || skip "needs gfortran"
  compile -fopenmp -c "$CASES/orders.f90" -o fortran.o
  run -0 perfmodel gpu fortran.o halo --gpu a100 --quick -D lo=1 -D hi=4000 -D bottom=1 -D top=4000
  [[ $output == *"axis y"*"axis x"* && $output != *"only if"* ]]
  compile -fopenmp -c "$CASES/orders.c"
  for name in safe_length plain_simd no_vector_dependence edges restart mixed smear; do
    run perfmodel gpu orders.o $name --gpu a100 --quick
    [[ $output == *"cannot be offloaded"* ]]
  done
}

@test "CUDA returns a counter whose last value GCC has folded, and dates a value that it names" {
  cat >folded.c <<'END'
int lookup(int);
int fill(double *a) {
  int i, at = lookup(0);
  int first = at;
  at = lookup(1);
  for (i = 0; i < 1000; i++) a[i + first] = 1;
  return i;
}
END
  compile -c folded.c
  perfmodel gpu folded.o fill --gpu a100 --quick --emit fill.cu
  grep 'fill_gpu(.*final_i' fill.cu
  grep 'at is the value from line 3' fill.cu
}

@test "CUDA returns a variable that GCC has merged with its equal" {
  cat >merged.c <<'END'
void twins(int n, double *a, int *out) {
  int i, count = 0;
  for (i = 0; i < n; i++) a[i] = 1, count++;
  out[0] = i;
  out[1] = count;
}
END
  compile -O3 -c merged.c
  perfmodel gpu merged.o twins --gpu a100 --quick --emit twins.cu
  grep 'if (final_count)' twins.cu
  grep 'if (final_i)' twins.cu
}

@test "a variable that a do-while has stepped enters the next nest as it was left" {
  cat >resumed.c <<'END'
void f(int n, int at, double *restrict a, double *restrict b) {
  int i = 0;
  do at += 2, a[at] = 1; while (a[++i] > 0);
  for (i = 0; i < n; i++) b[i] = at;
}
END
  compile -c resumed.c
  perfmodel gpu resumed.o resumed.c:4 --gpu a100 --quick --emit f.cu
  cat >main.cc <<'END'
#include "f.cu"
int main() {
  double b = 0;
  return f_gpu(7, 1, &b) || b != 7;
}
END
  "$GCC" -x c++ -fsyntax-only /dev/null || skip "needs g++"
  "$GCC" main.cc -lstdc++ -lm -o main
  ./main
}

@test "a collapsed loop whose counters are unused gets no CUDA, as its lengths may be negative" {
  cat >unused.c <<'END'
void f(int n, int m, int *cell) {
#pragma omp parallel for collapse(2)
  for (int i = 0; i < n; i++)
    for (int j = 0; j < m; j++) *cell = 1;
}
END
  compile -fopenmp -c unused.c
  run -1 perfmodel gpu unused.o f --gpu a100 --quick --emit f.cu
}

# The stores are k^3 apart, so that hardly two of their pairs are alike: 100 make 5050 pairs, and
# 250 make 31375.
@test "a loop with more pairs of references than the cap is serial, and says so" {
  for stores in 100 250; do
    {
      echo 'void f(long n, char *c) { for (long i = 0; i < n; i++) {'
      for ((k = 0; k < stores; k++)); do echo "c[i * 16000000 + $((k * k * k))] = i;"; done
      echo '}}'
    } >many.c
    compile -O1 -c many.c
    perfmodel gpu many.o f --gpu a100 -D n=10 --quick --format json >"$stores.json"
  done
  jq -e '.loops[0].parallel' 100.json
  jq -e '.reason == "it has too many references to compare"' 250.json
}
