/* Branch-free search of random keys in 4096 ints.
     flags: -O2
     case: -D n=50000 -D m=4096 */
#include "../case.h"

KERNEL long k(const int *v, long m, const int *key, long n) {
  long s = 0;
  for (long i = 0; i < n; i++) { // HOT
    long at = 0;
    for (long step = m / 2; step > 0; step /= 2)
      at += v[at + step] < key[i] ? step : 0;
    s += at;
  }
  return s;
}

int main(void) {
  long m = 4096, n = 50000;
  int *v = malloc(m * 4), *key = malloc(n * 4);
  for (long i = 0; i < m; i++)
    v[i] = 2 * i;
  for (long i = 0; i < n; i++)
    key[i] = rnd() % (2 * m);
  TIME(n, k(v, m, key, n));
}
