/* An exponential for each element.

   Flags: -O3 -march=x86-64-v3 */
#pragma perfmodel size(n = 1000)

#include <math.h>

void decay(int n, double y[restrict n], const double x[n]) {
  for (int i = 0; i < n; i++)
    y[i] = x[i] * exp(-x[i]);
}
