/* Each thread has a sum of its own.

   Flags: -O2 -fopenmp */
#pragma perfmodel size(n = 100000)

double total(int n, const long x[n]) {
  long sum = 0;
#pragma omp parallel for reduction(+ : sum)
  for (int i = 0; i < n; i++) {
    sum += x[i];
  }
  return (double)sum;
}
