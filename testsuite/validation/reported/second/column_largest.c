/* The largest of each column of a matrix of 18 MB.
     flags: -O2
     case: -D m=3000 -D n=1500 */
#include "../case.h"

KERNEL void k(long m, long n, float *restrict most, const float *a) {
  for (long j = 0; j < n; j++) {
    float best = 0;
    for (long i = 0; i < m; i++) // HOT
      best = best > a[i * n + j] ? best : a[i * n + j];
    most[j] = best;
  }
}

int main(void) {
  long m = 3000, n = 1500;
  float *a = malloc(4 * m * n), *most = malloc(4 * n);
  for (long i = 0; i < m * n; i++)
    a[i] = (float)unit();
  TIME(m * n, k(m, n, most, a));
}
