/* A few cores can, and more would gain nothing.

   Flags: -O3 -fopenmp */
#pragma perfmodel size(n = 16000000)

#ifndef CORES
#define CORES 4
#endif

void triad(int n, double a[restrict n], const double b[n], const double c[n], double s) {
#pragma omp parallel for num_threads(CORES)
  for (int i = 0; i < n; i++)
    a[i] = b[i] + s * c[i];
}
