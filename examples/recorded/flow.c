/* The pressure in a porous plate, by conjugate gradients.  The code tells neither how many
   neighbours a cell has, nor how many iterations the solver takes; doc/record.md learns both. */
#include <stdio.h>
#include <stdlib.h>

struct matrix {
  int rows, *start, *column;
};

static void *array(size_t count, size_t size) {
  void *at = calloc(count, size);
  if (!at) {
    fprintf(stderr, "there is no room for a plate of that size\n");
    exit(1);
  }
  return at;
}

/* About one cell in ten is solid.  The edge is open. */
static struct matrix plate(int n) {
  int width = n + 2, *number = array((size_t)width * width, sizeof(int));
  struct matrix a = {0, array((size_t)n * n + 1, sizeof(int)), array(4UL * n * n, sizeof(int))};
  unsigned state = 1;
  for (int j = 1; j <= n; j++)
    for (int i = 1; i <= n; i++) {
      state = state * 1664525 + 1013904223;
      number[j * width + i] = (state >> 16) % 10 ? ++a.rows : -1;
    }
  const int steps[] = {-width, -1, 1, width};
  for (int cell = 0, count = 0; cell < width * width; cell++)
    if (number[cell] > 0) {
      for (int side = 0; side < 4; side++)
        if (number[cell + steps[side]] >= 0)
          a.column[count++] = number[cell + steps[side]];
      a.start[number[cell]] = count;
    }
  free(number);
  return a;
}

/* Vectors count from 1; element 0 is the pressure at the edge. */
static double multiply(const struct matrix *a, const double *x, double *y) {
  double product = 0, leak = 10.0 / a->rows;
  for (int row = 1; row <= a->rows; row++) {
    double sum = leak * x[row];
    for (int k = a->start[row - 1]; k < a->start[row]; k++)
      sum += x[row] - x[a->column[k]];
    y[row] = sum;
    product += x[row] * sum;
  }
  return product;
}

int main(int argc, char **argv) {
  int n = argc == 2 ? (int)strtol(argv[1], NULL, 10) : 0;
  if (n < 2 || n > 20000) {
    fprintf(stderr, "usage: %s N\n", argv[0]);
    return 2;
  }
  struct matrix a = plate(n);
  size_t size = a.rows + 1UL;
  double *x = array(4 * size, sizeof *x), *r = x + size, *p = r + size, *q = p + size;
  for (int i = 1; i <= a.rows; i++)
    r[i] = p[i] = 1;
  int iterations = 0;
  for (double norm = a.rows; norm > 1e-8 * a.rows; iterations++) {
    double alpha = norm / multiply(&a, p, q), next = 0;
    for (int i = 1; i <= a.rows; i++) {
      x[i] += alpha * p[i];
      r[i] -= alpha * q[i];
      next += r[i] * r[i];
    }
    double beta = next / norm;
    for (int i = 1; i <= a.rows; i++)
      p[i] = r[i] + beta * p[i];
    norm = next;
  }
  printf("%d iterations; the pressure in the middle is %.6g\n", iterations, x[a.rows / 2]);
  free(x);
  free(a.start);
  free(a.column);
  return 0;
}
