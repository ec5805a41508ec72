/* The warnings about OpenACC loops, and the verdicts on the loops around them. */
// { dg-options O2 "-O2 -fopenacc -foffload=disable -fopt-info-loop-note -Pgpu=a100 -Psize=n=4000
//   -Psize=steps=100" }
// { dg-options O3 "-O3 -fopenacc -foffload=disable -Pgpu=a100 -Psize=n=4000 -Psize=steps=100" }

void once(int n, float *restrict y) {
#pragma acc kernels copy(y [0:n * n])
  // { dg-warning * "predicted to lose" }
  // { dg-warning * "promoted to double on a100 by the literal 0.1;" }
  for (int i = 0; i < n * n; i++)
    y[i] += 0.1;
}

/* In `kernels`, a loop directive alone does not vouch for anything. */
void dependent(int n, double *a) {
#pragma acc kernels loop present(a [0:n * n])
  // { dg-warning * "predicted to lose" }
  // { dg-remark O2 "stays serial: a.i - 1. reads what a.i. wrote 1 iteration earlier" }
  for (int i = 1; i < n * n; i++)
    a[i] += a[i - 1];
}

void collapsed(int n, const float *a, float *b) {
#pragma acc parallel loop collapse(2) present(a [0:n * n], b [0:n * n])
  // { dg-warning * "b.j..i. is uncoalesced on a100: a warp touches 32 sectors where 4 would do" }
  for (int i = 1; i < n; i++)
    for (int j = 0; j < n; j++)
      b[j * n + i] = a[i * n + j];
}

void jacobi(int n, int steps, double *restrict a, double *restrict b) {
#pragma acc data copy(a [0:n * n]) create(b [0:n * n])
  // { dg-remark O2 "faster .*2-D stencil with a copy back.*with a reduction: max in error" }
  for (int t = 0; t < steps; t++) {
    double error = 0;
#pragma acc parallel loop reduction(max \
                                    : error)
    for (int i = 1; i < n - 1; i++)
#pragma acc loop reduction(max \
                           : error)
      for (int j = 1; j < n - 1; j++) {
        b[i * n + j] = a[i * n + j - 1] + a[i * n + j + n];
        error = __builtin_fmax(error, b[i * n + j] - a[i * n + j]);
      }
#pragma acc parallel loop collapse(2)
    for (int i = 1; i < n - 1; i++)
      for (int j = 1; j < n - 1; j++)
        a[i * n + j] = b[i * n + j];
    if (error < 1e-6)
      break;
  }
}

void updated(int n, int steps, double *a) {
#pragma acc data copyin(a [0:n * n])
  // { dg-warning * "predicted to lose: .*move data in every step" }
  for (int t = 0; t < steps; t++) {
#pragma acc parallel loop
    for (int i = 0; i < n * n; i++)
      a[i] *= 2;
#pragma acc update self(a [0:n * n])
  }
}
