/* In-place transposition of int 1024x1024, pitch 1040.
     flags: -O2
     case: -D n=1024 -D pitch=1040 */
#include "../case.h"

KERNEL void k(int *m, long n, long pitch) {
  for (long r = 0; r < n; r++) // HOT
    for (long c = 0; c < r; c++) {
      int t = m[r * pitch + c];
      m[r * pitch + c] = m[c * pitch + r];
      m[c * pitch + r] = t;
    }
}

int main(void) {
  long n = 1024, pitch = 1040;
  int *m = malloc(n * pitch * 4);
  for (long i = 0; i < n * pitch; i++)
    m[i] = i;
  TIME(n, k(m, n, pitch));
}
