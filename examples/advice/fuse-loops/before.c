/* A step of conjugate gradients: the second loop loads again what the first has just written.

   Flags: -O2 */
#pragma perfmodel size(n = 16000000)

double update(int n, double r[restrict n], const double q[n], double alpha) {
  double norm = 0;
  for (int i = 0; i < n; i++)
    r[i] -= alpha * q[i];
  for (int i = 0; i < n; i++)
    norm += r[i] * r[i];
  return norm;
}
