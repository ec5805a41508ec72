/* A chain of 64-bit remainders.
     flags: -O2
     case: -D n=2000 */
#include "../case.h"

KERNEL uint64_t k(uint64_t state, uint64_t modulus, long n) {
  for (long i = 0; i < n; i++) // HOT
    state = state * 48271 % modulus;
  return state;
}

int main(void) {
  long n = 2000;
  TIME(n, k(1, 2147483647, n));
}
