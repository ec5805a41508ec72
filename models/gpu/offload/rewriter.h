/* Internal to offload/: a nest while it is rewritten. */
#ifndef PM_GPU_OFFLOAD_REWRITER_H
#define PM_GPU_OFFLOAD_REWRITER_H

#include "ir/copy.h"
#include "gpu/offload/rewrite.h"
#include "gpu/stencil/shapes.h"

/* A directive that is reached within the nest. */
typedef struct pm_directive_call {
  uint32_t line, loop;
  double share;
} pm_directive_call;

typedef struct pm_rewriter {
  pm_arena *arena;
  pm_builder builder;
  pm_function *function;
  const pm_outlined_list *outlined;
  pm_rewritten out;
  PM_ARRAY(pm_directive_call) calls;
  pm_map symbols; /* hash of a name and kind -> the symbol that regions share */
  pm_map passed;  /* hash of a place in an argument block -> what was stored there */
  bool from_one;  /* arrays are taken to start at 1 */
} pm_rewriter;

/* One of the nests that go into it.  Arrays are by its own nodes and loops. */
typedef struct pm_source {
  const pm_nest *nest;
  const struct pm_source *launcher; /* NULL for the outermost nest */
  pm_ref call;                      /* the node of the launcher */
  pm_copy copy;
  pm_ref *same_as; /* a node that is copied in its place */
  uint8_t *truths; /* pm_certainty */
  bool *stored;    /* by memvar */
  bool launches;
} pm_source;

/* Takes the condition REF of SOURCE to have that TRUTH, and makes it a constant (rewrite.c). */
void pm_decide(const pm_source *source, pm_ref ref, pm_certainty truth);
/* Adds a copy of the node REF of SOURCE (rewrite.c). */
pm_ref pm_rewrite_node(pm_rewriter *r, const pm_source *source, pm_ref ref);

/* Returns what the launcher of SOURCE passes for its SYMBOL, or 0 (arguments.c). */
pm_ref pm_passed_value(pm_rewriter *r, const pm_source *source, const pm_node *symbol);
/* Handles the load or store REF if it goes to an argument block (arguments.c). */
bool pm_pass_argument(pm_rewriter *r, const pm_source *source, pm_ref ref);

/* Whether NEST may have something for the next function to do (fortran.c). */
bool pm_fortran_extras_p(const pm_nest *nest);
/* Sets the truths of SOURCE that follow if nothing is reallocated, and no element is a NaN. */
void pm_rule_out_fortran_extras(pm_rewriter *r, const pm_source *source);
/* Whether the loop INDEX looks for the first element that is no NaN. */
bool pm_seeks_number_p(const pm_nest *nest, uint32_t index);
/* Whether SYMBOL is a lower bound from an array descriptor. */
bool pm_lower_bound_p(const pm_node *symbol);

/* The counters of a collapsed loop, the fastest first, while its body is copied (collapse.c). */
typedef struct pm_counters {
  pm_ref phis[PM_MAX_DEPTH], lengths[PM_MAX_DEPTH];
  uint32_t count;
} pm_counters;

/* Adds counters to the loop INDEX, just opened, if it gets them by division. */
pm_counters pm_start_counters(pm_rewriter *r, const pm_source *source, uint32_t index);
/* Steps COUNTERS at the end of their loop. */
void pm_step_counters(pm_rewriter *r, const pm_counters *counters);
/* Whether the loop INDEX goes through the rows of a collapsed loop; it then runs whole rows. */
bool pm_straighten_rows(const pm_source *source, uint32_t index);
/* Copies the loop INDEX, if it only carries over from one row to the next, as two choices. */
bool pm_copy_carry(pm_rewriter *r, const pm_source *source, uint32_t index);
/* Gives the loop INDEX, if it goes through the rows of three loops, an exit that can be counted. */
void pm_end_rows(pm_rewriter *r, const pm_source *source, uint32_t index);
/* Whether LOOP goes through the tiles of an OpenACC loop. */
bool pm_tiles_p(const pm_loop *loop);
/* Sets the truths of the tests by which GCC skips a directive's loop if it has no iterations. */
void pm_rule_out_empty_loops(const pm_source *source);
/* Returns the node that REF only converts. */
pm_ref pm_unconverted(const pm_nest *nest, pm_ref ref);

#endif
