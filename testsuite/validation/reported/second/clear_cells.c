/* Clears a record of 400 bytes in each iteration.
     flags: -O2
     case: -D n=60 */
#include "../case.h"

struct cell {
  double mass, moments[49];
};
KERNEL void k(struct cell *cells, const double *mass, long n) {
  for (long i = 0; i < n; i++) { // HOT
    memset(&cells[i], 0, sizeof cells[i]);
    cells[i].mass = mass[i];
  }
}

int main(void) {
  long n = 60;
  struct cell *cells = malloc(n * sizeof *cells);
  double *mass = reals(n);
  TIME(n, k(cells, mass, n));
}
