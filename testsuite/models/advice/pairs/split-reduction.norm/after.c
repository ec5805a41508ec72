/* With partial sums.

   Flags: -O3 -march=native */
#pragma perfmodel size(n = 32000)

#ifndef PARTS
#define PARTS 8
#endif

double total(int n, const float x[n]) {
  float part[PARTS] = {0};
  float sum = 0;
  long i = 0;
  for (; i + PARTS <= n; i += PARTS)
#pragma GCC unroll 16
    for (int k = 0; k < PARTS; k++)
      part[k] += x[i + k] * x[i + k];
  for (; i < n; i++)
    sum += x[i] * x[i];
  for (int k = 0; k < PARTS; k++)
    sum += part[k];
  return sum;
}
