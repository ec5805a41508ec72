/* The second factor is transposed.

   Flags: -O3 -march=native -lopenblas */
#pragma perfmodel size(n = 300)

enum { CblasRowMajor = 101, CblasNoTrans = 111, CblasTrans = 112 };
extern void cblas_sgemm(int order, int a_form, int b_form, int m, int n, int k, float alpha,
                        const float *a, int lda, const float *b, int ldb, float beta, float *c,
                        int ldc);

void multiply(int n, float c[restrict n][n], const float a[n][n], const float b[n][n]) {
  cblas_sgemm(CblasRowMajor, CblasNoTrans, CblasTrans, n, n, n, 2, *a, n, *b, n, 0, *c, n);
}
