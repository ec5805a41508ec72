/* The same source, with other flags.

   Flags: -O3 -march=native */
#pragma perfmodel size(n = 1000)

void polynomial(int n, double y[restrict n], const double x[n]) {
  for (int i = 0; i < n; i++)
    y[i] = 1 + x[i] * (1 + x[i] * (1.0 / 2 + x[i] * (1.0 / 6 + x[i] * (1.0 / 24))));
}
