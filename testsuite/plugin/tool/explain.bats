#!/usr/bin/env bats
# perfmodel explain, and how a LOOP is found.
# shellcheck disable=SC2154 # bats sets stderr

load ../../common

setup_file() {
  compile -c "$KERNELS" -o "$BATS_FILE_TMPDIR/k.o"
}

# explained FILTER LOOP ARGUMENT...: applies a jq filter to the last loop, on Sandy Bridge.
explained() {
  perfmodel explain "$BATS_FILE_TMPDIR/k.o" "${@:2}" --machine sandybridge --format json |
    jq -c ".loops[-1] | $1"
}

found() {
  perfmodel explain "$@" --format json | jq -c '[.loops[].line]'
}

@test "the text has every part of the derivation" {
  run -0 --separate-stderr perfmodel explain "$BATS_FILE_TMPDIR/k.o" stencil_2d_5pt \
    --machine sandybridge -D N=6000 -D M=6000
  for part in '63 |   b[j][i] = s * (' 'unit, 8 B' '32*N - 16 <= 32768' 'N > 1024' 'PORT PRESSURE' \
    'critical chain' '{T_OL || T_nOL | T_L1L2 | T_L2L3 | T_L3Mem} = {' 'peak flops' \
    'Scaling over cores' 'N = 6000, given' 'Confidence is'; do
    [[ $output == *"$part"* ]]
  done
}

@test "the layer condition decides which level serves the rows of a stencil" {
  served() { explained '[.references[].served_by] | sort | join(" ")' stencil_2d_5pt --traffic lc "$@"; }
  [ "$(served -D N=500 -D M=1e5)" = '"L1 L1 L1 memory memory"' ]
  [ "$(served -D N=6000 -D M=6000)" = '"L1 L2 L2 memory memory"' ]
  [ "$(served -D N=1e5 -D M=1000)" = '"L1 L3 L3 memory memory"' ]
  [ "$(served -D N=1e7 -D M=10)" = '"L1 memory memory memory memory"' ]
}

@test "strides are classed" {
  echo 'void f(long n, double *a, double *b, double *c, int *at, double *d, double *e) {
    for (long i = 0; i < n; i++) a[n - i] = b[3 * i] + c[100 * i] + d[at[i]] + *e; }' >s.c
  compile -c s.c
  [ "$(perfmodel explain s.o f --format json |
    jq -c '[.loops[0].references[] | .text[0:1] + " " + .stride_class] | sort')" = \
    '["a unit","a unit","b short","c long","d irregular","e invariant"]' ]
}

@test "the chain of a compensated sum is its four additions" {
  [ "$(explained '[.instructions[] | select(.critical and (.form | test("add|sub")))] | length' \
    kahan_dot)" = 4 ]
}

@test "units follow from the cycles, the line and the clock" {
  ratio() { explained ".prediction / ($2) * 100 | round" triad --unit "$1"; }
  [ "$(ratio cy/CL '8 * .cycles_per_iteration')" = 100 ]
  [ "$(ratio it/s '3.1e9 / .cycles_per_iteration')" = 100 ]
  [ "$(ratio flop/s '2 * 3.1e9 / .cycles_per_iteration')" = 100 ]
}

@test "the points of a sweep and of the scaling are what show predicts" {
  k=$BATS_FILE_TMPDIR/k.o
  shown() { loops '.[-1].cycles_per_iteration' "$k" --function stencil_2d_5pt -D M=N "$@"; }
  perfmodel explain "$k" stencil_2d_5pt -D N=100:100000:4log -D M=N --format csv >sweep.csv
  diff <(cut -d, -f1,2 sweep.csv) <(echo N,prediction
    for n in 100 1000 10000 100000; do echo "$n,$(shown -D N=$n)"; done)
  [ "$(explained '.scaling.points[2][1]' stencil_2d_5pt -D N=5000 -D M=N)" = \
    "$(shown -D N=5000 --cores 3 --machine sandybridge)" ]
  diff sweep.csv <(perfmodel explain "$k" stencil_2d_5pt -D stencil_2d_5pt:N=7 \
    -D N=100:100000:4log -D M=N --format csv)
  run -0 perfmodel explain "$k" triad -D N=100:100000:40log
  [ "${#lines[@]}" = $((2 + 40)) ]
}

@test "a loop is found by its line, a line of its body, or its function" {
  k=$BATS_FILE_TMPDIR/k.o
  [ "$(found "$k" kerncraft.c:61)" = '[61,62]' ]
  [ "$(found "$k" kernels/kerncraft.c:62:5)" = '[62]' ]
  [ "$(found "$k" kerncraft.c:63)" = '[62]' ]
  run -2 perfmodel explain "$k" traid
  [[ ${lines[1]} == *"kerncraft.c:25 in triad" ]]
  run -2 perfmodel explain "$k" kerncraft.c:13
  [[ ${lines[1]} == *"kerncraft.c:15 in add" ]]
}

@test "C++ and Fortran names are found as users write them" {
  echo 'namespace n { template <class T> struct grid { T *p; int size;
    void halve() { for (int i = 0; i < size; i++) p[i] /= 2; } };
    template struct grid<float>; template struct grid<int>; }' >t.cc
  printf 'module m\ncontains\nsubroutine Halve(a)\nreal :: a(:)\na = a / 2\nend subroutine\nend\n' >m.f90
  compile -c t.cc m.f90
  for name in halve grid::halve 'n::grid<int>::halve' 'grid<float>::halve()' _ZN1n4gridIfE5halveEv; do
    [ "$(found t.o "$name")" = '[2]' ]
  done
  for name in HALVE halve_ m::halve __m_MOD_halve; do
    [ "$(found m.o $name)" = '[5]' ]
  done
  run -0 perfmodel explain t.o halve --copy 2
  [[ $output == *"2 copies"* ]]
  run -2 perfmodel explain t.o halve --copy 3
}

@test "source is looked for where it has moved" {
  mkdir src && cp "$ROOT/examples/jacobi.c" src
  compile -c src/jacobi.c
  mv src moved
  run -0 perfmodel explain jacobi.o sweep
  [[ $output == *"was not found"* ]]
  run -0 perfmodel explain jacobi.o sweep --source-dir moved
  [[ $output == *"0.25 *"* ]]
}

@test "bad usage of explain exits with 2" {
  for words in "--unit mph" "--format csv" "--format sarif" "-D N=1:2" "-D N=1:9:3 -D M=1:9:3"; do
    # shellcheck disable=SC2086 # the words are to be split
    run -2 --separate-stderr perfmodel explain "$BATS_FILE_TMPDIR/k.o" triad $words
    [ -n "$stderr" ]
  done
  compile -c "$ROOT/examples/jacobi.c" "$P-note=summary"
  run -2 perfmodel explain jacobi.o sweep
  [[ $output == *note=summary* ]]
}

@test "references are spelled in the variables of the source, or else in counters" {
  cat >words.c <<'EOF'
void rows(int n, double *a) {
  for (int j = 1; j < n; j++)
    for (int i = 0; i < n - 1; i++)
      a[j * n + i] += a[(j - 1) * n + i + 1];
}
void walk(double *p, double *end) {
  for (; p < end; p++)
    *p += 1;
}
EOF
  compile -O2 -c words.c
  run -0 perfmodel explain words.o rows
  [[ $output == *"a[j - 1][i + 1]"* && $output != *"counted from 0"* ]]
  run -0 perfmodel explain words.o walk
  [[ $output == *"p[I0]"*"I0 at line 7"* ]]
}

@test "a loop without advice says what limits it, or why nothing was tried" {
  cat >stop.c <<'END'
void scan(long n, double *a) { for (long i = 1; i < n; i++) a[i] *= a[i - 1]; }
void ext(void);
void calls(long n) { for (long i = 0; i < n; i++) ext(); }
END
  compile -O3 -c stop.c
  run -0 perfmodel explain stop.o scan --machine sandybridge -D n=1000
  [[ $output == *'A chain of 5 cycles an iteration through a[i] takes 100% of the time.'* ]]
  [[ $output == *'Not vectorised: a[i - 1] reads'*'No change that was tried'* ]]
  run -0 perfmodel explain stop.o calls --machine sandybridge -D n=1000
  [[ $output == *'No change to the loop was tried: it calls ext'* && $output != *'No change that'* ]]
}
