/* What becomes of the loops of a question, in words. */
#ifndef PM_GPU_OFFLOAD_ROLES_H
#define PM_GPU_OFFLOAD_ROLES_H

#include "gpu/offload/kernels.h"

/* What becomes of one loop of a nest. */
typedef struct pm_loop_role {
  const char *variable; /* or NULL */
  const char *role;     /* "host loop", "axis x", "serial in each thread" or "stays on the CPU" */
  const pm_parallelism *parallelism;
  const char *reason; /* why it is no axis, or NULL */
  pm_strings reductions, conditions;
} pm_loop_role;

pm_loop_role pm_role_of_loop(pm_arena *arena, const pm_offload_nest *nest, uint32_t loop);

/* Returns clauses on the reductions across threads, and on the first loop that has to stay serial
   other than a time loop; or NULL. */
const char *pm_parallelism_text(pm_arena *arena, const pm_offload_nests *nests);

#endif
