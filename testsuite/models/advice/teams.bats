#!/usr/bin/env bats
# The advice for OpenMP: where it is given, and where its proof or its price forbids it.

load ../../common

# shared CLAUSES BODY: compiles a parallel loop over i.  In BODY, @ starts a directive that ; ends.
shared() {
  [[ $("$GCC" -dumpmachine) == x86_64* ]] || skip "needs x86-64"
  cat <<EOF | sed 's/@\([^;]*\);/\n#pragma omp \1\n/g' >p.c
#include <omp.h>
double sums[1024]; long bins[64], wide[1 << 20]; void g(int);
double f(int n, double *restrict y, const double *restrict x, const long *k, long *h) {
  double s = 0; long c = 0;
  @parallel for $1;
  for (int i = 0; i < n; i++) { $2 }
  return s + c;
}
EOF
  compile -fopenmp -c p.c
}

# said ID N [OPTION...]: the texts of that kind for p.o with N iterations on four cores.
said() {
  loops "[.[].advice[]? | select(.id == \"$1\") | .text] | join(\"|\")" --machine sapphirerapids \
    --cores 4 -D "n=$2" "${@:3}" p.o | jq -r .
}

@test "a region is serial below the size that the advice names, and not above" {
  shared '' 'y[i] += x[i] / (x[i] + 1);'
  [[ $(said serial-region 100) =~ fewer\ than\ ([0-9]+)\ iterations ]]
  limit=${BASH_REMATCH[1]}
  [ -n "$(said serial-region $((limit / 8)))" ]
  [ -z "$(said serial-region $((limit * 5 / 4)))" ]
  [ -z "$(said serial-region 100 --cores 1)" ]
}

@test "no region is serial at an assumed size, with an unknown call, or with another loop" {
  shared '' 'y[i] += x[i];'
  [ "$(loops 'any(.[].advice[]?; .id == "serial-region")' --machine sapphirerapids p.o)" = false ]
  shared '' 'g(i); for (int j = 0; j < 40; j++) y[i] += x[j];'
  [ -z "$(said serial-region 40)" ]
  printf '%s\n' 'void f(int n, double *y) {' '#pragma omp parallel' '{' '#pragma omp for' \
    'for (int i = 0; i < n; i++) y[i] *= 2;' '#pragma omp for' \
    'for (int i = 0; i < n; i++) y[n - i] += 1;' '}}' >p.c
  compile -fopenmp -c p.c
  [ -z "$(said serial-region 100)" ]
}

@test "the schedule follows how the work is spread" {
  shared 'schedule(dynamic)' 'y[i] += x[i];'
  [[ $(said change-schedule 100000) == *"schedule(static), as"* ]]
  shared 'schedule(dynamic)' 'if (x[i] > 0) y[i] = 1 / x[i];'
  [[ $(said change-schedule 100000) == *"schedule(dynamic, "* ]]
  shared '' 'double t = 0; for (int j = 0; j < i; j++) t += 1 / x[j]; y[i] = t;'
  [[ $(said change-schedule 2000) == *"schedule(static, 16)"* ]]
  # The last of four threads has 7/16 of a triangle.
  [ "$(loops '[.[].advice[]? | select(.id == "change-schedule") | .speedup / 1.75 | . > 0.95 and . <= 1]' \
    --machine sapphirerapids --cores 4 -D n=2000 p.o)" = '[true]' ]
}

@test "a schedule stays if it costs little, or if the iterations depend on each other" {
  shared 'schedule(dynamic)' 'double t = 0; for (int j = 0; j < n; j++) t += 1 / x[j]; y[i] = t;'
  [ -z "$(said change-schedule 4000)" ]
  shared '' 'double t = 0; for (int j = 0; j < i; j++) t += 1 / x[j]; y[i + 1] = y[i] + t;'
  [ -z "$(said change-schedule 2000)" ]
}

@test "atomic and critical updates that only gather become reductions" {
  shared '' '@atomic; c += k[i];'
  [[ $(said reduction-for-atomic 100000) == "give this loop reduction(+: c),"* ]]
  [[ $(said reduction-for-atomic 100000) != *rounding* ]]
  shared '' '@atomic; s *= x[i];'
  [[ $(said reduction-for-atomic 100000) == *"reduction(*: s),"*"if other rounding is acceptable" ]]
  shared '' '@critical; if (x[i] > s) s = x[i];'
  [[ $(said reduction-for-atomic 100000) == *"reduction(max) for what line 10 updates"* ]]
  shared '' '@atomic; bins[k[i] & 63]++;'
  [[ $(said reduction-for-atomic 100000) == *"reduction(+: bins[:64]),"* ]]
  shared '' 'for (int j = 0; j < 50; j++) { @atomic; h[j] += k[i + j]; }'
  [[ $(said reduction-for-atomic 100000) == *"over i at line 8 reduction(+: h[:50]),"* ]]
}

@test "no reduction is advised where order, an old value or the size matters" {
  for body in 'long at; @atomic capture; at = c++; y[at] = x[i];' \
    '@critical; s = x[i];' \
    '@critical; s = s / 2 + x[i];' \
    '@critical; if (x[i] > s) { s = x[i]; g(i); }' \
    'long now; @atomic; c += k[i]; @atomic read; now = c; y[i] = now;' \
    '@atomic; c += k[i]; @atomic; c ^= i;' \
    '@atomic; wide[k[i]]++;' \
    '@atomic; h[k[i]]++;'; do
    shared '' "$body"
    echo "$body"
    [ -z "$(said reduction-for-atomic 100000)" ]
  done
}

@test "Fortran gets its own clauses" {
  "$GCC" -x f95 -c /dev/null -o /dev/null 2>/dev/null || skip "needs Fortran"
  [[ $("$GCC" -dumpmachine) == x86_64* ]] || skip "needs x86-64"
  # shellcheck disable=SC2016
  printf '%s\n' 'subroutine f(n, k, h)' 'integer n, i, k(n), h(32)' '!$omp parallel do' 'do i = 1, n' \
    '!$omp atomic' 'h(k(i)) = ior(h(k(i)), i)' 'end do' 'end' >p.f90
  compile -fopenmp -c p.f90
  [[ $(said reduction-for-atomic 100000) == *"reduction(ior: h),"* ]]
}

@test "elements of the threads are padded only if they share a line" {
  update='own[0] += ((double *)h)[i]; own[1] += ((double *)k)[i];'
  shared '' "double *own = sums + 2 * omp_get_thread_num(); $update"
  [[ $(said pad-shared-lines 100000) == "put the threads' elements of sums 128 bytes apart"* ]]
  shared '' "double *own = sums + 16 * omp_get_thread_num(); $update"
  [ -z "$(said pad-shared-lines 100000)" ]
  shared '' 'volatile double own[4]; own[0] = x[i]; own[0] += own[1]; y[i] = own[0];'
  [ -z "$(said pad-shared-lines 100000)" ]
}
