/* The caller allocates some room to spare, and each array starts further into its block.

   Flags: -O2 */
#pragma perfmodel size(n = 100000)

/* In doubles. */
#ifndef SHIFT
#define SHIFT 40
#endif

void add(int n, double sum[restrict n], const double a[n + 16 * SHIFT],
         const double b[n + 16 * SHIFT], const double c[n + 16 * SHIFT],
         const double d[n + 16 * SHIFT], const double e[n + 16 * SHIFT],
         const double f[n + 16 * SHIFT], const double g[n + 16 * SHIFT],
         const double h[n + 16 * SHIFT], const double i[n + 16 * SHIFT],
         const double j[n + 16 * SHIFT], const double k[n + 16 * SHIFT],
         const double l[n + 16 * SHIFT], const double m[n + 16 * SHIFT],
         const double o[n + 16 * SHIFT], const double p[n + 16 * SHIFT],
         const double q[n + 16 * SHIFT]) {
  a += SHIFT;
  b += 2 * SHIFT;
  c += 3 * SHIFT;
  d += 4 * SHIFT;
  e += 5 * SHIFT;
  f += 6 * SHIFT;
  g += 7 * SHIFT;
  h += 8 * SHIFT;
  i += 9 * SHIFT;
  j += 10 * SHIFT;
  k += 11 * SHIFT;
  l += 12 * SHIFT;
  m += 13 * SHIFT;
  o += 14 * SHIFT;
  p += 15 * SHIFT;
  q += 16 * SHIFT;
  for (int x = 0; x < n; x++)
    sum[x] = a[x] + b[x] + c[x] + d[x] + e[x] + f[x] + g[x] + h[x] + i[x] + j[x] + k[x] + l[x] +
             m[x] + o[x] + p[x] + q[x];
}
