/* Writes CUDA for some loops under a plan.  doc/cuda.md describes the result. */
#ifndef PM_CODEGEN_CUDA_CUDA_H
#define PM_CODEGEN_CUDA_CUDA_H

#include "gpu/cost/plan.h"
#include "gpu/offload/region.h"
#include "gpu/stencil/shapes.h"

typedef struct pm_cuda_part {
  const pm_gpu_program *program; /* names the arrays of the plan's storage */
  const pm_gpu_plan *plan;
} pm_cuda_part;

typedef struct pm_cuda_request {
  const pm_offload_region *region; /* only the nests and loops that it names are used */
  pm_mapping_style style;
  const pm_offload_nest *stencil; /* the nest that has MAIN to itself; NULL if that is for all */
  pm_cuda_part main, rest;
  const pm_equalities *equalities; /* by nest of the region */
  const char *gpu;
  const char *function; /* the host function is named after it */
} pm_cuda_request;

/* Returns the text of the file, or NULL and why it would not do what the loops do. */
const char *pm_emit_cuda(pm_arena *arena, const pm_cuda_request *request, pm_error *error);

#endif
