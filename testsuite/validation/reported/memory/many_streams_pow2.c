/* Thirteen streams at one page offset, and padded.
     flags: -O2 -march=native
     case -DPAD=0: -D n=4194304 -D pitch=4194304
     case -DPAD=80: -D n=4194304 -D pitch=4194384 */
#include "../case.h"

#ifndef PAD
#define PAD 0
#endif

KERNEL void mix(long n, long pitch, float *o, const float *c) {
  for (long i = 0; i < n; i++) // HOT
    o[i] = c[i] * c[i + pitch] + c[i + 2 * pitch] * c[i + 3 * pitch] +
           c[i + 4 * pitch] * c[i + 5 * pitch] + c[i + 6 * pitch] * c[i + 7 * pitch] +
           c[i + 8 * pitch] * c[i + 9 * pitch] + c[i + 10 * pitch] * c[i + 11 * pitch] +
           c[i + 12 * pitch];
}

int main(void) {
  long n = 1 << 22;
  float *c = malloc(4L * 14 * (n + 1024)), *o = malloc(4 * n);
  for (long i = 0; i < 14 * (n + 1024); i++)
    c[i] = 1;
  TIME(n, mix(n, n + PAD, o, c));
}
