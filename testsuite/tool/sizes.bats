#!/usr/bin/env bats
# Sizes files, ranks, and calls to functions of other files.
# shellcheck disable=SC2154 # bats sets stderr

load common

grid() {
  cat >g.c <<'END'
void sweep(int m, int n, double *b, const double *a) {
  for (int j = 1; j < m; j++)
    for (int i = 0; i < n; i++)
      b[j * n + i] = a[j * n + i] + a[(j - 1) * n + i];
}
void gather(int count, double *y, const double *x, const int *at) {
  for (int i = 0; i < count; i++)
    if (y[i] > 0)
      y[i] = x[at[i]];
}
END
  compile "$P-machine=sandybridge" -c g.c "$@"
}

@test "sizes lists each unknown, the most influential first, and reads back unchanged" {
  grid
  perfmodel sizes g.o -o s.yaml
  [ "$(grep -o '^  [a-z][^ ]*:$' s.yaml | xargs)" = "m: n: count: g.c:9: x:" ]
  grep -B1 '^  n:' s.yaml | grep -q 'Assumed [0-9]*\. Affects g.c:3 (sweep), g.c:2 (sweep)\.'
  diff <(loops . g.o) <(loops . g.o --sizes s.yaml)
}

@test "an edited file gives the same in the tool and the plugin, and survives being rewritten" {
  grid
  perfmodel sizes g.o | sed 's/^  n:$/  n: 2 * m + 1/; s/^  m:$/  m: 100/; s/^  g.c:9:$/& 0.25/; s/^  x:$/& 4 MiB/' >s.yaml
  [ "$(loops 'map(.trip_count)' g.o --sizes s.yaml)" = '[99,201,null]' ]
  [ "$(loops '.[1].trip_count' g.o --sizes s.yaml -D m=7)" = 15 ]
  [ "$(loops '.[2].confidence_reasons' g.o --sizes s.yaml)" = '["unknown size"]' ]
  grid "$P-sizes=s.yaml" -o given.o
  diff <(loops . given.o) <(loops . g.o --sizes s.yaml)
  perfmodel sizes g.o --sizes s.yaml -o s.yaml
  diff <(loops . given.o) <(loops . g.o --sizes s.yaml)
  grep -q '^  count:$' s.yaml
}

@test "a list of cases is averaged over the iterations of all" {
  grid
  printf 'format: 1\nsizes:\n  n: [{value: 4000, weight: 1}, {value: 20, weight: 50000}]\n  m: n + 1\n' >s.yaml
  large=$(loops '.[1].nest_seconds' g.o -D n=4000 -D m=4001)
  small=$(loops '.[1].nest_seconds' g.o -D n=20 -D m=21)
  [ "$(loops ".[1].nest_seconds * 50001 / ($large + 50000 * $small) * 100 | round" g.o --sizes s.yaml)" = 100 ]
}

@test "a bad sizes file gets a located error" {
  grid
  refused() {
    printf 'format: 1\n%b\n' "$1" >s.yaml
    run -2 perfmodel show g.o --sizes s.yaml
    [[ $output == *"$2"* ]]
  }
  refused 'size: {n: 1}' "s.yaml:2: size: unknown key; did you mean 'sizes'?"
  refused 'sizes:\n  n: 1,5' "s.yaml:3: sizes.n: expected a whole number"
  refused 'sizes:\n  n: 1\n  n: 2' "s.yaml:4: n: given twice"
  refused 'branches: {g.c:9: 2}' "s.yaml:2: branches.g.c:9: expected a probability"
  refused 'locality: {at: near}' "s.yaml:2: locality.at: expected local, random"
  refused 'sizes: {n: [{value: 1, weight: 0}]}' "expected a positive weight"
  refused 'sizes: {n: m, m: n}' "in terms of itself"
  refused 'sizes: {n: 2 * k}' "k is not given"
  refused 'sizes: {n: 5 / k, k: 0}' "divides by zero"
  refused 'sizes: {n: [1, 2], m: [1, 2, 3]}' "differ in length"
  run -1 compile -c g.c "$P-sizes=s.yaml"
}

@test "a hint that applies to nothing is reported" {
  grid
  run -0 --separate-stderr perfmodel show g.o -D branch@g.c:3=0.5 -D same@b=z -D locality@at=local -D k=2 -D n=k
  [ "$(grep -o "'.*'" <<<"$stderr" | xargs)" = "branch@g.c:3 same@b" ]
}

@test "ranks share the bandwidth and the last cache" {
  grid
  sizes=(-D m=1000 -D n=200000)
  # Three rows of 1.6 MB fit 20 MiB, but not an eighth of it.
  [ "$(loops '.[1].ecm.links[2].load_bytes | round' g.o "${sizes[@]}")" = 16 ]
  [ "$(loops '.[1].ecm.links[2].load_bytes | round' g.o "${sizes[@]}" --ranks 8)" = 24 ]
  [ "$(loops '.[1] | .cycles_per_iteration / .ecm.links[2].cycles | round' g.o "${sizes[@]}" --ranks 8)" = 8 ]
  [ "$(loops '.[1].saturated' g.o "${sizes[@]}")" = "$(loops '.[1] | {cycles_per_iteration, bound}' g.o "${sizes[@]}" --ranks 8)" ]
}

@test "a numeric function of another file is joined to the loop that calls it" {
  echo 'double ratio(double); void f(double *a) { for (int i = 0; i < 1000; i++) a[i] = ratio(a[i]); }' >loop.c
  echo 'double part(double); double ratio(double x) { return part(x) / (x + 1); }' >ratio.c
  echo 'double part(double x) { return 3 / x; }' >part.c
  compile -fPIC -c loop.c ratio.c part.c
  "$GCC" -shared loop.o ratio.o part.o -o all.so
  [ "$(loops '.[0].status' loop.o ratio.o)" = '"partial"' ]
  [ "$(loops '.[0].status' all.so)" = '"modelled"' ]
  echo 'void f(double *a) { for (int i = 0; i < 1000; i++) a[i] = 3 / a[i] / (a[i] + 1); }' >inline.c
  compile -fno-tree-vectorize -c inline.c
  [ "$(loops ".[0].cycles_per_iteration / $(loops '.[0].ecm.t_ol' inline.o) | . >= 1 and . < 4" all.so)" = true ]
  run -1 perfmodel show part.o
}

@test "a callee is told from its namesakes, and may have loops that were unrolled away" {
  echo 'struct A { double at(double); }; struct B { double at(double); };' >ab.h
  cat >loop.cc <<'END'
#include "ab.h"
double norm3(const double *);
void f(A &a, double *x) { for (int i = 0; i < 1000; i++) x[i] = a.at(x[i]); }
void g(B &b, double *x) { for (int i = 0; i < 1000; i++) x[i] = b.at(x[i]); }
void h(double *x, double *y) { for (int i = 0; i < 1000; i++) x[i] = norm3(y + 3 * i); }
END
  cat >callees.cc <<'END'
#include "ab.h"
double A::at(double x) { return 3 / x; }
double norm3(const double *v) { double s = 0; for (int k = 0; k < 3; k++) s += v[k] * v[k]; return s; }
END
  compile -O3 -c loop.cc callees.cc
  [ "$(loops 'map(select(.file == "loop.cc")) | sort_by(.line) | map(.reason)' loop.o callees.o)" = \
    '[null,"it calls B::at, whose cost is unknown",null]' ]
}

@test "a loop whose data a neighbour of assumed size evicts says so, and no other does" {
  cat >n.c <<'END'
void steps(long m, double *restrict a, double *restrict b) {
  for (int s = 0; s < 100; s++) {
    for (int j = 0; j < 20; j++)
      for (int i = 0; i < 100; i++)
        a[100 * j + i] += s + j;
    for (long k = 0; k < m; k++)
      b[k] += s;
  }
}
void streams(long m, double *restrict a, double *restrict b) {
  for (int s = 0; s < 100; s++) {
    for (int i = 0; i < 100000000; i++)
      a[i] += s;
    for (long k = 0; k < m; k++)
      b[k] += s;
  }
}
END
  compile "$P-machine=sandybridge" -c n.c
  doubted='[.[] | select(any(.assumptions[]; startswith("another loop"))) | .line]'
  [ "$(loops "$doubted" n.o)" = '[3,4]' ]
  [ "$(loops '.[2] | [.bound, .confidence, (.sizes | map(.name))]' n.o)" = '["memory","medium",["m"]]' ]
  # The range holds the time beside a small neighbour.
  small=$(loops '.[2].cycles_per_iteration' -D m=10 n.o)
  [ "$(loops ".[2].range[0] <= $small" n.o)" = true ]
  [ "$(loops "$doubted" -D m=1e8 n.o)" = '[]' ]
}
