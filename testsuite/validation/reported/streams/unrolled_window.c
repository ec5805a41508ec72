/* A window of two rows by two columns, whose loops are unrolled.
     flags: -O3 -march=native
     case: -D nx=2000 -D ny=2000 */
#include "../case.h"

KERNEL void corners(int ny, int nx, double *restrict o, const double *restrict u,
                    const double *restrict v) {
  for (int k = 0; k < ny - 1; k++)
    for (int j = 0; j < nx - 1; j++) { // HOT
      double s = 0;
      for (int kk = k; kk <= k + 1; kk++)
        for (int jj = j; jj <= j + 1; jj++)
          s += u[(long)kk * nx + jj] * u[(long)kk * nx + jj] +
               v[(long)kk * nx + jj] * v[(long)kk * nx + jj];
      o[(long)k * nx + j] = s;
    }
}

int main(void) {
  int n = 2000;
  double *o = malloc(8L * n * n), *u = malloc(8L * n * n), *v = malloc(8L * n * n);
  for (int i = 0; i < n * n; i++)
    o[i] = u[i] = v[i] = 1;
  TIME((n - 1.) * (n - 1), corners(n, n, o, u, v));
}
