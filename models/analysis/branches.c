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

/* Adds the comparisons of counters within the test REF to the *COUNT that were FOUND. */
static void find_tests(const pm_nest *nest, pm_ref ref, int *budget, pm_ref *found,
                       uint32_t *count) {
  const pm_node *node = &nest->nodes.at[ref];
  bool moves = false;
  if (!ref || --*budget < 0)
    return;
  if (node->op == PM_OP_AND || node->op == PM_OP_OR || node->op == PM_OP_NOT) {
    find_tests(nest, node->a, budget, found, count);
    find_tests(nest, node->b, budget, found, count);
  } else if (node->op >= PM_OP_LT && node->op <= PM_OP_NE &&
             counted_p(nest, ref, &(int){MAX_SEARCHED}, &moves) && moves) {
    found[(*count)++] = ref;
  }
}

static uint32_t tests_of(const pm_nest *nest, pm_ref ref, pm_ref found[MAX_SEARCHED]) {
  uint32_t count = 0;
  if (nest->nodes.at[ref].op == PM_OP_GUARD && pm_guessed_guard_p(&nest->nodes.at[ref]) &&
      !(nest->loops.at[0].flags & PM_LOOP_PROFILED))
    find_tests(nest, nest->nodes.at[ref].a, &(int){MAX_SEARCHED}, found, &count);
  return count;
}

bool pm_counts_p(const pm_nest *nest, pm_ref ref) {
  pm_ref found[MAX_SEARCHED];
  return tests_of(nest, ref, found) > 0;
}

void pm_find_counter_tests(pm_values *values) {
  const pm_nest *nest = values->analysis->nest;
  pm_ref found[MAX_SEARCHED];
  for (pm_ref ref = nest->loops.at[0].first; ref < nest->nodes.count; ref++)
    for (uint32_t i = 0, count = tests_of(nest, ref, found); i < count; i++) {
      int loop = values->nodes.at[ref].loop;
      pm_counter_test *test =
          pm_array_push(values->algebra->arena, &values->making->analysis.tests, sizeof *test);
      *test = (pm_counter_test){found[i], (uint32_t)loop, pm_value_in(values, found[i], loop)};
    }
}
