/* Sums four neighbouring rows of one array: each stream restarts after one row.
     flags: -O3 -march=native
     case -DLEN=130: -D len=130 -D nrows=129052
     case -DLEN=260: -D len=260 -D nrows=64524
     case -DLEN=16400: -D len=16400 -D nrows=1020 */
#include "../case.h"

#ifndef LEN
#define LEN 260
#endif

double line[1 << 16];
KERNEL void rows(int nrows, int len, const double *restrict g) {
  for (long j = 0; j < nrows; j += 4)
    for (int i = 0; i < len; i++) // HOT
      line[i] = g[j * len + i] + g[(j + 1) * len + i] + g[(j + 2) * len + i] + g[(j + 3) * len + i];
}

int main(void) {
  long t = 1 << 24;
  double *g = malloc(8 * t);
  for (long i = 0; i < t; i++)
    g[i] = 1;
  int nr = t / LEN / 4 * 4;
  TIME(nr / 4. * LEN, rows(nr, LEN, g));
}
