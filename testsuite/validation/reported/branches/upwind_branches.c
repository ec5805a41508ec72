/* An upwind flux with a limiter, on a smooth field and on a random one.
     flags: -O3 -march=native
     case: -D n=200000
     case -DRANDOM: -D n=200000 */
#include "../case.h"

KERNEL void flux(int n, double *restrict f, const double *restrict v, const double *restrict q) {
  for (int i = 2; i < n - 2; i++) { // HOT
    int c, u, d;
    if (v[i] > 0) {
      c = i - 1;
      u = i - 2;
      d = i;
    } else {
      c = i;
      u = i + 1 < n - 2 ? i + 1 : n - 2;
      d = i - 1;
    }
    double a = q[c] - q[u], b = q[d] - q[c], s = 0;
    if (a * b > 0)
      s = a * b / (a + b);
    f[i] = v[i] * (q[c] + s);
  }
}

int main(void) {
  int n = 200000;
  double *f = calloc(n, 8), *v = malloc(8L * n), *q = malloc(8L * n);
  for (int i = 0; i < n; i++)
#ifdef RANDOM
    v[i] = drand48() - .5, q[i] = drand48();
#else
    v[i] = i < n / 2 ? 1 : -1, q[i] = i / 5000 % 2 ? i : 1;
#endif
  TIME(n, flux(n, f, v, q));
}
