/* Follows a random cycle of indices through 256 KiB.
     flags: -O2
     case: -D n=65536 -D locality@next=262144 */
#include "../case.h"

KERNEL int k(const int *next, long n) {
  int at = 0;
  for (long i = 0; i < n; i++) // HOT
    at = next[at];
  return at;
}

int main(void) {
  int n = 65536, *next = malloc(4L * n);
  for (int i = 0; i < n; i++)
    next[i] = i;
  for (int i = n - 1; i > 0; i--) {
    int other = (int)(rnd() % i), own = next[i];
    next[i] = next[other];
    next[other] = own;
  }
  TIME(n, k(next, n));
}
