#!/usr/bin/env bats
# The predictors of traffic, and the placement of arrays.

load ../../common

MACHINE=(--machine "$ROOT/testsuite/validation/caches/machine.yaml")

# loads ARGUMENT...: the bytes that the last loop of k.o loads into each cache, to a tenth.
loads() {
  loops '.[-1].ecm.links | map(.load_bytes * 10 | round / 10)' k.o "${MACHINE[@]}" "$@"
}

kernel() {
  cat >k.c
  compile -fno-tree-vectorize -c k.c
}

transpose() {
  kernel <<<'void f(long n, double *restrict a, double *b) {
    for (long j = 0; j < n; j++) for (long i = 0; i < n; i++) a[i * n + j] = b[j * n + i]; }'
}

@test "the plugin refuses traffic=sim, and names the tool" {
  echo 'int x;' >k.c
  run ! compile -c k.c "$P-traffic=sim"
  [[ $output == *"perfmodel show --traffic sim"* ]]
}

@test "a transpose at a power of two loses its columns, except in the textbook" {
  transpose
  for traffic in refined sim; do
    [ "$(loads -Dn=256 --traffic $traffic --placement staggered | jq '.[0]')" = 72 ]
    [ "$(loads -Dn=264 --traffic $traffic --placement staggered)" = '[16,16]' ]
  done
  [ "$(loads -Dn=256 --traffic lc | jq -c 'map(round)')" = '[16,16]' ]
}

@test "nine arrays from malloc share a set of eight ways" {
  kernel <<<'#define A double *restrict
    void f(long n, A a, A b, A c, A d, A e, A f, A g, A h, A p) {
    for (long i = 0; i < n; i++) a[i] = b[i] + c[i] + d[i] + e[i] + f[i] + g[i] + h[i] + p[i]; }'
  for traffic in refined sim; do
    [ "$(loads -Dn=50000 --traffic $traffic)" = '[576,72]' ]
    [ "$(loads -Dn=50000 --traffic $traffic --placement staggered)" = '[72,72]' ]
  done
}

# 4352 doubles put 9 lines in half of the 64 sets and 8 in the others: 8 * 32 * 9 / 544 = 4.24.
@test "the simulator sees single sets" {
  kernel <<<'void f(long n, double *a) { for (long i = 0; i < n; i++) a[i] += 1; }'
  [ "$(loads -Dn=4352 --traffic sim --placement staggered)" = '[4.2,0]' ]
  [ "$(loads -Dn=4096 --traffic sim --placement staggered --start cold)" = '[8,8]' ]
}

# The rows of a triangle are 500 long on average, and fit; but those from 576 on do not, and they
# hold two thirds of the iterations.
@test "the long rows of a triangle miss" {
  kernel <<<'void f(long n, double *restrict s, double (*a)[1000]) {
    for (long j = 0; j < n; j++) for (long i = 0; i < j; i++) s[j] += a[i][j]; }'
  for traffic in refined sim; do
    loads -Dn=1000 --traffic $traffic | jq -e '.[0] | . > 8 + 56 * 2 / 3 and . < 8 + 56 * 3 / 4'
  done
}

@test "a huge nest is sampled, in each of its loops, within seconds" {
  kernel <<<'void f(long n, double *restrict a, double *restrict b) { for (int t = 0; t < 100; t++) {
    for (long i = 0; i < n; i++) a[i] = 2 * b[i];
    for (long i = 0; i < n; i++) b[2 * i] += t; } }'
  (
    ulimit -t 3
    [ "$(loops '.[1:] | map(.ecm.links[1] | [.load_bytes, .store_bytes] | map(round))' k.o \
      "${MACHINE[@]}" -Dn=1e12 --traffic sim)" = '[[16,8],[16,16]]' ]
  )
}

@test "the simulator leaves guessed pitches and irregular addresses to the analytic model" {
  transpose
  [ "$(loads --traffic sim)" = "$(loads)" ]
  kernel <<<'void f(long n, double *a, int *at) { for (long i = 0; i < n; i++) a[at[i]] += 1; }'
  [ "$(loads -Dn=1e6 --traffic sim)" = '[12,12]' ]
}
