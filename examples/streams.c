/* Three loops with three different limits. */
#include <stdio.h>

enum { LARGE = 1 << 23, SMALL = 1000 };

double a[LARGE], b[LARGE], c[LARGE];
double x[SMALL], y[SMALL];

/* 200 MB of data: bound by memory. */
void triad(double s) {
  for (int i = 0; i < LARGE; i++)
    a[i] = b[i] + s * c[i];
}

/* Each addition waits for the last: bound by latency, until -ffast-math reorders them. */
double sum(void) {
  double total = 0;
  for (int i = 0; i < SMALL; i++)
    total += x[i];
  return total;
}

/* Bound by the divider. */
void invert(void) {
  for (int i = 0; i < SMALL; i++)
    y[i] = 1 / (1 + x[i]);
}

int main(void) {
  triad(2);
  invert();
  printf("%g %g %g\n", a[0], y[0], sum());
  return 0;
}
