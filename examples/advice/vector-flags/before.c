/* The lengths of vectors in L1: at -O2 the root may set errno, and no loop gets a remainder.

   Flags: -O2 -lm */
#pragma perfmodel size(n = 1000)

#include <math.h>

void lengths(int n, float r[n], const float x[n], const float y[n]) {
  for (int i = 0; i < n; i++)
    r[i] = sqrtf(x[i] * x[i] + y[i] * y[i]);
}
