/* A count that is kept in memory, since the stores may overwrite it.
     flags: -O2
     case: -D n=3000 */
#include "../case.h"

KERNEL void k(long *count, long *to, const long *from, long n) {
  for (long i = 0; i < n; i++) { // HOT
    to[i] = from[i] ^ 5;
    *count += from[i];
  }
}

int main(void) {
  long n = 3000, count = 0, *to = calloc(n, 8), *from = calloc(n, 8);
  TIME(n, k(&count, to, from, n));
}
