/* Starting the team takes longer than the loop.

   Flags: -O2 -fopenmp */
#pragma perfmodel size(n = 200)

void add(int n, double y[restrict n], const double x[n], double a) {
#pragma omp parallel for
  for (int i = 0; i < n; i++)
    y[i] += a * x[i];
}
