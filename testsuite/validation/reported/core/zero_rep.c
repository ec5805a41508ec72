/* Clear a 128-byte record in each iteration.
     flags: -O2
     case: -D n=150 */
#include "../case.h"

struct record {
  long id, field[15];
};
KERNEL void k(struct record *r, long n) {
  for (long i = 0; i < n; i++) { // HOT
    memset(&r[i], 0, sizeof r[i]);
    r[i].id = i;
  }
}

int main(void) {
  long n = 150;
  struct record *p = malloc(n * sizeof *p);
  TIME(n, k(p, n));
}
