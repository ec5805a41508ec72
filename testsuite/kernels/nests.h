/* The signature of the nests in nests.c, and their names. */
#ifndef NESTS_H
#define NESTS_H

enum { NEST_N = 21, NEST_M = 9 };

#define NEST(name)                                                                                 \
  void name(int n, int m, double s, double *a, double *b, double *c, int *index, double **rows)

/* clang-format off */
#define EACH_NEST(each) \
  each(triad) each(reversed) each(strided) each(linearised) each(variable_length) \
  each(pointer_walk) each(structs) each(rows_of_pointers) each(imperfect) each(triangular) \
  each(packed) each(product) each(branches) each(cases) each(gather) each(recurrence) \
  each(swapping) each(early_exit) each(tiled) each(compress) each(integers) each(siblings) \
  each(global_array) each(small_inner)
/* clang-format on */

extern double table[NEST_N][NEST_N];

#endif
