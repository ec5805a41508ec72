/* Sums of columns, each kept in a variable.

   Flags: -O3 -march=native */
#pragma perfmodel size(n = 700)

void sums(int n, double s[restrict n], const double a[n][n]) {
  for (int i = 0; i < n; i++) {
    double sum = 0;
    for (int j = 0; j < n; j++)
      sum += a[j][i];
    s[i] = sum;
  }
}
