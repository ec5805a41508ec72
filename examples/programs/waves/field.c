#include "field.h"

/* A smooth bump, at rest. */
void excite(struct field *field) {
  long n = field->n;
#pragma omp parallel for
  for (long k = 0; k < n; k++)
    for (long j = 0; j < n; j++)
      for (long i = 0; i < n; i++) {
        float height = (float)(i * (n - 1 - i)) * (j * (n - 1 - j)) * (k * (n - 1 - k));
        field->now[(k * n + j) * n + i] = field->before[(k * n + j) * n + i] = height / n / n / n;
      }
}

/* A step of leapfrog, which overwrites the older time. */
void propagate(struct field *field) {
  long n = field->n;
  float *p = field->now, *q = field->before;
#pragma omp parallel for collapse(2)
  for (long k = 1; k < n - 1; k++)
    for (long j = 1; j < n - 1; j++)
      for (long i = 1; i < n - 1; i++) {
        long at = (k * n + j) * n + i;
        float around =
            p[at - 1] + p[at + 1] + p[at - n] + p[at + n] + p[at - n * n] + p[at + n * n];
        q[at] = 2 * p[at] - q[at] + 0.25f * (around - 6 * p[at]);
      }
  field->now = q;
  field->before = p;
}

/* It has no directive, so more cores do not make it faster. */
double energy(const struct field *field) {
  double sum = 0;
  for (long at = 0; at < field->n * field->n * field->n; at++) {
    double change = field->now[at] - field->before[at];
    sum += change * change;
  }
  return sum;
}
