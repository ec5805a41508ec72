/* Internal to this folder: the allocations that a loop makes and frees in each iteration. */
#ifndef PM_ADVICE_PAGES_SCRATCH_H
#define PM_ADVICE_PAGES_SCRATCH_H

#include "program/time/timer.h"

/* One object of a trace, from its allocation to its release. */
typedef struct pm_scratch_block {
  const pm_action *made, *freed;
  const pm_linked *function; /* that has both actions, or NULL */
  uint64_t site;             /* blocks with one site could be the same memory */
  uint32_t line;             /* in the function of its owner */
  bool threaded;             /* each thread of a team has one */
} pm_scratch_block;

/* A function of the source, and the blocks that live within one of its calls and no callee's. */
typedef struct pm_scratch_owner {
  const pm_scope *scope;
  const char *loop_file; /* the outermost loop around them; NULL if there is none */
  uint32_t loop_line;
  double repeats; /* by that loop and those within it, which is the most of any caller */
  bool recurs;
  PM_ARRAY(pm_scratch_block) blocks;
} pm_scratch_owner;

typedef PM_ARRAY(pm_scratch_owner) pm_scratch_owners;

/* Returns the owners in TRACE that a loop repeats, and that do not call themselves. */
pm_scratch_owners pm_find_scratch(pm_arena *arena, const pm_trace *trace);

/* Whether BLOCK is freed before the next is allocated, on every input (lifetimes.c). */
bool pm_always_freed_p(pm_arena *arena, const pm_scratch_block *block);

/* The copy out of a temporary of Fortran, with which an array assignment ends (copies.c). */
typedef struct pm_copy_back {
  uint32_t target; /* the object that is assigned; 0 if there is no such copy to save */
  bool overlaps;   /* the assignment reads it too */
  double seconds;  /* that a run saves */
} pm_copy_back;

pm_copy_back pm_copy_back_of(const pm_timer *timer, const pm_scratch_block *block);

#endif
