// { dg-options O2 "-O2 -march=haswell -Pwarn=none" }
// { dg-options masked "-O3 -march=skylake-avx512 -mprefer-vector-width=512 -Pwarn=none" }
// { dg-require * "x86-64" }
// { dg-loops * "all(loop.status == 'modelled' for loop in loops)" }
// { dg-loops * "not any('table' in text for loop in loops for text in loop.assumptions)" }
#ifdef __x86_64__
#include <immintrin.h>

void by_hand(long n, double *y, const double *x, double s) {
  // { dg-loop * "flops_per_iteration == 8 and strides == [('x', 32), ('y', 32), ('y', 32)]" }
  // { dg-loop * "volumes[2] == 96 and iterations_per_pass == 1" }
  for (long i = 0; i < n; i += 4)
    _mm256_storeu_pd(y + i, _mm256_fmadd_pd(_mm256_set1_pd(s), _mm256_loadu_pd(x + i), _mm256_loadu_pd(y + i)));
}

void non_temporal(long n, double *y, const double *x) {
  // { dg-loop * "(ecm.links[2].load_bytes, ecm.links[2].store_bytes) == (32, 32)" }
  for (long i = 0; i < n; i += 4)
    _mm256_stream_pd(y + i, _mm256_load_pd(x + i));
}

void gather(long n, double *y, const double *x, const __m128i *at) {
  // { dg-loop * "[a.stride_bytes for a in accesses if a.array == 'x'] == [None]" }
  for (long i = 0; i < n; i++)
    _mm256_storeu_pd(y + 4 * i, _mm256_i32gather_pd(x, at[i], 8));
}

void conditional(long n, double *restrict y, const double *restrict x) {
  // { dg-loop masked "iterations_per_pass == 8" }
  for (long i = 0; i < n; i++)
    if (x[i] > 0)
      y[i] = x[i];
}
#endif
