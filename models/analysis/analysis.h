/* What follows from the facts of a nest without a machine or sizes: trip counts and addresses as
   polynomials, and what each loop carries from one iteration to the next.

   There are two kinds of analysis.  An estimate is made for timing, and is content to be right for
   ordinary inputs: it reads max(n, 0) as n.  An exact one is made for proofs.  Where a value is
   made, it either is right for every input, or notes the premise on which it is, or is an atom of
   which nothing is known.  Loops, levels and nodes have the same numbers in both. */
#ifndef PM_ANALYSIS_ANALYSIS_H
#define PM_ANALYSIS_ANALYSIS_H

#include "analysis/poly.h"

/* One distinct reference and direction in a loop's own body. */
typedef struct pm_access {
  const pm_poly *address;
  const char *array; /* NULL if the source gives it no name */
  pm_ref node;
  uint32_t bytes;
  bool write, nontemporal;
  pm_levels indirect;  /* the levels along which it follows a table of pointers */
  double weight;       /* share of the iterations that make it */
  double object_bytes; /* declared size of the array, or 0 */
} pm_access;

/* A subscript that must stay below a declared number of elements. */
typedef struct pm_bound {
  const pm_poly *index;
  double elements;
} pm_bound;

enum { PM_MAX_WHEELS = 3 };

/* A loop has one level, and so one counter, unless it is an OpenMP collapsed loop.  That one turns
   like an odometer: it has a level for each loop of the source, all but the first called wheels. */
typedef struct pm_loop_info {
  int parent;
  uint32_t end;                              /* position after its inner loops */
  uint32_t level;                            /* its last level */
  uint32_t wheels;                           /* its first level is level - wheels */
  const pm_poly *wheel_trips[PM_MAX_WHEELS]; /* fastest first */
  const pm_poly *trips;                      /* NULL if not counted; a negative value means none */
  bool early_exit;  /* it may also stop for a reason other than its count */
  bool tests_first; /* its last pass ends at the test, before any work */
  bool calls;       /* its own body calls a function, error paths apart */
  bool guessed_branches;
  double weight; /* share of the enclosing loop's iterations that enter it */
  PM_ARRAY(pm_access) accesses;
  PM_ARRAY(pm_bound) bounds;
} pm_loop_info;

typedef struct pm_analysis {
  const pm_nest *nest;
  pm_algebra algebra;
  pm_loop_info *loops;
  struct pm_values *values;
  bool exact;
} pm_analysis;

/* A branch taken in less than this share of the iterations is an error path. */
#define PM_COLD_WEIGHT 0.01

/* Whether the probability of the guard NODE is a guess of the compiler's that matters. */
bool pm_guessed_guard_p(const pm_node *node);

/* Returns the estimate for NEST, which must have nodes.  The result lives in ARENA. */
pm_analysis *pm_analyse(pm_arena *arena, const pm_nest *nest);
/* Returns the exact analysis, in which every integer node has its value, and the nodes that are
   DISTRUSTED have no premises.  dependence/ decides which those are; others ask it. */
pm_analysis *pm_analyse_exactly(pm_arena *arena, const pm_nest *nest, const bool *distrusted);

/* Whether the loop INNER is OUTER or lies inside it. */
static inline bool pm_inside_p(const pm_analysis *analysis, uint32_t inner, uint32_t outer) {
  return inner >= outer && inner < analysis->loops[outer].end;
}

/* Returns the number of levels around LOOP. */
static inline uint32_t pm_levels_outside(const pm_analysis *analysis, uint32_t loop) {
  return analysis->loops[loop].level - analysis->loops[loop].wheels;
}

/* Returns the innermost loop that is, or is around, both A and B. */
uint32_t pm_common_loop(const pm_analysis *analysis, uint32_t a, uint32_t b);

/* Returns the levels of LOOP itself. */
pm_levels pm_own_levels(const pm_loop_info *loop);

/* Returns the bytes that ACCESS moves per iteration of LEVEL, or NULL if it has no formula. */
const pm_poly *pm_access_stride(pm_analysis *analysis, const pm_access *access, uint32_t level);

typedef enum pm_carried_kind {
  PM_CARRIED_INDUCTION,
  PM_CARRIED_REDUCTION,
  PM_CARRIED_SWAP,
  PM_CARRIED_RECURRENCE,
} pm_carried_kind;

/* Whether PHI follows from the counters, given what its loop starts with. */
bool pm_induction_p(pm_analysis *analysis, pm_ref phi);

/* Classifies the PHI node; for a reduction, *OP is its operation. */
pm_carried_kind pm_classify_carried(pm_analysis *analysis, pm_ref phi, pm_op *op);

/* Returns the innermost loop around the node REF, or -1. */
int pm_loop_of(const pm_analysis *analysis, pm_ref ref);

#endif
