/* A five-point Jacobi sweep: memory-bound, with a layer condition for each cache. */
#include <stdio.h>
#include <stdlib.h>

void sweep(int n, double (*restrict b)[n], double (*restrict a)[n]) {
  for (int j = 1; j < n - 1; j++)
    for (int i = 1; i < n - 1; i++)
      b[j][i] = 0.25 * (a[j][i - 1] + a[j][i + 1] + a[j - 1][i] + a[j + 1][i]);
}

int main(int argc, char **argv) {
  int n = argc > 1 ? (int)strtol(argv[1], NULL, 10) : 0;
  if (n < 3) {
    fprintf(stderr, "usage: %s N, with N from 3 up\n", argv[0]);
    return 2;
  }
  double(*a)[n] = calloc(n, sizeof *a);
  double(*b)[n] = calloc(n, sizeof *b);
  if (a && b) {
    a[0][1] = 1;
    sweep(n, b, a);
    printf("%g\n", b[1][1]);
  }
  free(a);
  free(b);
  return 0;
}
