/* Clears away what hides a stencil in C++ containers and Fortran's allocatable arrays. */
#ifndef PM_GPU_STENCIL_SHAPES_H
#define PM_GPU_STENCIL_SHAPES_H

#include "dependence/study.h"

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
