#!/usr/bin/env bats
# Sizes files, ranks, and calls to functions of other files.
# shellcheck disable=SC2154 # bats sets stderr

load ../../common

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

@test "arrays that are the same as a third are the same as each other" {
  echo 'void f(double *d, double *a, double *b, double *c) { for (int i = 0; i < 100000000; i++) d[i] = a[i] + b[i] * c[i]; }' >f.c
  compile "$P-machine=sandybridge" -c f.c
  loaded() { loops '.[0].ecm.links[2].load_bytes | round' f.o "$@"; }
  # Each array that is left loads 8 bytes, d by write-allocate.
  [ "$(loaded -D same@a=b)" = 24 ]
  [ "$(loaded -D same@a=b -D same@b=c)" = 16 ]
  [ "$(loaded -D same@b=c -D same@c=a)" = 16 ]
  [ "$(loaded -D same@c=a -D same@a=b)" = 16 ]
  [ "$(loaded -D same@a=b -D same@b=c -D same@c=a)" = 16 ]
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

# Prints the lines of the first file that the second has lost.
lost() { diff "$1" "$2" | grep '^<' || true; }

@test "sizes adds to a file, and keeps its values and comments" {
  grid
  printf '# mine, café\nformat: 1\nsizes:   # grid\n    n: 1e3 # measured\n    gather:count: 7\n    # m: 5\n\n# end\nlocality: # none yet\n' >s.yaml
  cp s.yaml old.yaml
  perfmodel sizes g.o -o s.yaml
  [ -z "$(lost old.yaml s.yaml)" ]
  [ "$(grep -o '^ *[a-z][^ ]*:$' s.yaml | xargs)" = "m: x: branches: g.c:9:" ]
  cp s.yaml old.yaml
  perfmodel sizes g.o -o s.yaml
  perfmodel sizes g.o --sizes s.yaml -o s.yaml
  cmp old.yaml s.yaml
  run -0 perfmodel sizes g.o -D m=21 -D n=5 -o s.yaml
  [[ $output == *'s.yaml:4: n: its value is kept'* ]]
  [ "$(loops 'map(.trip_count)' g.o --sizes s.yaml)" = '[20,1000,7]' ]
}

@test "sizes adds to a file of any style" {
  grid
  for text in 'format: 1' 'format: 1\nsizes: {n: 9}' 'format: 1\nsizes: {}' 'format: 1\nsizes: ~ # no' \
    '{"format": 1, "sizes": {"n": 9, "m": null}, "same": null}' '---\nsizes:\n n:\n  - 9\n  - 9\nformat: 1\n...' \
    '  format: 1\r\n  sizes:\r\n    n: 9\r\n' 'format: 1\nx-a: &a {n: 9}\nsizes:\n  <<: *a' \
    'format: 1\nsizes: &all # é\n\n   n: 9\n   m: ""' 'format: 1\nsizes: {n: 9, # why\n  m: , }'; do
    printf '%b' "$text" >s.yaml
    before=$(loops '.[1].trip_count' g.o --sizes s.yaml)
    perfmodel sizes g.o -D m=21 -o s.yaml
    grep -q 'count"*:' s.yaml
    grep -q 'g.c:9"*:' s.yaml
    [ "$(loops '[.[0, 1].trip_count]' g.o --sizes s.yaml)" = "[20,$before]" ]
    [[ $text != '{'* ]] || jq -e .sizes.n s.yaml
  done
}

@test "sizes leaves a file alone that it cannot add to" {
  grid
  for text in 'my notes' 'format: 1\nsizes:\n  n: 1,500' 'format: 1\ninherits: haswell'; do
    printf '%b\n' "$text" | tee old.yaml >s.yaml
    run -2 perfmodel sizes g.o -o s.yaml
    [[ $output == *'cannot write s.yaml'*'s.yaml:'[0-9]* ]]
    cmp old.yaml s.yaml
  done
}

@test "what sizes writes is read back, whatever the names" {
  printf '#include <vector>\nvoid mark(std::vector<bool> &seen) { seen.push_back(true); }\n' >v.cc
  long=$(printf 'n%.0s' {1..1100})
  echo "void f(int $long, int null, int größe, double *a) { for (int i = 0; i < $long * null + größe; i++) a[i] *= 2; }" >n.c
  files=(' a: #b@c.c' $'\xfe.c' $'\xff.c' $'new\nline.c')
  for file in "${files[@]}"; do
    echo 'void g(int *a) { for (; *a; a++) if (*a > 5) *a = 7 / *a; }' >"$file"
  done
  compile -c v.cc n.c "${files[@]}"
  perfmodel sizes . -o s.yaml
  run -0 --separate-stderr perfmodel show . --sizes s.yaml
  [ -z "$stderr" ]
  perfmodel sizes . -D "$long=2" -D null=3 -D größe=null -D 'g:branch@ a: #b@c.c:1=0.125' -o s.yaml
  run -0 --separate-stderr loops '.[0].trip_count' n.o --sizes s.yaml
  [ "$output" = 9 ]
  run -0 --separate-stderr perfmodel show . --sizes s.yaml
  [ -z "$stderr" ]
  printf 'format: 1\nsizes:\n  "":\n' >released.yaml
  compile -c v.cc "$P-sizes=released.yaml"
}

@test "a size of 0 or less that empties a loop is an error, wherever it is given" {
  cat >z.c <<'END'
#ifdef SIZE
#pragma perfmodel size(SIZE)
#endif
void plane(int n, int m, double *a) { for (int i = 0; i < n * m; i++) a[i] *= 2; }
void part(int lo, int hi, int more, int on, double *a) {
  for (int i = lo; i < hi + more; i++) a[i - lo] = on ? a[i - lo] / 3 : 1; }
void tail(int k, int top, double *a) {
  for (int j = 0; j < k; j++) for (int i = j; i < top; i++) a[i] += j; }
END
  compile -c z.c
  for size in n=-5 n=0 plane:n=0 top=0 n=2-7; do
    run -2 perfmodel show z.o -D $size
    [[ $output == *"${size%=*}: expected a positive size"* ]]
    run -1 compile -c z.c "$P-size=$size" -o other.o
    [[ $output == *'expected a positive size'* ]]
  done
  run -1 compile -x c++ -c z.c -DSIZE=n=0 -o other.o
  [[ $output == *'pragma on line 2: n: expected a positive size'* ]]
  compile -x c++ -c z.c '-DSIZE=n=(0), lo=-4' -o other.o
  run -2 perfmodel show z.o -D n=0 -D m=0
  run -2 perfmodel show z.o -D m=5 -D n=m-5
  run -2 perfmodel show z.o -D lo=0 -D hi=0 -D more=0
  perfmodel show z.o -D 'n=(0)' -D m=2*n
  perfmodel show z.o -D more=0 -D on=0
  perfmodel show z.o -D more=-1 -D on=false
  perfmodel explain z.o plane -D n=0:100:3 -D m=n
  [ "$(loops '.[1].trip_count' z.o -D lo=-10 -D hi=0 -D 'more = -1')" = 9 ]
}

@test "a size is for one Fortran module, C++ namespace or class" {
  for module in grid mesh; do
    printf 'module %s\ncontains\nsubroutine relax(n, v)\nreal(8) :: v(n)\ndo i = 1, n\nv(i) = 2 * v(i)\nend do\nend subroutine\nend module\n' $module
  done >m.f90
  compile -c m.f90 -fno-ipa-icf
  [ "$(loops 'map(.trip_count)' m.o -D grid::relax:n=400 -D MESH::Relax:N=50)" = '[400,50]' ]
  compile -c m.f90 -fno-ipa-icf "$P-size=mesh::relax:n=50"
  [ "$(loops 'map(.trip_count)' m.o)" = '[null,50]' ]
  cat >c.cc <<'END'
#define LOOP(k) { for (int i = 0; i < n; i++) v[i] *= k; }
namespace a { void run(int n, double *v) LOOP(2)
  struct Grid { Grid(int, double *); void run(int, double *); void operator()(int, double *); };
  Grid::Grid(int n, double *v) LOOP(3)
  void Grid::run(int n, double *v) LOOP(4)
  void Grid::operator()(int n, double *v) LOOP(5) }
namespace b { void run(int n, double *v) LOOP(6) }
struct run {}; void other(run &, int n, double *v) LOOP(7)
namespace { __attribute__((used)) void hidden(int n, double *v) LOOP(8) }
END
  compile -c c.cc
  [ "$(loops 'map(.trip_count)' c.o -D run:n=10 -D a::Grid::Grid:n=20 -D Grid::run:n=30 -D 'Grid::operator():n=40' \
    -D ::b::run:n=50 -D '(anonymous namespace)::hidden:n=60')" = '[10,20,30,40,50,null,60]' ]
}

@test "each unit finds its own sizes among many, with their operands and weights" {
  for i in 1 2 3; do
    echo "void f$i(int n, double *a) { for (int i = 0; i < n; i++) a[i] *= $i.5; }" >u$i.c
  done
  compile -c u1.c u2.c
  compile -c u3.c "$P-size=n=2*base" "$P-size=base=1"
  printf 'format: 1\nsizes:\n  base: 10\n  step: base + 1\n  f1:n: 3 * step\n  f2:step: 50\n  f2:n: step + base\n' >s.yaml
  run -0 loops 'map(.trip_count)' u?.o --sizes s.yaml
  [ "$output" = '[33,60,20]' ]
  printf 'format: 1\nsizes:\n  f1:n: [{value: 1, weight: 1}, {value: 2, weight: 1e6}]\n  f2:n: [9000, 100]\n' >s.yaml
  [ "$(loops '.[1].trip_count' u?.o --sizes s.yaml)" = 100 ]
}

@test "a size from a declared extent is shown as assumed" {
  cat >e.c <<'END'
double a[50000000], b[50000000], c[20000000][12];
void scale(int n) { for (int i = 0; i < n; i++) a[i] += 2 * b[i]; }
void rows(int m, int k) { for (int j = 0; j < m; j++) for (int i = 0; i < k; i++) c[j][i] *= 3; }
END
  run -0 "$GCC" -fplugin="$BUILD/perfmodel.so" -O2 -c e.c "$P-machine=sandybridge"
  # Two arrays of 8-byte elements outgrow an L3 of 20 MiB at about n = 1.3 million.
  [[ $output =~ once\ n\ \>\ 1[0-9]{6}:.*assuming\ full\ arrays:\ n=50000000 ]]
  [[ $output != *'once m, k'* ]]
  run -0 perfmodel show e.o --function scale
  [[ $output == *medium*'n~50000000; unknown size'* && $output != *TIME* ]]
}

@test "sizes asks for no pointer, but for the branch that tests one" {
  cat >p.c <<'END'
void f(int n, int flag, double *a, double *extra) {
  for (int i = 0; i < n; i++) {
    if (extra)
      extra[i] = 1;
    if (flag)
      a[i] = 2;
  }
}
END
  compile -c p.c
  [ "$(perfmodel sizes p.o | grep -o '^  [a-z][^ ]*:$' | sort | xargs)" = "flag: n: p.c:4:" ]
}
