/* The caller takes each array from malloc, which starts all large blocks at one offset in a page.
   The seventeen streams then compete for one set of the cache.

   Flags: -O2 */
#pragma perfmodel size(n = 100000)

void add(int n, double sum[restrict n], const double a[n], const double b[n], const double c[n],
         const double d[n], const double e[n], const double f[n], const double g[n],
         const double h[n], const double i[n], const double j[n], const double k[n],
         const double l[n], const double m[n], const double o[n], const double p[n],
         const double q[n]) {
  for (int x = 0; x < n; x++)
    sum[x] = a[x] + b[x] + c[x] + d[x] + e[x] + f[x] + g[x] + h[x] + i[x] + j[x] + k[x] + l[x] +
             m[x] + o[x] + p[x] + q[x];
}
