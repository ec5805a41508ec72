/* Each line of `a` is loaded from memory only to be overwritten.

   Flags: -O3 */
#pragma perfmodel size(n = 16000000)

void scale(int n, double a[restrict n], const double b[n], double s) {
  for (int i = 0; i < n; i++)
    a[i] = s * b[i];
}
