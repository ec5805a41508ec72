/* Each thread has one block.

   Flags: -O2 -fopenmp */
#pragma perfmodel size(n = 50000)

void add(int n, double y[restrict n], const double x[n], double a) {
#pragma omp parallel for schedule(static)
  for (int i = 0; i < n; i++)
    y[i] += a * x[i];
}
