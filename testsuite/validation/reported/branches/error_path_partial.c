/* A switch with an error path that never runs, on uniform data.
     flags: -O3 -march=native
     case: -D n=8000 */
#include "../case.h"

KERNEL void pick(int n, double *restrict o, const double *restrict q, const int *restrict nb,
                 const int *restrict kind) {
  for (int i = 0; i < n; i++) { // HOT
    double a;
    switch (kind[i]) {
    case 0:
      a = q[nb[i]];
      break;
    case 1:
      a = q[i];
      break;
    case 2:
      a = 0;
      break;
    default:
      fprintf(stderr, "bad kind\n");
      a = 0;
    }
    if (a > q[i])
      o[i] = a / q[i];
    else
      o[i] += 1;
  }
}

int main(void) {
  int n = 8000;
  double *o = calloc(n, 8), *q = malloc(8L * n);
  int *nb = malloc(4L * n), *kind = calloc(n, 4);
  for (int i = 0; i < n; i++)
    q[i] = 1, nb[i] = i ? i - 1 : 0;
  TIME(n, pick(n, o, q, nb, kind));
}
