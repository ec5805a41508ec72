/* Several partial sums grow side by side.

   Flags: -O3 */
#pragma perfmodel size(n = 1600)

#ifndef PARTS
#define PARTS 8
#endif

double dot(int n, const double x[n], const double y[n]) {
  double part[PARTS] = {0};
  double sum = 0;
  long i = 0;
  for (; i + PARTS <= n; i += PARTS)
    for (int k = 0; k < PARTS; k++)
      part[k] += x[i + k] * y[i + k];
  for (; i < n; i++)
    sum += x[i] * y[i];
  for (int k = 0; k < PARTS; k++)
    sum += part[k];
  return sum;
}
