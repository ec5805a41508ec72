/* Finds the comparisons of counters in the tests of branches, as both in `i == 0 || j < n - 1`.
   Once the sizes are known, they tell how often the branch is taken better than GCC's guess. */
#include "analysis/making.h"
#include "analysis/weights.h"

enum { MAX_SEARCHED = 24 }; /* nodes of a test */

/* Whether REF is worked out from integers that the loops carry or are given; *MOVES is set if from
   one that they carry. */
static bool counted_p(const pm_nest *nest, pm_ref ref, int *budget, bool *moves) {
  const pm_node *node = &nest->nodes.at[ref];
  if (!ref)
    return true;
  if (!pm_integral_p(node) || PM_TYPE_KIND(node->type) == PM_POINTER || --*budget < 0)
    return false;
  *moves |= node->op == PM_OP_PHI;
  if (ref < nest->loops.at[0].first || node->op == PM_OP_PHI || node->op == PM_OP_LOAD)
    return node->op != PM_OP_LOAD || node->memvar;
  return node->op >= PM_OP_ADD && node->op <= PM_OP_CONVERT &&
         counted_p(nest, node->a, budget, moves) && counted_p(nest, node->b, budget, moves);
}

/* Lists the comparisons of counters within the test REF, of a branch in LOOP. */
static void find_tests(pm_values *values, pm_ref ref, uint32_t loop, int *budget) {
  const pm_node *node = &values->nodes.at[ref].node;
  bool moves = false;
  if (!ref || --*budget < 0)
    return;
  if (node->op == PM_OP_AND || node->op == PM_OP_OR || node->op == PM_OP_NOT) {
    find_tests(values, node->a, loop, budget);
    find_tests(values, node->b, loop, budget);
  } else if (node->op >= PM_OP_LT && node->op <= PM_OP_NE &&
             counted_p(values->analysis->nest, ref, &(int){MAX_SEARCHED}, &moves) && moves) {
    pm_counter_test *test =
        pm_array_push(values->algebra->arena, &values->making->analysis->tests, sizeof *test);
    *test = (pm_counter_test){ref, loop, pm_value_in(values, ref, (int)loop)};
  }
}

void pm_find_counter_tests(pm_values *values) {
  const pm_nest *nest = values->analysis->nest;
  if (nest->loops.at[0].flags & PM_LOOP_PROFILED)
    return;
  for (pm_ref ref = nest->loops.at[0].first; ref < nest->nodes.count; ref++)
    if (nest->nodes.at[ref].op == PM_OP_GUARD && pm_guessed_guard_p(&nest->nodes.at[ref]))
      find_tests(values, nest->nodes.at[ref].a, (uint32_t)values->nodes.at[ref].loop,
                 &(int){MAX_SEARCHED});
}
