/* The functions of a program with their skeletons, joined by their symbols. */
#ifndef PM_PROGRAM_LINK_LINKED_H
#define PM_PROGRAM_LINK_LINKED_H

#include "program/stored.h"

/* What follows from a skeleton alone, for one of its loops. */
typedef struct pm_cycle_shape {
  int parent; /* -1 for none */
  bool calls; /* it, or a loop in it, calls through a pointer or a function that has a skeleton */
} pm_cycle_shape;

/* A function with its skeleton. */
typedef struct pm_linked {
  pm_stored_function *stored;
  pm_skeleton skeleton;
  const pm_cycle_shape *cycles;
  const int *cycle_of; /* by block: the innermost loop around it, or -1 */
  /* By scope: an inlined function is called once for each run of this block; if that is the header
     of a loop that is written within the scope, once for each entry to that loop.  It is the number
     of blocks if no code is left of the function. */
  const uint32_t *scope_entries;
  const bool *scope_starts_loop;
  uint32_t number; /* its position among the stored functions */
} pm_linked;

/* Returns the facts of the loop CYCLE of FUNCTION, or NULL. */
static inline const pm_loop *pm_facts_of_cycle(const pm_linked *function, uint32_t cycle) {
  const pm_cycle *own = &function->skeleton.cycles.at[cycle];
  return own->nest ? &function->stored->record.facts.nests.at[own->nest - 1].loops.at[own->loop]
                   : NULL;
}

/* Returns the calls of the inlined SCOPE of FUNCTION, from the RUNS of its blocks and the ENTRIES
   to its loops. */
static inline double pm_calls_of_scope(const pm_linked *function, uint32_t scope,
                                       const double *runs, const double *entries) {
  uint32_t block = function->scope_entries[scope];
  return block >= function->skeleton.blocks.count ? 0
         : function->scope_starts_loop[scope]     ? entries[function->cycle_of[block]]
                                                  : runs[block];
}

/* The functions and variables of a program, by their symbols.  It serves any number of counts. */
typedef struct pm_linkage pm_linkage;

/* The result lives in ARENA, and points into FUNCTIONS and VARIABLES. */
pm_linkage *pm_link_skeletons(pm_arena *arena, pm_stored_functions functions,
                              const pm_stored_variables *variables);

/* Returns STORED, one of the functions, with its skeleton; NULL if it has none that can be read. */
const pm_linked *pm_linked_of(pm_linkage *linkage, const pm_stored_function *stored);
/* If it has returned NULL, this says why. */
const char *pm_why_no_skeleton(const pm_linkage *linkage, const pm_stored_function *stored);

#endif
