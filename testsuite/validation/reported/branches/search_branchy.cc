/* std::lower_bound of random keys in 4096 ints.
     flags: -O2
     case: -D n=50000 -D m=4096 -D trips@{INNER}=12 */
#include "../case.h"

#include <algorithm>

KERNEL long k(const int *v, long m, const int *key, long n) {
  long s = 0;
  for (long i = 0; i < n; i++)                   // HOT
    s += std::lower_bound(v, v + m, key[i]) - v; // INNER
  return s;
}

int main(void) {
  long m = 4096, n = 50000;
  int *v = (int *)malloc(m * 4), *key = (int *)malloc(n * 4);
  for (long i = 0; i < m; i++)
    v[i] = 2 * i;
  for (long i = 0; i < n; i++)
    key[i] = rnd() % (2 * m);
  TIME(n, k(v, m, key, n));
}
