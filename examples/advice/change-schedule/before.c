/* The thread with the last rows of the triangle has most of the work.

   Flags: -O2 -fopenmp */
#pragma perfmodel size(n = 1000)

void pull(int n, double f[restrict n], const double x[n]) {
#pragma omp parallel for
  for (int i = 0; i < n; i++) {
    double sum = 0;
    for (int j = 0; j < i; j++)
      sum += 1 / (x[i] + x[j]);
    f[i] = sum;
  }
}
