/* One thread is done before a team would have started.

   Flags: -O2 -fopenmp */
#pragma perfmodel size(n = 200)

void add(int n, double y[restrict n], const double x[n], double a) {
  for (int i = 0; i < n; i++)
    y[i] += a * x[i];
}
