/* A loop and all that it calls as one nest, as if GCC had inlined every call.

   The nest is built from the skeletons, statement by statement, and so is exact: proofs and
   generated code may rest on it.  Its loops keep the places and the machine code of those that they
   stand for.  For

       for (t = 0; t < steps; t++) { sweep(n, a, b); swap(&a, &b); }

   it is the time loop around the loops of `sweep`, and exchanges two PHIs.

   A call stays one if its callee is recursive, has no skeleton, is weak or not known, has
   offloading directives, does something that a skeleton does not describe, or is past a cap.  The
   name of its node then says so, as in "solve (which is recursive)". */
#ifndef PM_PROGRAM_JOIN_JOIN_H
#define PM_PROGRAM_JOIN_JOIN_H

#include "gpu/offload/offload.h"
#include "program/count/trace.h"
#include "program/program.h"

/* The function that has the nest, which is the first; or a call that has become part of the nest.
 */
typedef struct pm_joined_call {
  const pm_linked *function;
  uint32_t caller, statement; /* an earlier one of these, and the call in its skeleton */
  /* What stands for the parts of its skeleton; 0 where nothing does. */
  pm_ref *nodes;   /* by statement */
  pm_ref *guards;  /* by block */
  uint32_t *loops; /* by cycle: 1 + the position of a loop */
} pm_joined_call;

typedef struct pm_joined_loop {
  uint32_t call, cycle;
} pm_joined_loop;

typedef struct pm_joined {
  const pm_function *function; /* has only the nest */
  const pm_nest *nest;         /* NULL if the loop calls no function of the program */
  uint32_t loop;               /* the one that was asked about */
  /* Both are empty if every call stays; the nest is then a clone that says why. */
  PM_ARRAY(pm_joined_call) calls;
  PM_ARRAY(pm_joined_loop) origins; /* by loop */
} pm_joined;

/* Returns nest number NEST of FUNCTION, with the calls within LOOP joined.  OpenMP's parallel
   regions count as calls.  The result lives in ARENA. */
pm_joined pm_join_calls(pm_arena *arena, pm_linkage *linkage, const pm_linked *function,
                        uint32_t nest, uint32_t loop, pm_demangler *demangle);

/* ---- sizes.c ---- */

/* Returns the entry to the outermost loop of JOINED in which TRACE does the most; or NULL. */
const pm_action *pm_longest_entry(pm_arena *arena, const pm_trace *trace, const pm_joined *joined);

/* Returns what ENTRY, a PM_ACTION_LOOP of TRACE for that loop, tells about the nest: trips, the
   weights of guards, and the values and objects of nodes. */
pm_derived pm_derive_joined(pm_arena *arena, const pm_trace *trace, const pm_action *entry,
                            const pm_joined *joined);

/* Adds JOINED to the targets of QUESTION, whose inputs then have the sizes of ENTRY as well.  ENTRY
   may be NULL. */
void pm_ask_about_joined(pm_arena *arena, pm_offload_question *question, const pm_joined *joined,
                         const pm_trace *trace, const pm_action *entry);

/* Returns MACHINE with the times of what the functions of JOINED still call; see pm_with_callees.
 */
const pm_machine *pm_with_joined_callees(const pm_program *program, const pm_joined *joined,
                                         const pm_machine *machine);

#endif
