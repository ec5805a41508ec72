/* The threads count in one table.

   Flags: -O2 -fopenmp */
#pragma perfmodel size(n = 100000)

static long bins[256];

double count(int n, const int x[n]) {
#pragma omp parallel for
  for (int i = 0; i < n; i++) {
#pragma omp atomic
    bins[x[i] & 255]++;
  }
  return (double)bins[7];
}
