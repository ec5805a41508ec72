/* 8-byte copies from 8 or 12 bytes back, distance given as a size.
     flags: -O2
     case: -D n=8000 -D d=8
     case -DBACK=12: -D n=8000 -D d=12 */
#include "../case.h"

#ifndef BACK
#define BACK 8
#endif

KERNEL void k(uint8_t *p, long n, long d) {
  for (long i = 0; i < n; i += 8) { // HOT
    uint64_t w;
    memcpy(&w, p + i - d, 8);
    memcpy(p + i, &w, 8);
  }
}

int main(void) {
  long n = 8000;
  uint8_t *p = calloc(n + 512, 1);
  TIME((double)n / 8, k(p + 512, n, BACK));
}
