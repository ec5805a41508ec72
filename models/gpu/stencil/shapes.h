/* Clears away what hides a stencil in C++ containers and Fortran's allocatable arrays. */
#ifndef PM_GPU_STENCIL_SHAPES_H
#define PM_GPU_STENCIL_SHAPES_H

#include "ir/facts.h"

/* Two symbols, such as a.ny and b.ny.  The nest uses KEPT for both. */
typedef struct pm_equality {
  pm_ref kept;
  const char *name, *other;
} pm_equality;
typedef PM_ARRAY(pm_equality) pm_equalities;

/* Returns a copy of NEST, with the same numbers of nodes and loops, in which LOOP is an iterative
   stencil as long as the EQUALITIES hold.  Returns NEST if it needs no such copy, or none helps. */
const pm_nest *pm_uncover_stencil(pm_arena *arena, const pm_nest *nest, uint32_t loop,
                                  pm_equalities *equalities);

#endif
