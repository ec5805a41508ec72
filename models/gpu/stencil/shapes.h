/* Clears away what hides a stencil in C++ containers and Fortran's allocatable arrays. */
#ifndef PM_GPU_STENCIL_SHAPES_H
#define PM_GPU_STENCIL_SHAPES_H

#include "dependence/study.h"

/* What a condition is taken to be. */
typedef enum pm_certainty { PM_EITHER, PM_NEVER, PM_ALWAYS } pm_certainty;

static inline pm_certainty pm_opposite(pm_certainty truth) {
  return truth == PM_NEVER ? PM_ALWAYS : truth == PM_ALWAYS ? PM_NEVER : PM_EITHER;
}

/* Returns what follows for NODE, if it is a guard or logic, from the TRUTHS of its operands. */
pm_certainty pm_certainty_of(const pm_node *node, const uint8_t *truths);

/* Two symbols, such as a.ny and b.ny.  The nest uses KEPT for both. */
typedef struct pm_equality {
  pm_ref kept;
  const char *name, *other;
} pm_equality;
typedef PM_ARRAY(pm_equality) pm_equalities;

/* Returns the study of a clone in which LOOP is an iterative stencil as long as the EQUALITIES
   hold.  Returns STUDY if its nest needs no such clone, or none helps. */
pm_study *pm_study_as_stencil(pm_study *study, uint32_t loop, pm_equalities *equalities);

#endif
