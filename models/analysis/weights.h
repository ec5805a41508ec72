/* How often the parts of a nest run, going by the weights of its guards.  Those depend on the
   workload, so each function takes them from WEIGHTED: the analysed nest, or a copy of it that
   differs in its weights. */
#ifndef PM_ANALYSIS_WEIGHTS_H
#define PM_ANALYSIS_WEIGHTS_H

#include "analysis/analysis.h"

/* A branch taken in less than this share of the iterations is an error path. */
#define PM_COLD_WEIGHT 0.01

/* Whether the probability of the guard NODE is a guess of the compiler's that matters. */
bool pm_guessed_guard_p(const pm_node *node);

/* Whether the node REF is such a guard, and tests loop counters and sizes (branches.c). */
bool pm_counts_p(const pm_nest *nest, pm_ref ref);

/* Returns the share of its loop's iterations in which GUARD holds; 1 for no guard. */
static inline double pm_guard_weight(const pm_nest *weighted, pm_ref guard) {
  return guard ? weighted->nodes.at[guard].weight : 1;
}

/* Returns the share of the enclosing loop's iterations that enter LOOP. */
static inline double pm_loop_weight(const pm_nest *weighted, uint32_t loop) {
  return pm_guard_weight(weighted, weighted->loops.at[loop].guard);
}

/* Returns the share of its loop's iterations that make ACCESS. */
double pm_access_weight(const pm_nest *weighted, const pm_access *access);

/* What a loop has in its own body, error paths apart. */
typedef struct pm_own_body {
  bool calls, branches, guessed_branches;
} pm_own_body;

pm_own_body pm_body_of(const pm_analysis *analysis, const pm_nest *weighted, uint32_t loop);

#endif
