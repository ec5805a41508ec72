/* In floats.

   Flags: -O2 */
#pragma perfmodel size(n = 2000)

#include <math.h>

void logistic(int n, float y[restrict n], const float x[n]) {
  for (int i = 0; i < n; i++)
    y[i] = 1.0f / (1.0f + expf(-x[i]));
}
