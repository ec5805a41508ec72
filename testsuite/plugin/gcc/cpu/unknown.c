// An instruction that the machine's table lacks costs what its class does, and lowers confidence;
// further, if the machine cannot run it at all.
// { dg-options known "-O3 -march=haswell -Pstart=warm" }
// { dg-options foreign "-O3 -march=haswell -Pmachine=sandybridge" }
// { dg-require * "x86-64" }
#include <immintrin.h>

void axpy(double *restrict y, const double *x, double s) {
  // { dg-loop known "confidence == 'medium' and 'unknown instruction' not in confidence_reasons" }
  // { dg-loop foreign "confidence == 'low' and status == 'modelled' and ecm.t_ol >= 1 / 4" }
  // { dg-loop foreign "'the machine lacks these instructions' in confidence_reasons" }
  // { dg-loop foreign "any('missing from the machine' in text for text in assumptions)" }
  for (int i = 0; i < 1000; i++)
    y[i] += s * x[i];
}

void least(__m128i *v) {
  // { dg-loop known "confidence == 'medium' and confidence_reasons == ['unknown instruction']" }
  for (int i = 0; i < 1000; i++)
    v[i] = _mm_minpos_epu16(v[i]);
}
