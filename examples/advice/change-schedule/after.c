/* The threads take a few rows in turn.

   Flags: -O2 -fopenmp */
#pragma perfmodel size(n = 1000)

#ifndef CHUNK
#define CHUNK 16
#endif

void pull(int n, double f[restrict n], const double x[n]) {
#pragma omp parallel for schedule(static, CHUNK)
  for (int i = 0; i < n; i++) {
    double sum = 0;
    for (int j = 0; j < i; j++)
      sum += 1 / (x[i] + x[j]);
    f[i] = sum;
  }
}
