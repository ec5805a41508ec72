/* Each thread has a sum of its own.

   Flags: -O2 -fopenmp */
#pragma perfmodel size(n = 50000)

double dot(int n, const double x[n], const double y[n]) {
  double sum = 0;
#pragma omp parallel for reduction(+ : sum)
  for (int i = 0; i < n; i++) {
    sum += x[i] * y[i];
  }
  return sum;
}
