/* Internal to dependence/: whether two references may be to one array. */
#ifndef PM_DEPENDENCE_KINSHIP_H
#define PM_DEPENDENCE_KINSHIP_H

#include "dependence/references.h"

typedef enum pm_kinship {
  PM_APART,
  PM_APART_IF_DISTINCT, /* on the condition that their arrays do not overlap */
  PM_COMPARABLE,        /* by their subscripts */
  PM_UNKNOWN_KIN,
} pm_kinship;

/* LOOP is around both, and they are in the same iteration of the loops around that. */
pm_kinship pm_kinship_of(pm_dependences *nest, const pm_site *a, const pm_site *b, uint32_t loop);

#endif
