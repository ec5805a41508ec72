/* Internal to dependence/: what the dependence tests know of a nest. */
#ifndef PM_DEPENDENCE_REFERENCES_H
#define PM_DEPENDENCE_REFERENCES_H

#include "analysis/values.h"
#include "dependence/dependence.h"

/* How far the polynomial of a node can be trusted. */
enum pm_doubt {
  PM_DOUBT_INEXACT = 1,     /* it holds for most iterations only, or may wrap around */
  PM_DOUBT_STALE = 2,       /* it has a value from an array that the nest changes */
  PM_DOUBT_SWAPPED = 4,     /* it has a pointer that is exchanged with another */
  PM_DOUBT_SWAPPED_INT = 8, /* or such an integer */
};

enum { PM_MAX_LIMITS = 4, PM_MAX_SUBSCRIPTS = 8 };

/* A subscript into a declared number of elements of a constant size. */
typedef struct pm_declared {
  const pm_poly *index;
  double elements, element_bytes;
} pm_declared;

/* A pm_reference points to one of these. */
typedef struct pm_site {
  pm_reference reference;
  pm_ref guard; /* a write happens if this holds; a read happens only if it does */
  uint32_t cell, doubts;
  pm_kind kind;
  PM_ARRAY(pm_declared) declared;
} pm_site;

typedef struct pm_loop_limits {
  /* For each of its levels, the last one first: values that the counter never exceeds. */
  const pm_poly *last[PM_MAX_WHEELS + 1][PM_MAX_LIMITS];
  bool counted; /* it runs exactly `trips` whole iterations, known on entry */
} pm_loop_limits;

struct pm_dependences {
  pm_arena *arena;
  pm_analysis *analysis;
  pm_algebra *algebra;
  const pm_nest *nest;
  uint8_t *doubts; /* by node */
  bool *live;      /* by node: it has an effect, or leads to one or to a PHI */
  uint32_t *uses;  /* by node: operands of live nodes that name it */
  PM_ARRAY(pm_site) sites;
  uint32_t *site_of; /* by node: 1 + its position in sites, or 0 */
  pm_loop_limits *limits;
  pm_map symbol_flags;   /* atom of a pointer -> 1 + its pm_node_flag bits, shifted left by one */
  pm_map sizes;          /* the symbols that trip counts depend on */
  pm_map swapping;       /* atoms of the pointers that take part in a swap, and hashes of names */
  const pm_poly **named; /* by loop and wheel: the counter in terms of the source's variable */
  pm_parallelism **answers[2]; /* by loop: without memory, and with it */
  uint32_t fuel;               /* pairs that may still be tested */
};

/* Whether the loop INNER is OUTER or lies inside it. */
static inline bool pm_within_p(const pm_analysis *analysis, uint32_t inner, uint32_t outer) {
  return inner >= outer && inner < analysis->loops[outer].end;
}

/* Returns the number of levels around LOOP. */
static inline uint32_t pm_levels_outside(const pm_analysis *analysis, uint32_t loop) {
  return analysis->loops[loop].level - analysis->loops[loop].wheels;
}

/* Returns the innermost loop that is, or is around, both A and B. */
uint32_t pm_common_loop(const pm_analysis *analysis, uint32_t a, uint32_t b);

/* Sets `doubts`, `swapping`, `live` and `uses` (doubts.c). */
void pm_find_doubts(pm_dependences *nest);
/* Sets `limits` and `sizes` (ranges.c). */
void pm_find_limits(pm_dependences *nest);

/* Returns the operation by which the node STORE updates what LOAD read, or PM_OP_NONE (scalars.c).
 */
pm_op pm_update_op(pm_dependences *nest, pm_ref store, pm_ref load);
/* Whether the cell CELL steps regularly with LOOP (scalars.c). */
bool pm_induction_cell_p(pm_dependences *nest, uint32_t loop, pm_ref load);
/* Whether the call NODE only computes a value (scalars.c). */
bool pm_harmless_call_p(const pm_node *node);

/* Whether each iteration of LOOP could have a copy of its own of what SITE touches (privates.c). */
bool pm_private_p(pm_dependences *nest, uint32_t loop, const pm_site *site);

/* Sets `named` (spelling.c). */
void pm_name_counters(pm_dependences *nest);

#endif
