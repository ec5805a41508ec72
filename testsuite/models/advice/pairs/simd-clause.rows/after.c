/* The lanes are combined after each row.

   Flags: -O2 -march=x86-64-v3 -fopenmp-simd */
#pragma perfmodel size(n = 48)

void product(int n, double y[n], const double a[n][n], const double x[n]) {
  for (int i = 0; i < n; i++) {
    double sum = 0;
#pragma omp simd reduction(+ : sum)
    for (int j = 0; j < n; j++)
      sum += a[i][j] * x[j];
    y[i] = sum;
  }
}
