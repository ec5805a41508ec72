/* The library works in blocks, in registers and with the widest vectors.

   Flags: -O2 -lopenblas */
#pragma perfmodel size(n = 300)

/* As in <cblas.h>, so that this compiles where no BLAS is installed. */
enum { CblasRowMajor = 101, CblasNoTrans = 111 };
extern void cblas_dgemm(int order, int a_form, int b_form, int m, int n, int k, double alpha,
                        const double *a, int lda, const double *b, int ldb, double beta, double *c,
                        int ldc);

void multiply(int n, double c[restrict n][n], const double a[n][n], const double b[n][n]) {
  cblas_dgemm(CblasRowMajor, CblasNoTrans, CblasNoTrans, n, n, n, 1, *a, n, *b, n, 1, *c, n);
}
