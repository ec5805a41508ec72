/* Two sweeps along the rows.

   Flags: -O3 */
#pragma perfmodel size(n = 4000)

void project(int n, double a[restrict n][n], const double q[n], double r[restrict n]) {
  for (int j = 0; j < n; j++)
    r[j] = 0;
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      r[j] += q[i] * a[i][j];
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      a[i][j] -= 1e-4 * q[i] * r[j];
}
