/* One sweep does both.

   Flags: -O2 */
#pragma perfmodel size(n = 16000000)

double update(int n, double r[restrict n], const double q[n], double alpha) {
  double norm = 0;
  for (int i = 0; i < n; i++) {
    r[i] -= alpha * q[i];
    norm += r[i] * r[i];
  }
  return norm;
}
