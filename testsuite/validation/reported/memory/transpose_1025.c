/* In-place transposition of int 1025x1025.
     flags: -O2
     case: -D n=1025 */
#include "../case.h"

KERNEL void k(int *m, long n) {
  for (long r = 0; r < n; r++) // HOT
    for (long c = 0; c < r; c++) {
      int t = m[r * n + c];
      m[r * n + c] = m[c * n + r];
      m[c * n + r] = t;
    }
}

int main(void) {
  long n = 1025;
  int *m = malloc(n * n * 4);
  for (long i = 0; i < n * n; i++)
    m[i] = i;
  TIME(n, k(m, n));
}
