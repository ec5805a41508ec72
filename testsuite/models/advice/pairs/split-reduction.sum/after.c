/* With partial sums.

   Flags: -O2 */
#pragma perfmodel size(n = 3200)

#ifndef PARTS
#define PARTS 8
#endif

double total(int n, const double x[n]) {
  double part[PARTS] = {0};
  double sum = 0;
  long i = 0;
  for (; i + PARTS <= n; i += PARTS)
#pragma GCC unroll 16
    for (int k = 0; k < PARTS; k++)
      part[k] += x[i + k];
  for (; i < n; i++)
    sum += x[i];
  for (int k = 0; k < PARTS; k++)
    sum += part[k];
  return sum;
}
