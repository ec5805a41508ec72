/* The threads take turns at one variable.

   Flags: -O2 -fopenmp */
#pragma perfmodel size(n = 100000)

double total(int n, const long x[n]) {
  long sum = 0;
#pragma omp parallel for
  for (int i = 0; i < n; i++) {
#pragma omp atomic
    sum += x[i];
  }
  return (double)sum;
}
