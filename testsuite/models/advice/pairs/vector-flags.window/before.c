/* A short inner loop, which -O2 does not unroll.

   Flags: -O2 */
#pragma perfmodel size(n = 1000)

void filter(int n, double y[restrict n], const double x[n], const double w[n]) {
  for (int i = 0; i < n - 7; i++) {
    double sum = 0;
    for (int k = 0; k < 7; k++)
      sum += w[k] * x[i + k];
    y[i] = sum;
  }
}
