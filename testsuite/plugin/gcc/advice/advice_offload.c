/* Offloading is advised where the GPU wins in spite of the transfers. */
// { dg-options gpu "-O3 -Pmachine=haswell -Pgpu=a100 -Pwarn=none -Psize=n=4000 -Psize=steps=1000" }
// { dg-options off "-O3 -Pmachine=haswell -Pgpu=a100 -Pwarn=none -Psize=n=4000 -Psize=steps=1000
//   -Pno-advice=offload" }
// { dg-options cpu "-O3 -Pmachine=haswell -Pwarn=none -Psize=n=4000 -Psize=steps=1000" }
// { dg-require * "x86-64" }

void relax(int n, int steps, double a[restrict n][n], double b[restrict n][n]) {
  // { dg-loop gpu "gain['offload'] > 5 and 'a100' in said['offload']" }
  // { dg-loop off,cpu "not advice" }
  for (int t = 0; t < steps; t++) {
    for (int j = 1; j < n - 1; j++)
      for (int i = 1; i < n - 1; i++)
        b[j][i] = 0.25 * (a[j][i - 1] + a[j][i + 1] + a[j - 1][i] + a[j + 1][i]);
    for (int j = 1; j < n - 1; j++)
      for (int i = 1; i < n - 1; i++)
        a[j][i] = 0.25 * (b[j][i - 1] + b[j][i + 1] + b[j - 1][i] + b[j + 1][i]);
  }
}

/* The bus is slower than the socket's memory. */
void once(int n, double *restrict y, double *x) {
  // { dg-loop * "'offload' not in said" }
  for (long i = 0; i < (long)n * n; i++)
    y[i] += 2 * x[i];
}

void serial(int n, int steps, double *a) {
  // { dg-loop * "'offload' not in said" }
  for (int t = 0; t < steps; t++)
    for (long i = 1; i < (long)n * n; i++)
      a[i] += a[i - 1];
}
