/* Non-temporal stores go straight to memory.  These are x86's, and need `a` aligned to 16 bytes.

   Flags: -O3 */
#pragma perfmodel size(n = 16000000)

#ifdef __SSE2__
#include <emmintrin.h>
#endif

void scale(int n, double a[restrict n], const double b[n], double s) {
  int i = 0;
#ifdef __SSE2__
  for (; i < n - 1; i += 2)
    _mm_stream_pd(&a[i], _mm_mul_pd(_mm_set1_pd(s), _mm_loadu_pd(&b[i])));
  _mm_sfence();
#endif
  for (; i < n; i++)
    a[i] = s * b[i];
}
