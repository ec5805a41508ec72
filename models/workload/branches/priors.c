/* GCC guesses for any program: that two numbers are as often equal as not, and that a call is the
   exception.  In numerical code,

   - a test of counters, such as `i == 0 || j < n - 1`, can be counted at the sizes;
   - two real numbers are seldom equal;
   - a test that keeps x from 0 before log(x), sqrt(x) or a division by x seldom fails.

   "Seldom" is 2%.  A test is counted at 128 points that are spread over the iteration space, so
   `i < n / 4` holds at 32 of them, and a share below 1% may come out as 0.  A profile overrides all
   three. */
#include "workload/branches/branches.h"

#include "analysis/weights.h"
#include "ir/calls.h"

#include <math.h>

enum {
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
    bool needs = node->op == PM_OP_CALL
                     ? node->a == value && pm_call_traits(node) & PM_CALL_POSITIVE
                     : node->op == PM_OP_DIV && node->b == value;
    if (needs && node->guard == guard)
      return true;
  }
  return false;
}

static bool zero_p(const pm_node *node) {
  return node->op == PM_OP_CONST && !node->value;
}

pm_priors pm_priors_of(pm_arena *arena, const pm_nest *nest) {
  pm_priors priors = {0};
  const pm_node *nodes = nest->nodes.at;
  for (pm_ref ref = 1; ref < nest->nodes.count && !(nest->loops.at[0].flags & PM_LOOP_PROFILED);
       ref++) {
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
    if (!linear && !pm_known_origin_p(sizes->symbols[*symbol].origin) &&
        !sizes->symbols[*symbol].roles)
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

void pm_count_priors(pm_arena *arena, const pm_sizes *sizes, pm_priors *priors) {
  const pm_nest *nest = sizes->binding.nest;
  PM_EACH(test, sizes->binding.analysis->tests)
    if (!test->value->irregular && !test->value->approximate && test->value->varies &&
        !open_p(arena, sizes, test->value, nest->nodes.at[test->node].op))
      set_odds(arena, nest, &priors->counted, test->node, share_of(sizes, test->loop, test->value));
}
