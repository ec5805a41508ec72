/* The same source, with other flags.

   Flags: -O2 -fvect-cost-model=dynamic -fno-math-errno -lm */
#pragma perfmodel size(n = 1000)

#include <math.h>

void lengths(int n, float r[n], const float x[n], const float y[n]) {
  for (int i = 0; i < n; i++)
    r[i] = sqrtf(x[i] * x[i] + y[i] * y[i]);
}
