/* Integer arithmetic, hashes and tables. */
#include "kernel.h"

KERNEL long sum_ints(int n, const int *a) {
  long s = 0;
  for (int i = 0; i < n; i++)
    s += a[i];
  return s;
}

KERNEL void multiply_add(long n, int *restrict a, const int *b, const int *c) {
  for (long i = 0; i < n; i++)
    a[i] = b[i] * c[i] + 7;
}

KERNEL void combine_masks(long n, uint64_t *r, const uint64_t *a, const uint64_t *b) {
  for (long i = 0; i < n; i++)
    r[i] = (r[i] & ~a[i]) ^ b[i];
}

KERNEL uint64_t hash_words(long n, const uint64_t *a) {
  uint64_t hash = 14695981039346656037u;
  for (long i = 0; i < n; i++)
    hash = (hash ^ a[i]) * 1099511628211u;
  return hash;
}

KERNEL void blend_bytes(int n, uint8_t *restrict r, const uint8_t *a, const uint8_t *b) {
  for (int i = 0; i < n; i++)
    r[i] = (3 * a[i] + b[i] + 2) >> 2;
}

KERNEL void mix_bits(int n, uint32_t *restrict r, const uint32_t *restrict a) {
  for (int i = 0; i < n; i++) {
    uint32_t h = a[i];
    h = (h ^ h >> 16) * 0x85ebca6bu;
    h = (h ^ h >> 13) * 0xc2b2ae35u;
    r[i] = h ^ h >> 16;
  }
}

/*@ count[256] */
KERNEL void histogram(long n, uint32_t *count, const uint32_t *key) {
  for (long i = 0; i < n; i++)
    count[key[i] & 255]++;
}

KERNEL void quotients(int n, int *q, const int *a, const int *b) {
  for (int i = 0; i < n; i++)
    q[i] = 1000 * a[i] / (b[i] + 1);
}

KERNEL void last_digits(long n, uint32_t *restrict r, const uint32_t *restrict a) {
  for (long i = 0; i < n; i++)
    r[i] = a[i] % 1000;
}

KERNEL void xorshift(long n, uint64_t *r) {
  uint64_t state = 88172645463325252u;
  for (long i = 0; i < n; i++) {
    state ^= state << 13;
    state ^= state >> 7;
    state ^= state << 17;
    r[i] = state;
  }
}

KERNEL uint32_t dot_shorts(int n, const short *a, const short *b) {
  uint32_t s = 0;
  for (int i = 0; i < n; i++)
    s += a[i] * b[i];
  return s;
}

/*@ table[256] */
KERNEL void look_up(int n, int *restrict r, const uint8_t *code, const int *table) {
  for (int i = 0; i < n; i++)
    r[i] = table[code[i]];
}
