/* Sound in a box, with OpenMP.  One part is serial, which limits what --cores gains. */
#include "field.h"

#include <stdio.h>
#include <stdlib.h>

int main(int argc, char **argv) {
  if (argc != 3) {
    fprintf(stderr, "usage: %s N STEPS\n", argv[0]);
    return 2;
  }
  long n = strtol(argv[1], NULL, 10);
  long steps = strtol(argv[2], NULL, 10);
  if (n < 3 || n > 2000) {
    fprintf(stderr, "N must be from 3 to 2000\n");
    return 2;
  }
  size_t bytes = n * n * n * sizeof(float);
  struct field field = {n, malloc(bytes), malloc(bytes)};
  int status = !field.now || !field.before;
  if (status) {
    fprintf(stderr, "there is no room for a box of that size\n");
  } else {
    excite(&field);
    for (long step = 1; step <= steps; step++) {
      propagate(&field);
      if (step % 4 == 0)
        printf("step %ld: %.6g\n", step, energy(&field));
    }
  }
  free(field.now);
  free(field.before);
  return status;
}
