/* How some loops would run on a GPU, whatever the sizes: the loops that stay on the host, and the
   kernels that they launch.  In

       for t:                       host loop
         for i: for j: b = f(a)     kernel with y = i and x = j
         for i: for j: for k: ...   kernel with y = i, x = j, and k serial in each thread

   A thread runs the nodes of the loops from `loop` down to `body`, with the counter of each axis
   fixed, and all that is inside `body`.  Other loops inside `loop` belong to other kernels. Between
   `loop` and `body` nothing is stored, so each thread can compute those values for itself. */
#ifndef PM_GPU_OFFLOAD_KERNELS_H
#define PM_GPU_OFFLOAD_KERNELS_H

#include "base/arrays.h"
#include "gpu/offload/rewrite.h"
#include "gpu/stencil/shapes.h"
#include "gpu/stencil/stencil.h"

enum { PM_KERNEL_AXES = 3, PM_MAX_PRIVATE_BYTES = 4096 };

/* A level whose iterations are spread over threads.  Its trip count may depend on outer axes. */
typedef struct pm_offload_axis {
  uint32_t loop, level;
} pm_offload_axis;

typedef struct pm_offload_kernel {
  uint32_t loop, body;
  uint32_t axis_count; /* 0 for serial work between kernels, which one thread does */
  pm_offload_axis axes[PM_KERNEL_AXES]; /* x, y, z; x has the least stride, unless `as_written` */
  pm_levels threads;                    /* the levels of the axes */
  bool as_written;                      /* offload directives chose the axes */
  PM_ARRAY(pm_reduction) reductions;    /* across threads */
  PM_ARRAY(pm_private) privates;        /* variables and small arrays that each thread has */
} pm_offload_kernel;

/* A serial loop around kernels, such as a time loop. */
typedef struct pm_host_loop {
  uint32_t loop;
  const char *reason;  /* why it is serial */
  bool repeats;        /* each iteration works on the same data */
  bool stores;         /* its own body stores to arrays, which takes a kernel of one thread */
  const pm_node *call; /* in its own body, of a function that may have effects; or NULL */
} pm_host_loop;

/* One loop, with all that is inside it. */
typedef struct pm_offload_nest {
  pm_study *study;
  const pm_nest *nest;
  const pm_analysis *analysis; /* the estimate, with all that costs need; NULL if it was skipped */
  pm_dependences *dependences;
  PM_ARRAY(pm_reference) references; /* those of the dependences, with the estimate's addresses */
  uint32_t loop;
  PM_ARRAY(pm_host_loop) hosts;        /* each before those inside it */
  PM_ARRAY(pm_offload_kernel) kernels; /* in order; none if nothing is parallel */
  pm_conditions conditions;            /* on which the kernels are parallel */
  const char *reason;                  /* why there are no kernels */
  /* The rest is set by the caller of pm_choose_kernels. */
  pm_rewritten rewritten;
  const pm_analysis *cpu_analysis; /* of that; `nest` may be a clone that shows a stencil */
  pm_equalities equalities;        /* on which it does */
  const pm_stencil *stencil;       /* if its loop is a time loop around sweeps */
  const char *no_stencil;          /* else why not */
  const pm_stencil **sweeps;       /* by kernel: the stencil that it is part of, or NULL */
} pm_offload_nest;
typedef PM_ARRAY(pm_offload_nest) pm_offload_nests;

typedef enum pm_mapping_style {
  PM_MAP_BEST,  /* may split a parallel loop among its inner loops, to reach more axes */
  PM_MAP_PLAIN, /* a thread for each iteration of the outer parallel loops */
  /* Added to either: only what is proved runs in parallel, and not all that directives ask for. */
  PM_MAP_PROVED,
} pm_mapping_style;

/* Returns how LOOP of the nest of STUDY would run. */
pm_offload_nest pm_choose_kernels(pm_arena *arena, pm_study *study, uint32_t loop,
                                  pm_mapping_style style);

/* Returns the one of `references` that the load or store NODE belongs to; NULL for another node. */
const pm_reference *pm_costed_at(const pm_offload_nest *nest, pm_ref node);

/* Whether directives offload some loop of NEST. */
bool pm_as_written_p(const pm_offload_nest *nest);

/* Whether a thread of KERNEL runs the own body of LOOP. */
bool pm_kernel_runs_p(const pm_analysis *analysis, const pm_offload_kernel *kernel, uint32_t loop);
/* Puts the axes in the order of the dimensions of SWEEP.  Returns false if they are others. */
bool pm_follow_sweep(pm_offload_kernel *kernel, const pm_sweep *sweep);

#endif
