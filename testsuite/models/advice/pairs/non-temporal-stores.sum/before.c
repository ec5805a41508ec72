/* The sum of two arrays in memory.

   Flags: -O3 */
#pragma perfmodel size(n = 12000000)

void triad(int n, double a[restrict n], const double b[n], const double c[n]) {
  for (int i = 0; i < n; i++)
    a[i] = b[i] + c[i];
}
