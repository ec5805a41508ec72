/* Packs 96 of each 400 doubles, as a halo exchange does.
     flags: -O3 -march=native
     case: -D rows=100000 -D width=96 -D pitch=400 */
#include "../case.h"

KERNEL void k(long rows, long width, long pitch, double *restrict to, const double *from) {
  for (long j = 0; j < rows; j++)
    for (long i = 0; i < width; i++) // HOT
      to[j * width + i] = 2 * from[j * pitch + i];
}

int main(void) {
  long rows = 100000, width = 96, pitch = 400;
  double *to = reals(rows * width), *from = reals(rows * pitch);
  TIME(rows * width, k(rows, width, pitch, to, from));
}
