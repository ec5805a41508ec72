/* The second factor is transposed.

   Flags: -O3 -march=native -lopenblas */
#pragma perfmodel size(n = 300)

#include <cblas.h>

void multiply(int n, float c[restrict n][n], const float a[n][n], const float b[n][n]) {
  cblas_sgemm(CblasRowMajor, CblasNoTrans, CblasTrans, n, n, n, 2, *a, n, *b, n, 0, *c, n);
}
