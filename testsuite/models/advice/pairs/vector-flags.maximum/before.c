/* A call to fmaxf for each element.

   Flags: -O3 */
#pragma perfmodel size(n = 2000)

#include <math.h>

double largest(int n, const float x[n], const float y[n]) {
  float most = 0;
  for (int i = 0; i < n; i++)
    most = fmaxf(most, fabsf(x[i] - y[i]));
  return most;
}
