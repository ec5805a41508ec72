/* What TSVC's loops expect around them, at sizes that suit the emulator. */
#ifndef PM_LEGALITY_TSVC_H
#define PM_LEGALITY_TSVC_H

#include <math.h>
#include <stdlib.h>

#define LEN_1D 2000
#define LEN_2D 60
#define ABS fabsf

typedef float real_t;
typedef real_t square[LEN_2D][LEN_2D];

struct args_t {
  void *arg_info;
};

extern real_t a[LEN_1D], b[LEN_1D], c[LEN_1D], d[LEN_1D], e[LEN_1D], x[LEN_1D];
extern real_t flat_2d_array[LEN_2D * LEN_2D], *restrict xx, *yy;
extern square aa, bb, cc, tt;
extern int indx[LEN_1D];

void init(int **permutation, real_t *first, real_t *second);
/* Writes the result of TEST and all arrays to the standard output, as floats. */
void run(real_t (*test)(struct args_t *), const char *name, void *arguments);
/* Writes a value that is live after the loops. */
void observe(real_t value);
/* Ends the program with STATUS + 100, unless that of the CUDA is 0. */
void check_status(int status);

#define initialise_arrays(name) ((void)0)
#define calc_checksum(name) 0
#define dummy(a, b, c, d, e, aa, bb, cc, value) observe(value)

/* The main functions of the files. */
extern int (*const tests[])(int, char **);

#endif
