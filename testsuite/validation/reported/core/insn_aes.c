/* Chain of aesenc.
     flags: -O2 -march=native
     case: -D n=100000 */
#include "../case.h"

#include <immintrin.h>

KERNEL void k(__m128i *p, long n) {
  __m128i v0 = p[0], x = p[15];
  for (long i = 0; i < n; i++) { // HOT
    v0 = _mm_aesenc_si128(v0, x);
  }
  p[0] = v0;
}

int main(void) {
  __m128i p[16];
  memset(p, 85, sizeof p);
  TIME(1e5, k(p, 100000));
}
