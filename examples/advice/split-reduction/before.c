/* A dot product in L1: each addition waits for the one before.

   Flags: -O3 */
#pragma perfmodel size(n = 1600)

double dot(int n, const double x[n], const double y[n]) {
  double sum = 0;
  for (int i = 0; i < n; i++)
    sum += x[i] * y[i];
  return sum;
}
