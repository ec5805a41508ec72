/* Internal to stencil/: the state of one attempt at recognition, and its stages. */
#ifndef PM_GPU_STENCIL_SEARCH_H
#define PM_GPU_STENCIL_SEARCH_H

#include "analysis/roots.h"
#include "analysis/subscripts.h"
#include "gpu/stencil/stencil.h"

typedef struct pm_search {
  const pm_analysis *analysis;
  pm_values *values;
  pm_algebra *algebra;
  pm_arena *arena;
  pm_stencil *stencil;
  int time_loop;          /* -1 for a single sweep */
  pm_levels time;         /* its level, if there is one */
  const bool *variable;   /* by node: a load or store of a plain variable */
  pm_indices other_loads; /* that are not of cells */
  pm_numbers symbols;     /* a large value for each atom */
  uint32_t points;
  const char *why;
} pm_search;

/* Sets the reason, and yields false. */
#define PM_DISQUALIFY(search, ...) ((search)->why = pm_format((search)->arena, __VA_ARGS__), false)

static inline const pm_node *pm_search_node(const pm_search *search, pm_ref ref) {
  return &search->analysis->nodes.at[ref].node;
}

static inline uint32_t pm_search_line(const pm_search *search, uint32_t loop) {
  return search->analysis->nest->loops.at[loop].place.line;
}

/* Whether REF is an OP, which is a load or store, of anything but a plain variable. */
static inline bool pm_search_data_p(const pm_search *search, pm_ref ref, pm_op op) {
  return pm_search_node(search, ref)->op == op && !search->variable[ref];
}

/* Divides the loop into sweeps, and finds the levels of each (sweeps.c). */
bool pm_find_sweeps(pm_search *search);

/* Finds the arrays, and the offsets of all references (grid.c). */
bool pm_lay_out_grid(pm_search *search);

/* Returns POLY away from the edges of a grid: each minimum, maximum or choice that changes along
   LEVELS is replaced by the operand that does (edges.c). */
const pm_poly *pm_poly_interior(pm_algebra *algebra, const pm_poly *poly, pm_levels levels);

/* Returns POLY with each choice that changes along LEVELS written as its value away from the edges,
   plus a difference times a comparison that holds at the edge. */
const pm_poly *pm_poly_open_choices(pm_algebra *algebra, const pm_poly *poly, pm_levels levels);

/* Returns the value of POLY at COUNTERS, which may be NULL, when all sizes are large (offsets.c).
 */
double pm_sample(pm_search *search, const pm_poly *poly, const double *counters);
/* Lists the values that the shift of REFERENCE takes.  Returns false unless they are few, small
   and constant. */
bool pm_list_offsets(pm_search *search, const pm_sweep *sweep, pm_stencil_reference *reference);

/* Finds how the sweeps of a step depend on each other, and on the last step (steps.c). */
bool pm_link_steps(pm_search *search);

#endif
