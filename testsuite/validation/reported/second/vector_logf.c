/* An entropy in floats, by the vector variant of logf.
     flags: -Ofast -march=native
     case: -D n=4096 */
#include "../case.h"

KERNEL float k(const float *p, long n) {
  float s = 0;
  for (long i = 0; i < n; i++) // HOT
    s -= p[i] * logf(p[i]);
  return s;
}

int main(void) {
  long n = 4096;
  float *p = malloc(4 * n);
  for (long i = 0; i < n; i++)
    p[i] = 0.01F + (float)unit();
  TIME(n, k(p, n));
}
