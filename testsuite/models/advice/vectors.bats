#!/usr/bin/env bats
# vector-flags, simd-clause and branch-free: where they are given, and that GCC then does as promised.

load ../../common

setup() {
  cd "$BATS_TEST_TMPDIR" || return
  [[ $("$GCC" -dumpmachine) == x86_64* ]] || skip "needs x86-64"
  [ "$("$GCC" -dumpversion | cut -d. -f1)" -eq 12 ] || skip "the verdicts are those of GCC 12"
}

# kernel BODY [PARAMETERS]: writes k.c, whose loop is at line 5 and whose BODY is at line 6.
kernel() {
  cat >k.c <<END
#include <math.h>
float f(int n, ${2:-float *restrict y, const float *restrict x, const float *restrict z}) {
  float s = 0; long k = 0;
  /* DIRECTIVE */
  for (int i = 0; i < n; i++) {
    $1
  }
  return s + k;
}
END
}

# advice ID ARGUMENT...: prints the text of that advice for k.o, if there is any.
advice() {
  loops ".[].advice[]? | select(.id == \"$1\").text" --machine znver3 -D n=1000 "${@:2}" k.o 2>/dev/null |
    jq -r .
}

# vectorised SOURCE FLAG...
vectorised() {
  [[ $("$GCC" -O2 -c -o /dev/null -fopt-info-vec "$@" 2>&1) == *"loop vectorized"* ]]
}

# flags_are FLAGS SOURCE [FLAG...]: those are advised, GCC vectorises with them, and with no fewer.
flags_are() {
  local wanted=$1 source=$2 flags
  compile -c "$source" "${@:3}"
  run -0 advice vector-flags
  echo "$output"
  [[ $output == "compile with $wanted, so that"* ]]
  read -ra flags <<<"$wanted"
  vectorised "$source" "${@:3}" "${flags[@]}"
  [[ $wanted != *associative* ]] || return 0 # it may be vectorised in order without
  for i in "${!flags[@]}"; do
    run -1 vectorised "$source" "${@:3}" "${flags[@]:0:i}" "${flags[@]:i+1}"
  done
}

CHEAP=-fvect-cost-model=dynamic

@test "each hindrance gets its own flag, and no other" {
  kernel 'y[i] = x[i] * z[i] + 2;' && flags_are $CHEAP k.c
  kernel 'y[i] = sqrtf(x[i]);' && flags_are "$CHEAP -fno-math-errno" k.c
  flags_are -fno-math-errno k.c -O3
  kernel 'float a = x[i], b = z[i]; y[i] = a > b ? a / b : b / a;' &&
    flags_are "$CHEAP -fno-trapping-math" k.c
  kernel 'y[i] = fmaxf(x[i], z[i]);' && flags_are "$CHEAP -ffinite-math-only" k.c
  kernel 'if (x[i] > s) s = x[i];' && flags_are "-ffinite-math-only -fno-signed-zeros" k.c -O3
  kernel 's += x[i] * z[i];' && flags_are "-fno-trapping-math -fno-signed-zeros -fassociative-math" k.c -O3
  kernel 'y[i] = expf(x[i]);' && flags_are -ffast-math k.c -O3 -march=znver3
  kernel 'y[i] = floorf(x[i] * z[i]);' && flags_are -fno-trapping-math k.c -O3 -march=znver3
}

@test "the advice says what changes in the results" {
  kernel 'y[i] = x[i] / z[i];' && compile -c k.c
  [[ $(advice vector-flags) == *"with the same results"* ]]
  kernel 'y[i] = sqrtf(x[i]);' && compile -c k.c
  [[ $(advice vector-flags) == *"if nothing reads errno"* ]]
  kernel 's += x[i];' && compile -c k.c
  [[ $(advice vector-flags) == *"other rounding"* && $(advice vector-flags) != *"same results"* ]]
}

@test "many arrays need more tests for overlap" {
  kernel 'a[i] = d[i] / e[i]; b[i] = e[i] / g[i]; c[i] = g[i] / d[i];' \
    'float *a, float *b, float *c, float *d, float *e, float *g'
  flags_are --param=vect-max-version-for-alias-checks=50 k.c -O3
  kernel 't[0][i] = t[3][i] / t[4][i]; t[1][i] = t[4][i] / t[5][i]; t[2][i] = t[5][i] / t[3][i];' 'float **t'
  flags_are "$CHEAP --param=vect-max-version-for-alias-checks=50" k.c
}

@test "-O3 is advised for short inner loops, and for unknown strides" {
  kernel 'float t = 0; for (int j = 0; j < 7; j++) t += z[j] * x[i + j]; y[i] = t;'
  flags_are -O3 k.c
  [[ $(advice vector-flags) == *"unrolled into the loop"*"vectorised"* ]]
  cat >k.f90 <<'END'
subroutine f(n, y, x)
  real :: y(:), x(:)
  do i = 1, n
    y(i) = y(i) + x(i)
  end do
end
END
  flags_are -O3 k.f90
}

@test "Fortran needs no flag for roots, and C++ those of C" {
  printf 'subroutine f(n, y, x)\nreal y(n), x(n)\ny = sqrt(x)\nend\n' >k.f90
  flags_are $CHEAP k.f90
  kernel 'y[i] = std::sqrt(x[i]);' 'float *y, const float *x'
  sed 's/math.h/cmath/' k.c >k.cc
  flags_are "$CHEAP -fno-math-errno" k.cc
}

@test "no flags and no clause are advised where GCC would still refuse" {
  for body in 'y[i + 1] = y[i] * x[i] + 1;' 's = s * x[i] + z[i];' 'y[i] = s += x[i];' \
    'if (x[i] > 0) y[i] = x[i];' 'y[i] = sinf(x[i]) * cosf(x[i]);' 'y[i] = lgammaf(x[i]);' \
    'y[i] = 1 / x[i]; if (z[i] < 0) break;' 'if (x[i] > 0) y[k++] = x[i];'; do
    echo "$body"
    kernel "$body" && compile -c k.c
    run -1 vectorised k.c -O3 -ffast-math
    [ -z "$(advice vector-flags)$(advice simd-clause)" ]
  done
}

@test "nothing is advised for data in memory, nor for what is vectorised already" {
  kernel 'y[i] = x[i] + z[i];' 'double *restrict y, double *x, double *z' && compile -c k.c
  [ -n "$(advice vector-flags)" ]
  [ -z "$(advice vector-flags -D n=100000000 --cores 8)$(advice simd-clause -D n=100000000 --cores 8)" ]
  compile -O3 -c k.c
  [ -z "$(advice vector-flags)$(advice simd-clause)" ]
}

# clause_is DIRECTIVE: it is advised for k.c, and GCC vectorises with it.
clause_is() {
  compile -c k.c
  advice simd-clause
  [[ $(advice simd-clause) == *"put #pragma $1 before this loop, and compile with -fopenmp-simd"* ]]
  sed "s|/\* DIRECTIVE \*/|#pragma $1|" k.c >after.c
  vectorised after.c -fopenmp-simd
}

@test "the directive has a clause for each value that the loop carries" {
  kernel 'y[i] = x[i] / z[i];' && clause_is 'omp simd'
  kernel 's -= x[i] * z[i];' && clause_is 'omp simd reduction(+:s)'
  kernel 's *= x[i];' && clause_is 'omp simd reduction(*:s)'
  # GCC would keep these in memory.
  for body in 's = x[i] < s ? x[i] : s;' 'if (x[i] > 0) s += x[i];'; do
    kernel "$body" && compile -fno-trapping-math -c k.c
    [ -z "$(advice simd-clause)" ]
  done
}

@test "the directive comes with what must not overlap, and with a variable for a sum in memory" {
  kernel 'y[i] = x[i] / z[i];' 'float *y, float *x, float *z' && compile -c k.c
  [[ $(advice simd-clause) == *"do not overlap"* ]]
  kernel '*y += x[i];' && compile -c k.c
  [[ $(advice simd-clause) == "keep "*" in a variable total"*"reduction(+:total)"* ]]
  # GCC's own test would let this through, but a promise needs a proof.
  kernel 'y[i] = y[i + m] / x[i];' 'int m, float *y, float *restrict x' && compile -c k.c
  [[ $(advice simd-clause) != ?* || $(advice simd-clause) == *m\ \>=* ]]
}

@test "the directive is spelt for Fortran, and only for a loop that is written out" {
  printf 'subroutine f(n, s, x)\nreal s, x(n)\ndo i = 1, n\ns = s + x(i)\nend do\nend\n' >k.f90
  compile -c k.f90
  [[ $(advice simd-clause) == "put !\$omp simd reduction(+:s) before"* ]]
  printf 'subroutine f(n, s, x)\nreal s, x(n)\ns = sum(x)\nend\n' >k.f90
  compile -c k.f90
  [ -z "$(advice simd-clause)" ]
  [ -n "$(advice vector-flags)" ]
}

RANDOM_HALF=(-D branch@k.c:6=0.5 -D pattern@k.c:6=random)

@test "a filter is made free of branches if it is known to be random" {
  kernel 'if (x[i] > 3) y[k++] = x[i];' 'int *restrict y, const int *x' && compile -c k.c
  [[ $(advice branch-free "${RANDOM_HALF[@]}") == "store to y in every iteration"*"y has a spare element"* ]]
  [ -z "$(advice branch-free -D branch@k.c:6=0.5 -D pattern@k.c:6=regular)" ]
  # Only guessed to be random: it may then lose.
  [ -z "$(advice branch-free -D branch@k.c:6=0.5)" ]
}

@test "an access that the branch skips is a condition, unless it is made anyway" {
  kernel 'if (x[i] > 0) s += z[i];' && compile -c k.c
  [[ $(advice branch-free "${RANDOM_HALF[@]}") == *"table of two"*"safe to read z[i]"* ]]
  kernel 'if (y[i] > 1) y[i] -= 1;' && compile -c k.c
  run -0 advice branch-free "${RANDOM_HALF[@]}"
  [[ $output == *"no other thread"* && $output != *"safe to read"* ]]
}

@test "a branch stays that guards a division of integers, an index or a call" {
  for body in 'if (x[i]) k += z[i] / x[i];' 'if (x[i] >= 0) k += z[x[i]];' \
    'if (x[i] > 0) y[z[i]]++;' 'if (x[i] > 0) s += logf(z[i]);' 'if (x[i] > 0) y[k++] = y[i];'; do
    echo "$body"
    kernel "$body" 'int *restrict y, const int *x, const int *z' && compile -c k.c
    [ -z "$(advice branch-free "${RANDOM_HALF[@]}")" ]
  done
}

@test "a loop that is not counted is made free of branches, unless it has a second way out" {
  for stop in '' 'if (x[i] == 7) break;'; do
    kernel "if (x[i] & 1) k += z[i]; $stop" 'const int *x, const int *z'
    sed -i 's/i < n/x[i] != 0/' k.c && compile -c k.c
    run -0 advice branch-free -D trips@k.c:5=1000 "${RANDOM_HALF[@]}"
    if [ -z "$stop" ]; then [[ $output == *"pick an integer"* ]]; else [ -z "$output" ]; fi
  done
}

# stencil STEP ROWS: writes k.c, whose loop takes every STEP-th cell, and reads three in each row.
stencil() {
  local sum=0 row
  for ((row = 1; row <= $2; row++)); do
    sum+=" + (x[i + $row * m] - x[i + $row * m + 1]) * (x[i + $row * m - 1] - $row) * (x[i] - $row) - 1"
  done
  echo "void f(int n, long m, double *restrict y, const double *restrict x) {
    for (long i = 0; i < n; i += $1) y[i] = $sum; }" >k.c
  compile -c k.c
}

# Measured on a Zen 5, vectors make such stencils 1.4 times as fast, but red-black ones slower.
@test "a red-black stencil over many rows gets no vectors, and a dense one does" {
  for rows in 14 20; do
    stencil 1 $rows
    [ -n "$(advice vector-flags -D m=1100)" ]
    stencil 2 $rows
    [ -z "$(advice vector-flags -D m=1100)$(advice simd-clause -D m=1100)" ]
  done
}

@test "a sum gets vectors only if it fills two of them" {
  cat >k.c <<'END'
void f(int n, int r, int t, double *restrict b, const double *restrict a, const double *restrict w) {
  for (int first = 0; first < n; first += t)
    for (long j = 0; j < n; j++)
      for (int i = first; i < first + t; i++)
        for (int k = 0; k < r; k++) b[j * n + i] += w[k] * a[j * n + i + k];
}
END
  compile -c k.c
  local tiles=(--machine znver5 -D n=8000 -D t=32)
  [ -n "$(advice vector-flags "${tiles[@]}" -D r=200)" ]
  [ -z "$(advice vector-flags "${tiles[@]}" -D r=2)$(advice simd-clause "${tiles[@]}" -D r=2)" ]
}

@test "a sum beside narrower data is vectorised only in another order" {
  kernel 's += x[i] * z[i];' 'const float *x, const short *z'
  run -1 vectorised k.c -O3
  flags_are '-fno-trapping-math -fno-signed-zeros -fassociative-math' k.c -O3
}
