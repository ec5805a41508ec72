/* Each routine has up to three extents m, n and k among its arguments.  Its flops are a multiple of
   their product, and it goes once through its operands: the vectors at level 1, the matrix of m by
   n at level 2, and at level 3 the matrices of m by k, k by n and m by n.  A complex product takes
   four times the flops of a real one.

   So dgemm with m = 100, n = 200 and k = 300 has 12 million flops; it reads 720 kB and updates 160.

   The increments count at level 1 only, and the shortcuts for factors of 0 or 1 not at all. */
#include "ir/blas.h"

#include "base/number.h"

#include <math.h>
#include <string.h>

enum {
  NONE = -1,
  SIDE = -2,     /* k is m if the first argument says left, and else n */
  C_LEFT = 141,  /* CblasLeft */
  MAX_STRIDE = 8 /* in elements; a longer one gets no more of its cache line */
};

/* clang-format off */
static const struct routine {
  const char *stems; /* without the letter for the type, and with a space on either side */
  int level;
  int m, n, k;       /* positions among the arguments in Fortran; at level 1, n is the increment */
  double flops;      /* for each element, or each product of the extents */
  pm_operand_bytes operands; /* vectors; shares of the matrix; of the two factors and the result */
  int bands;         /* arguments from n on that count the diagonals beside the main one */
} routines[] = {
    {" dot dotu dotc sdot dotu_sub dotc_sub ", 1, 0, 2, NONE, 2, {2, 0, 0}, 0},
    {" nrm2 asum amax amin ", 1, 0, 2, NONE, 2, {1, 0, 0}, 0},
    {" axpy axpby ", 1, 0, 3, NONE, 2, {1, 0, 1}, 0},
    {" scal sscal dscal ", 1, 0, 3, NONE, 1, {0, 0, 1}, 0},
    {" copy ", 1, 0, 2, NONE, 0, {1, 1, 0}, 0},
    {" swap ", 1, 0, 2, NONE, 0, {0, 0, 2}, 0},
    {" rot rotm srot drot ", 1, 0, 2, NONE, 6, {0, 0, 2}, 0},
    {" rotg rotmg ", 1, NONE, NONE, NONE, 0, {0, 0, 0}, 0},
    {" gemv ", 2, 1, 2, NONE, 2, {1, 0, 0}, 0},
    {" gbmv ", 2, 2, 3, NONE, 2, {1, 0, 0}, 2},
    {" symv hemv spmv hpmv ", 2, 1, 1, NONE, 2, {0.5, 0, 0}, 0},
    {" sbmv hbmv ", 2, 1, 2, NONE, 4, {1, 0, 0}, 1},
    {" trmv trsv tpmv tpsv ", 2, 3, 3, NONE, 1, {0.5, 0, 0}, 0},
    {" tbmv tbsv ", 2, 3, 4, NONE, 2, {1, 0, 0}, 1},
    {" ger geru gerc ", 2, 0, 1, NONE, 2, {0, 0, 1}, 0},
    {" syr her spr hpr ", 2, 1, 1, NONE, 1, {0, 0, 0.5}, 0},
    {" syr2 her2 spr2 hpr2 ", 2, 1, 1, NONE, 2, {0, 0, 0.5}, 0},
    {" gemm gemm3m ", 3, 2, 3, 4, 2, {1, 0, 1}, 0},
    {" symm hemm ", 3, 2, 3, SIDE, 2, {0.75, 0, 1}, 0},
    {" syrk herk ", 3, 2, 2, 3, 1, {0.5, 0, 0.5}, 0},
    {" syr2k her2k ", 3, 2, 2, 3, 2, {1, 0, 0.5}, 0},
    {" trmm trsm ", 3, 4, 5, SIDE, 1, {0.25, 0, 1}, 0},
};
/* clang-format on */

/* Returns the routine whose stem is the LENGTH bytes of NAME, or NULL. */
static const struct routine *routine_of(const char *name, size_t length) {
  for (const struct routine *r = routines; r < routines + PM_COUNT_OF(routines); r++)
    for (const char *stem = r->stems + 1; *stem; stem = strchr(stem, ' ') + 1)
      if (strncmp(stem, name, length) == 0 && stem[length] == ' ')
        return r;
  return NULL;
}

/* Returns the argument at POSITION, or 1 for NONE. */
static double extent(pm_numbers arguments, int position) {
  double value = position < 0 ? 1 : position < (int)arguments.count ? arguments.at[position] : NAN;
  return value < 0 ? 0 : value;
}

static pm_blas_work work_of(const struct routine *r, char type, pm_numbers arguments) {
  double m = extent(arguments, r->m);
  double n = extent(arguments, r->n);
  double k = extent(arguments, r->k);
  if (r->k == SIDE) {
    double side = extent(arguments, 0);
    k = side == 'L' || side == 'l' || side == C_LEFT ? m : isnan(side) ? sqrt(m * n) : n;
  }
  if (r->bands)
    n += 1 + (r->bands > 1 ? extent(arguments, r->n + 1) : 0);
  bool complex = type == 'c' || type == 'z';
  double size = (type == 's' || type == 'c' ? 4 : 8) * (complex ? 2 : 1);
  double elements = r->level == 1 ? m : m * n;
  double bytes = elements * size * (r->level == 1 && n > 1 ? pm_min(n, MAX_STRIDE) : 1);
  return (pm_blas_work){r->level,
                        r->flops * elements * k * size / 8 * (complex ? 2 : 1),
                        {r->operands.read * (r->level == 3 ? (m + n) * k * size : bytes),
                         r->operands.written * bytes, r->operands.updated * bytes}};
}

pm_blas_work pm_work_of_blas(const char *name, pm_numbers arguments) {
  static const char prefix[] = "cblas_";
  bool in_c = strncmp(name, prefix, strlen(prefix)) == 0;
  name += in_c ? strlen(prefix) : 0;
  size_t length = strlen(name);
  if (length > 3 && (pm_equal(name + length - 4, "_64_") || pm_equal(name + length - 3, "64_")))
    length -= name[length - 4] == '_' ? 4 : 3;
  else if (!in_c && !(length && name[--length] == '_'))
    return (pm_blas_work){0};
  /* The type is the first letter, but for idamax, dznrm2 and their like. */
  for (size_t type = 0; type < 2 && type + 1 < length; type++) {
    bool led = name[0] == 'i' || pm_starts_with(name, "sc") || pm_starts_with(name, "dz");
    const struct routine *r = strchr("sdcz", name[type]) && (!type || led)
                                  ? routine_of(name + type + 1, length - type - 1)
                                  : NULL;
    if (r && in_c && r->level > 1 && arguments.count) /* the first is the order of the matrices */
      arguments = (pm_numbers){.at = arguments.at + 1, .count = arguments.count - 1};
    if (r)
      return work_of(r, name[type], arguments);
  }
  return (pm_blas_work){0};
}
