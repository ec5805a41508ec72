/* GCC guesses for any program: that two numbers are as often equal as not, and that a call is the
   exception.  In numerical code,

   - a test of counters, such as `i == 0 || j < n - 1`, can be counted at the sizes;
   - two real numbers are seldom equal;
   - a test that keeps x from 0 before log(x), sqrt(x) or a division by x seldom fails.

   A profile overrides all three. */
#include "workload/branches/priors.h"

#include "analysis/values.h"
#include "base/number.h"

#include <math.h>

enum {
  MAX_SEARCHED = 24, /* nodes of a test */
  MAX_FOLLOWED = 64, /* nodes after a guard, in search of what it protects */
  SAMPLES = 128,     /* of the iteration space */
};
static const double seldom = 0.02;

static bool compares_p(const pm_node *node) {
  return node->op >= PM_OP_LT && node->op <= PM_OP_NE;
}

static void set_odds(pm_arena *arena, const pm_nest *nest, double **odds, pm_ref test,
                     double value) {
  *odds = *odds ? *odds : pm_unknown_odds(arena, nest);
  (*odds)[test] = value;
}

/* Whether the code under GUARD cannot do without VALUE being positive, or not 0. */
static bool protects_p(const pm_nest *nest, pm_ref guard, pm_ref value) {
  for (pm_ref ref = guard; ref < nest->nodes.count && ref < guard + MAX_FOLLOWED; ref++) {
    const pm_node *node = &nest->nodes.at[ref];
    bool needs = node->op == PM_OP_CALL ? node->a == value && (pm_starts_with(node->name, "log") ||
                                                               pm_starts_with(node->name, "sqrt") ||
                                                               pm_starts_with(node->name, "pow"))
                                        : node->op == PM_OP_DIV && node->b == value;
    if (needs && node->guard == guard)
      return true;
  }
  return false;
}

static bool zero_p(const pm_node *node) {
  return node->op == PM_OP_CONST && !node->value;
}

static bool profiled_p(const pm_nest *nest) {
  return nest->loops.at[0].flags & PM_LOOP_PROFILED;
}

pm_priors pm_priors_of(pm_arena *arena, const pm_nest *nest) {
  pm_priors priors = {0};
  const pm_node *nodes = nest->nodes.at;
  for (pm_ref ref = 1; ref < nest->nodes.count && !profiled_p(nest); ref++) {
    if (!pm_guessed_guard_p(&nodes[ref]))
      continue;
    pm_branch branch = pm_branch_of(nest, ref);
    /* Fortran's .and. tests both sides at once. */
    bool both = nodes[branch.test].op == PM_OP_AND && !branch.negated;
    for (int side = 0; side <= both; side++) {
      pm_ref test = !both ? branch.test : side ? nodes[branch.test].b : nodes[branch.test].a;
      const pm_node *node = &nodes[test];
      if (!compares_p(node) || PM_TYPE_KIND(nodes[node->a].type) != PM_FLOAT)
        continue;
      if (node->op == PM_OP_EQ || node->op == PM_OP_NE)
        set_odds(arena, nest, &priors.likely, test, node->op == PM_OP_EQ ? seldom : 1 - seldom);
      else if ((zero_p(&nodes[node->a]) && protects_p(nest, ref, node->b)) ||
               (zero_p(&nodes[node->b]) && protects_p(nest, ref, node->a)))
        set_odds(arena, nest, &priors.likely, test, branch.negated ? seldom : 1 - seldom);
    }
  }
  return priors;
}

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

/* Adds the comparisons of counters within the test REF to FOUND. */
static void find_tests(const pm_nest *nest, pm_ref ref, int *budget, pm_ref *found,
                       uint32_t *count) {
  const pm_node *node = &nest->nodes.at[ref];
  bool moves = false;
  if (!ref || --*budget < 0)
    return;
  if (node->op == PM_OP_AND || node->op == PM_OP_OR || node->op == PM_OP_NOT) {
    find_tests(nest, node->a, budget, found, count);
    find_tests(nest, node->b, budget, found, count);
  } else if (compares_p(node) && counted_p(nest, ref, &(int){MAX_SEARCHED}, &moves) && moves) {
    found[(*count)++] = ref;
  }
}

static uint32_t tests_of(const pm_nest *nest, pm_ref guard, pm_ref found[MAX_SEARCHED]) {
  uint32_t count = 0;
  if (pm_guessed_guard_p(&nest->nodes.at[guard]) && !profiled_p(nest))
    find_tests(nest, nest->nodes.at[guard].a, &(int){MAX_SEARCHED}, found, &count);
  return count;
}

bool pm_counts_p(const pm_nest *nest, pm_ref ref) {
  pm_ref found[MAX_SEARCHED];
  return tests_of(nest, ref, found) > 0;
}

void pm_read_counted_tests(pm_analysis *analysis) {
  for (pm_ref guard = analysis->nest->loops.at[0].first; guard < analysis->nest->nodes.count;
       guard++) {
    pm_ref found[MAX_SEARCHED];
    for (uint32_t i = 0, count = tests_of(analysis->nest, guard, found); i < count; i++)
      pm_value_in(analysis->values, found[i], pm_loop_of(analysis, guard));
  }
}

/* Whether the values of the symbols in TEST matter and are mere placeholders.  A counter meets any
   one number at most once. */
static bool open_p(pm_arena *arena, const pm_sizes *sizes, const pm_poly *test, pm_op op) {
  const pm_algebra *algebra = &sizes->binding.analysis->algebra;
  const pm_atom *top = &algebra->atoms.at[pm_poly_as_atom(test)];
  bool linear = top->op == op && (op == PM_OP_EQ || op == PM_OP_NE);
  for (int i = 0; linear && i < 2; i++)
    for (uint32_t t = 0; t < top->operands[i]->count; t++)
      linear &= algebra->atoms.at[top->operands[i]->terms[t].atoms[0]].kind != PM_ATOM_FUNCTION;
  pm_indices symbols = {0};
  pm_poly_symbols(algebra, test, arena, &symbols);
  PM_EACH(symbol, symbols)
    if (*symbol >= sizes->atoms || (!linear && sizes->symbols[*symbol].origin > PM_FROM_PROFILE &&
                                    !sizes->symbols[*symbol].roles))
      return true;
  return false;
}

/* Returns the share of the iterations of LOOP in which TEST holds. */
static double share_of(const pm_sizes *sizes, uint32_t loop, const pm_poly *test) {
  pm_shape shape;
  pm_shape_trips(&sizes->binding, loop, &shape);
  pm_point point = shape.centre;
  uint64_t seed = 1;
  double held = 0;
  for (int sample = 0; sample < SAMPLES; sample++) {
    /* Each level takes each of SAMPLES strata once, in an order of its own. */
    for (uint32_t level = 0; level < shape.levels; level++) {
      double stratum = (sample * (2 * level * (level + 17) + 1)) % SAMPLES;
      seed = pm_hash_mix(seed, level);
      double within = (double)(seed >> 11) * 0x1p-53;
      point.counters[level] = floor((stratum + within) / SAMPLES * shape.trips[level]);
    }
    held += pm_poly_evaluate(&sizes->binding.analysis->algebra, test, &point) != 0;
  }
  return held / SAMPLES;
}

void pm_count_priors(pm_arena *arena, pm_analysis *analysis, const pm_sizes *sizes,
                     pm_priors *priors) {
  const pm_nest *nest = analysis->nest;
  for (pm_ref guard = 1; guard < nest->nodes.count; guard++) {
    pm_ref found[MAX_SEARCHED];
    int loop = pm_loop_of(analysis, guard);
    for (uint32_t i = 0, count = loop < 0 ? 0 : tests_of(nest, guard, found); i < count; i++) {
      const pm_poly *test = pm_value_in(analysis->values, found[i], loop);
      if (!test->irregular && !test->approximate && test->varies &&
          !open_p(arena, sizes, test, nest->nodes.at[found[i]].op))
        set_odds(arena, nest, &priors->counted, found[i], share_of(sizes, (uint32_t)loop, test));
    }
  }
}
