#!/usr/bin/env bats
# perfmodel measure.  No test depends on a time.

load ../../common

measured() {
  perfmodel measure --seconds 0.01 --format json --compiler "$GCC" "${@:2}" | jq -c ".loops[0] | $1"
}

@test "the rebuilt loop has the given sizes, and the prediction is that of show" {
  cat >f.c <<'C'
void sweep(int n, int m, int steps, const double *restrict a, double *restrict b) {
  for (int t = 0; t < steps; t++)
    for (int j = 1; j < m - 1; j++)
      for (int i = 0; i < n; i++)
        b[j * n + i] += a[(j - 1) * n + i] + a[(j + 1) * n + i];
}
C
  compile -O3 -c f.c
  local sizes=(-D n=100 -D m=12 -D steps=3)
  # Ten rows of b and twelve of a; the time loop only repeats, so it is left out.
  [ "$(measured '[.nest_line, (.runs[0] | .unit_line, .iterations, .data_bytes, .measured_cycles > 0)]' f.o f.c:4 "${sizes[@]}")" = '[3,4,1000,17600,true]' ]
  [ "$(measured '.runs[0].iterations' f.o sweep "${sizes[@]}")" = 3000 ]
  [ "$(measured '.runs[0].predicted_cycles * 100 | round' f.o f.c:3 "${sizes[@]}")" = \
    "$(loops '.[1].cycles_per_iteration | round' f.o "${sizes[@]}")" ]
  [ "$(measured '[.runs[].iterations]' f.o f.c:3 -D n=100:300:3 -D m=12)" = '[1000,2000,3000]' ]
}

@test "a loop that is timed without its neighbour is predicted without it" {
  cat >f.c <<'C'
void steps(long m, double *restrict a, double *restrict b) {
  for (int s = 0; s < 100; s++) {
    for (int i = 0; i < 1000; i++)
      a[i] += s;
    for (long k = 0; k < m; k++)
      b[k] += s;
  }
}
C
  compile -O3 -c f.c
  [ "$(loops '.[1].bound' f.o -D m=1e8)" = '"memory"' ]
  beside_small=$(loops '.[1].cycles_per_iteration' f.o -D m=10)
  [ "$(measured ".runs[0].predicted_cycles / $beside_small * 100 | round" f.o f.c:3 -D m=1e8)" = 100 ]
}

@test "rows behind pointers and a triangle are rebuilt, also as a program of its own" {
  cat >f.c <<'C'
double lower(int n, double **a) {
  double sum = 0;
  for (int j = 0; j < n; j++)
    for (int i = 0; i <= j; i++)
      sum += a[j][i];
  return sum;
}
C
  compile -c f.c
  [ "$(measured '.runs[0] | [.iterations, .data_bytes]' f.o lower -D n=10 --emit alone.c)" = '[55,520]' ]
  "$GCC" -O1 alone.c -o alone -lm
  [[ $(./alone) == *"for 55 iterations" ]]
}

@test "Fortran is rebuilt with its leading dimension" {
  compile -x f95 -fsyntax-only /dev/null || skip "needs gfortran"
  compile -c "$ROOT/testsuite/models/codegen/cuda/loops/languages.f90"
  # Four whole columns and ten elements of a, then x, y and alpha.
  [ "$(measured '.runs[0] | [.iterations, .data_bytes / 8]' languages.o gemv -D m=10 -D n=5 -D lda=20)" = '[50,106]' ]
}

@test "only flags from the list reach the compiler" {
  echo 'void f(int n, float *x) { for (int i = 0; i < n; i++) x[i] += 1; }' >f.c
  compile -O3 -fno-tree-vectorize -fstack-usage -ftrapv -c f.c
  [ "$(measured '[.flags[] | select(startswith("-m") | not)]' f.o f -D n=10)" = '["-O2","-O3","-fno-tree-vectorize","-fno-tree-loop-vectorize"]' ]
  [[ $(measured .cautions f.o f -D n=10) == *"compiled without -ftrapv"* ]]
}

@test "what cannot be measured is told why" {
  cat >f.c <<'C'
void outside(int);
void calls(int n) { for (int i = 0; i < n; i++) outside(i); }
void gather(int n, int *k, float *x) { for (int i = 0; i < n; i++) x[k[i]] += 1; }
void fill(long n, float *x) { for (long i = 0; i < n; i += 100000000) x[i] = 1; }
C
  compile -c f.c
  run -1 perfmodel measure f.o calls
  [[ $output == *"f.c:2"*"calls outside"* ]]
  run -1 perfmodel measure f.o gather
  [[ $output == *"address at line 3 depends on data"* ]]
  run -1 perfmodel measure f.o fill -D n=10000000000000
  [[ $output == *"too much for this host"* ]]
  run -2 perfmodel measure f.o fill --compiler ./missing
  run -2 perfmodel measure f.o fill --seconds soon
  run -2 perfmodel measure f.o fill --cores 2
}
