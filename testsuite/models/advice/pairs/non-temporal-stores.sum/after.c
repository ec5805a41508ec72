/* Stored past the caches.

   Flags: -O3 */
#pragma perfmodel size(n = 12000000)

#ifdef __SSE2__
#include <emmintrin.h>
#endif

void triad(int n, double a[restrict n], const double b[n], const double c[n]) {
  int i = 0;
#ifdef __SSE2__
  for (; i < n - 1; i += 2)
    _mm_stream_pd(&a[i], _mm_add_pd(_mm_loadu_pd(&b[i]), _mm_loadu_pd(&c[i])));
  _mm_sfence();
#endif
  for (; i < n; i++)
    a[i] = b[i] + c[i];
}
