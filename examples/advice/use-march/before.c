/* Without -march, x86 code has vectors of two doubles and no FMA.

   Flags: -O3 */
#pragma perfmodel size(n = 1000)

void polynomial(int n, double y[restrict n], const double x[n]) {
  for (int i = 0; i < n; i++)
    y[i] = 1 + x[i] * (1 + x[i] * (1.0 / 2 + x[i] * (1.0 / 6 + x[i] * (1.0 / 24))));
}
