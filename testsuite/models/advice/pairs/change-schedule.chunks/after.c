/* Iterations are asked for in chunks.

   Flags: -O2 -fopenmp */
#pragma perfmodel size(n = 50000)

#ifndef CHUNK
#define CHUNK 16
#endif

void roots(int n, double y[restrict n], const double x[n]) {
#pragma omp parallel for schedule(dynamic, CHUNK)
  for (int i = 0; i < n; i++)
    if (x[i] > 0.5)
      y[i] = 1 / (x[i] + 1 / (x[i] + 1));
}
