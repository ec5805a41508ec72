/* Internal to isolate.c, results.c and turning.c: one loop on its way to a nest of its own. */
#ifndef PM_CODEGEN_ROUTINE_ISOLATOR_H
#define PM_CODEGEN_ROUTINE_ISOLATOR_H

#include "codegen/routine/routine.h"
#include "ir/copy.h"

typedef struct pm_memvar_variable {
  pm_type type;
  const char *name;
  pm_ref load; /* one of its loads, if it becomes a value */
  pm_ref value;
  bool unread;  /* it is a nameless temporary that nothing reads */
  bool scratch; /* nothing reads it after the loop */
} pm_memvar_variable;

typedef struct pm_isolator {
  pm_routine *routine;
  const pm_nest *from;
  /* These three are of FROM; NULL where only what is dead is dropped. */
  const pm_analysis *analysis;
  pm_values *values;
  const pm_dependences *dependences;
  uint32_t loop;
  pm_builder builder;
  pm_copy copy;
  pm_memvar_variable *variables; /* by memvar */
  pm_indices stored;             /* the memvars among them that the loop changes */
  const bool *live;              /* the nodes to keep; NULL for all */
  pm_ref counts;                 /* whether the loop runs, if its count is a parameter */
} pm_isolator;

static inline bool pm_cannot_fault_p(const pm_node *node) {
  return node->op == PM_OP_INDEX || (node->op >= PM_OP_SELECT && node->op < PM_OP_CALL &&
                                     node->op != PM_OP_DIV && node->op != PM_OP_MOD);
}

/* Adds a result to the copy.  FURTHER says that it is the last one's variable, at another exit. */
void pm_add_result(pm_isolator *c, const char *name, pm_ref exit, pm_ref value, bool further);
/* Lists what is used after the loop, but no nameless value that is fixed before it. */
void pm_list_results(pm_isolator *c);
/* Whether REF is a PHI that was a variable in memory, and that its loop only exchanges. */
bool pm_exchanged_memvar_p(pm_study *study, pm_ref ref);
/* An object is exchanged as a whole, so where its array ends up tells where its other members do.
   Returns the nest of STUDY without those among its results. */
pm_study pm_without_companions(pm_study study);

/* Returns a copy of the nest of STUDY in which the loops of directives test first, and in which
   every value that is used after a loop that tested last is a variable of it.  NULL if the copy is
   inconsistent (turning.c). */
const pm_nest *pm_turn_loops(pm_study *study);

#endif
