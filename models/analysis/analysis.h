/* What follows from the facts of a nest without a machine or sizes: trip counts and addresses as
   polynomials, and what each loop carries from one iteration to the next.

   There are two kinds of analysis.  An estimate is made for timing, and is content to be right for
   ordinary inputs: it reads max(n, 0) as n.  An exact one is made for proofs.  Where a value is
   made, it either is right for every input, or notes the premise on which it is, or is an atom of
   which nothing is known.  Loops, levels and nodes have the same numbers in both.

   An analysis is computed once and is then read only.  Further polynomials are built in an algebra
   that extends its own, and further values are asked for through values.h.  It holds no branch
   weights (weights.h), so one serves all sizes, hints and machines. */
#ifndef PM_ANALYSIS_ANALYSIS_H
#define PM_ANALYSIS_ANALYSIS_H

#include "analysis/poly.h"

/* One distinct reference and direction in a loop's own body. */
typedef struct pm_access {
  const pm_poly *address;
  const pm_poly *stride; /* bytes per iteration of its loop's last level; NULL if no formula */
  const char *array;     /* NULL if the source gives it no name */
  pm_ref node;
  PM_ARRAY(const pm_ref) twins; /* the further nodes that make it */
  uint32_t bytes;
  bool write, nontemporal;
  pm_levels indirect;  /* the levels along which it follows a table of pointers */
  double object_bytes; /* declared size of the array, or 0 */
} pm_access;

/* A subscript that must stay below a declared number of elements. */
typedef struct pm_bound {
  const pm_poly *index;
  double elements;
} pm_bound;

/* A loop goes on until a value that starts as `large` has been divided by `factor` to less than
   `small`, or until the second has been multiplied to the first. */
typedef struct pm_scaling {
  const pm_poly *large, *small; /* NULL if it is no such loop */
  double factor;
} pm_scaling;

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
  const pm_poly *completed;                  /* those trips that reach the end of the body */
  pm_scaling scaling;                        /* of an estimate that is not counted */
  bool early_exit;  /* it may also stop for a reason other than its count */
  bool tests_first; /* its last pass ends at the test, before any work */
  PM_ARRAY(const pm_access) accesses;
  PM_ARRAY(const pm_bound) bounds; /* of an estimate */
} pm_loop_info;

/* How a PHI of a collapsed loop turns. */
typedef struct pm_wheel {
  pm_ref phi;
  pm_ref stepped; /* its value after a step */
  pm_ref reset;   /* its value after a full turn; 0 for the slowest */
  uint32_t level;
} pm_wheel;

/* An exact value is right only if VALUE lies within RANGE whenever its node runs. */
typedef struct pm_premise {
  const pm_poly *value; /* NULL for none */
  pm_interval range;
} pm_premise;

/* A node may have a premise for each of two operands, and one for the count of a loop. */
enum { PM_COUNT_PREMISE = 2, PM_PREMISES };

/* A node, with what has been found out about it. */
typedef struct pm_work_node {
  pm_node node;
  int loop;             /* the innermost one around it, or -1 */
  pm_ref same_as;       /* for a load of a memvar, the node that holds the same value */
  const pm_poly *value; /* NULL if nothing has needed it */
  bool counts;          /* in an exact analysis, a comparison from which its loop is counted */
} pm_work_node;

typedef PM_ARRAY(const pm_work_node) pm_work_nodes;

/* A comparison of counters, such as `j < n - 1`, in a branch of LOOP whose weight GCC guessed. */
typedef struct pm_counter_test {
  pm_ref node;
  uint32_t loop;
  const pm_poly *value;
} pm_counter_test;

typedef struct pm_analysis {
  const pm_nest *nest;
  pm_algebra algebra;
  const pm_loop_info *loops;
  pm_work_nodes nodes; /* the nest's, and then those that memvars.c adds */
  PM_ARRAY(const pm_wheel) wheels;
  PM_ARRAY(const pm_counter_test) tests; /* of an estimate */
  uint32_t fuel;                         /* that is left for further values */
  bool exact;
  const bool *distrusted;     /* by node, if it is exact */
  const pm_premise *premises; /* likewise; PM_PREMISES for each */
} pm_analysis;

/* Returns the estimate for NEST, which must have nodes.  The result lives in ARENA.  For stored
   facts, ask their study (dependence/study.h) instead. */
const pm_analysis *pm_analyse(pm_arena *arena, const pm_nest *nest);
/* Returns the exact analysis, in which every integer node has its value, and the nodes that are
   DISTRUSTED have no premises.  dependence/ decides which those are; others ask it. */
const pm_analysis *pm_analyse_exactly(pm_arena *arena, const pm_nest *nest, const bool *distrusted);

/* Goes through the nodes of RANGE, which has a `first` and an `end`, as a loop has. */
#define PM_EACH_NODE(ref, range)                                                                   \
  for (pm_ref ref = (range).first, ref##_end = (range).end; (ref) < ref##_end; (ref)++)

/* Whether the loop INNER is OUTER or lies inside it. */
static inline bool pm_inside_p(const pm_analysis *analysis, uint32_t inner, uint32_t outer) {
  return inner >= outer && inner < analysis->loops[outer].end;
}

/* Likewise, where -1 stands for what is around all loops. */
static inline bool pm_within_p(const pm_analysis *analysis, int inner, int outer) {
  return outer < 0 || pm_inside_p(analysis, (uint32_t)inner, (uint32_t)outer);
}

/* Returns the number of levels around LOOP. */
static inline uint32_t pm_levels_outside(const pm_analysis *analysis, uint32_t loop) {
  return analysis->loops[loop].level - analysis->loops[loop].wheels;
}

/* Returns the loop that has LEVEL, which is one of LOOP or of a loop around it. */
static inline uint32_t pm_loop_at_level(const pm_analysis *analysis, uint32_t loop,
                                        uint32_t level) {
  while (pm_levels_outside(analysis, loop) > level)
    loop = (uint32_t)analysis->loops[loop].parent;
  return loop;
}

/* Returns the innermost loop that is, or is around, both A and B. */
uint32_t pm_common_loop(const pm_analysis *analysis, uint32_t a, uint32_t b);

/* Returns how many loops of the source the directive of LOOP makes one of; 1 without a clause. */
uint32_t pm_collapsed_loops(const pm_loop *loop);

/* Returns the levels of LOOP itself. */
pm_levels pm_own_levels(const pm_loop_info *loop);

/* Returns the levels of LOOP and of those around it; none if LOOP is -1. */
pm_levels pm_enclosing_levels(const pm_analysis *analysis, int loop);

/* Returns the bytes that ACCESS moves per iteration of LEVEL, or NULL if it has no formula. */
const pm_poly *pm_stride_at(pm_algebra *algebra, const pm_access *access, uint32_t level);
/* Returns the iterations at LEVEL, one of the levels of LOOP; NULL if it is not counted. */
const pm_poly *pm_trips_at(pm_algebra *algebra, const pm_analysis *analysis, uint32_t loop,
                           uint32_t level);

/* MARKED is by node.  Marks all that its nodes are computed from, and with GUARDS run under. */
void pm_mark_inputs(pm_arena *arena, const pm_analysis *analysis, bool *marked, bool guards);

/* Returns the node whose value PHI has in the next iteration. */
pm_ref pm_next_of(const pm_analysis *analysis, pm_ref phi);
/* Whether PHI only exchanges values with other PHIs of its loop. */
bool pm_swapped_phi_p(const pm_analysis *analysis, pm_ref phi);

/* Returns the PM_PREMISES premises of REF, in an exact analysis. */
static inline const pm_premise *pm_premises_of(const pm_analysis *analysis, pm_ref ref) {
  return &analysis->premises[(size_t)ref * PM_PREMISES];
}

/* Returns the innermost loop around the node REF, or -1. */
static inline int pm_loop_of(const pm_analysis *analysis, pm_ref ref) {
  return analysis->nodes.at[ref].loop;
}

/* Returns the loop directly inside LOOP that has the node REF. */
static inline uint32_t pm_inner_loop_at(const pm_analysis *analysis, uint32_t loop, pm_ref ref) {
  return pm_loop_at_level(analysis, (uint32_t)pm_loop_of(analysis, ref),
                          analysis->loops[loop].level + 1);
}

#endif
