#!/usr/bin/env bats
# The operations that a kernel is taken to make, through the real compiler.

load ../../common

# counted FUNCTION JSON: whether those are its operations on doubles, in each cell.
counted() {
  perfmodel gpu f.o "$1" --gpu a100 -D n=1000 --quick --format json >answer.json
  jq -e ".kernels[0].operations_per_cell.fp64 == $2" answer.json || { cat answer.json && false; }
}

@test "a fused multiply-add is one operation, in any precision" {
  cat >f.c <<'END'
void wide(int n, long double *restrict y, const long double *x) {
  for (int i = 0; i < n; i++) y[i] = __builtin_fmal(x[i], x[i], y[i]);
}
END
  compile -c f.c
  counted wide '{fma: 1}'
}

@test "GCC's internal FMA and SQRT count as the library's do" {
  cat >f.c <<'END'
static inline double __GIMPLE root(double a, double b) {
  double sum;
  double result;
  sum = .FMA(a, a, b);
  result = .SQRT(sum);
  return result;
}
void internal(int n, double *restrict y, const double *x) {
  for (int i = 0; i < n; i++) y[i] = root(x[i], y[i]);
}
END
  [[ $("$GCC" -dumpmachine) == x86_64* ]] && fused=-mfma
  compile -fgimple ${fused:+"$fused"} -c f.c
  counted internal '{fma: 1, sqrt: 1}'
}
