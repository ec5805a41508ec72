/* Not a family: a stream whose speed tells whether the last cache is in its usual state. */
#include "kernel.h"

/*@ a[8 * n] */
KERNEL uint64_t reference(long n, const uint64_t *a) {
  uint64_t bits = 0;
  for (long i = 0; i < n; i++)
    bits ^= a[8 * i];
  return bits;
}
