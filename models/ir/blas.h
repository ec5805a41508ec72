/* The work of a routine of the BLAS, from its name and arguments. */
#ifndef PM_IR_BLAS_H
#define PM_IR_BLAS_H

#include "base/text.h"

/* The bytes that a routine only reads, only writes, and both. */
typedef struct pm_operand_bytes {
  double read, written, updated;
} pm_operand_bytes;

typedef struct pm_blas_work {
  int level;    /* 1 to 3; 0 if it is no routine of the BLAS */
  double flops; /* one in single precision counts half; NaN if a size is unknown */
  pm_operand_bytes bytes;
} pm_blas_work;

/* NAME is a symbol of the Fortran or the C interface. */
pm_blas_work pm_work_of_blas(const char *name, pm_numbers arguments);

#endif
