/* One core cannot use all of the memory's bandwidth.

   Flags: -O3 */
#pragma perfmodel size(n = 16000000)

void triad(int n, double a[restrict n], const double b[n], const double c[n], double s) {
  for (int i = 0; i < n; i++)
    a[i] = b[i] + s * c[i];
}
