/* Finds the values that the counters of a nest never exceed.  A node after the tests of its loop
   runs while the counter is below the count.  One before them runs once more, and at least once.
   So with i < min(m, n) as the test, the body has I <= m - 1 and I <= n - 1. */
#include "dependence/constraints.h"

#include <string.h>

/* Returns ATOM as a minimum or maximum if it chooses one, as std::min does; else as it is. */
static pm_atom as_extremum(pm_algebra *algebra, pm_atom atom) {
  for (int negated = 0; atom.op == PM_OP_SELECT && negated < 2; negated++) {
    const pm_poly *test = atom.operands[0];
    test = negated ? pm_poly_offset(algebra, pm_poly_scale(algebra, test, -1), 1) : test;
    const pm_atom *order = &algebra->atoms.at[pm_poly_as_atom(test)];
    for (int larger = 0; (order->op == PM_OP_LT || order->op == PM_OP_LE) && larger < 2; larger++)
      if (pm_poly_equal_p(atom.operands[1 + negated], order->operands[larger]) &&
          pm_poly_equal_p(atom.operands[2 - negated], order->operands[!larger]))
        return (pm_atom){.op = larger ? PM_OP_MAX : PM_OP_MIN,
                         .operands = {order->operands[0], order->operands[1]}};
  }
  return atom;
}

/* Adds bounds from above on POLY to LIMITS: a minimum is below both its operands. */
static void add_limits(pm_algebra *algebra, const pm_poly *poly, const pm_poly **limits,
                       int depth) {
  for (const pm_term *term = poly->terms; term < poly->terms + poly->count && depth; term++) {
    pm_atom atom = as_extremum(algebra, algebra->atoms.at[term->atoms[0]]);
    if (term->atoms[1] || atom.op != (term->coefficient > 0 ? PM_OP_MIN : PM_OP_MAX))
      continue;
    for (int i = 0; i < 2; i++)
      add_limits(algebra, pm_replace_atom(algebra, poly, term, atom.operands[i]), limits,
                 depth - 1);
    return;
  }
  while (*limits)
    limits++;
  *limits = poly;
}

static void set_limits(pm_algebra *algebra, const pm_poly *last, const pm_poly **limits) {
  const pm_poly *found[PM_MAX_LIMITS + 1] = {0};
  add_limits(algebra, last, found, 2);
  memcpy((void *)limits, (const void *)found, PM_MAX_LIMITS * sizeof *limits);
}

static void limit_below(pm_algebra *algebra, const pm_poly *count, const pm_poly **limits) {
  if (!count)
    return;
  const pm_atom *quotient = &algebra->atoms.at[pm_poly_as_atom(count)];
  double step = pm_number_of(quotient->operands[1]);
  if (quotient->op == PM_OP_DIV && step > 0)
    count = pm_poly_scale(algebra, quotient->operands[0], 1 / step);
  set_limits(algebra, pm_poly_offset(algebra, count, -1), limits);
}

/* What lies before the last test of a loop. */
typedef struct head {
  pm_ref test;
  bool first_round; /* a test has a pointer that is exchanged */
  bool writes;
} head;

static head head_of(const pm_dependences *nest, uint32_t index) {
  head found = {0};
  head so_far = {0};
  PM_EACH_NODE(ref, nest->nest->loops.at[index]) {
    const pm_node *node = &nest->nest->nodes.at[ref];
    bool own = pm_loop_of(nest->analysis, ref) == (int)index;
    so_far.writes |= !own || (node->op == PM_OP_STORE && !node->memvar);
    if (own && node->op == PM_OP_EXIT && !(node->flags & PM_NODE_COLD)) {
      so_far.first_round |= nest->first_round[ref];
      so_far.test = ref;
      found = so_far;
    }
  }
  return found;
}

static void limit_loop(pm_dependences *nest, uint32_t index) {
  pm_algebra *algebra = nest->algebra;
  const pm_loop_info *info = &nest->analysis->loops[index];
  const pm_loop *loop = &nest->nest->loops.at[index];
  pm_loop_limits *limits = &nest->limits[index];
  head before = head_of(nest, index);
  const pm_poly *completed = info->completed;
  limits->test = before.test;
  for (uint32_t wheel = 0; info->wheels && wheel <= info->wheels; wheel++)
    limit_below(algebra, pm_trips_at(algebra, nest->analysis, index, info->level - wheel),
                limits->last[wheel]);
  if (!completed || loop->flags & PM_LOOP_IRREDUCIBLE || completed->varies & pm_own_levels(info))
    return;
  limits->counted = !info->early_exit && !(info->tests_first && before.writes);
  /* GCC tests before the loop of a directive whether it has any iteration. */
  bool entered = (loop->directive && !info->tests_first) || pm_natural_p(algebra, completed) ||
                 (!info->tests_first && pm_holds_on_entry_p(nest, completed, index));
  limits->overruns = !info->tests_first && !entered;
  if (!before.first_round && !info->wheels) {
    limit_below(algebra, completed, limits->last[0]);
    set_limits(algebra,
               entered ? completed
                       : pm_poly_function(algebra, PM_OP_MAX, completed,
                                          pm_poly_constant(algebra, 0), NULL),
               limits->head);
  }
  pm_indices symbols = {0};
  pm_poly_symbols(algebra, completed, nest->arena, &symbols);
  PM_EACH(symbol, symbols)
    pm_map_set(nest->arena, &nest->sizes, *symbol, 1);
}

void pm_find_limits(pm_dependences *nest) {
  nest->limits = PM_NEW(nest->arena, pm_loop_limits, nest->nest->loops.count);
  nest->sizes = (pm_map){0};
  for (uint32_t index = 0; index < nest->nest->loops.count; index++)
    limit_loop(nest, index);
}

const pm_poly *const *pm_limits_of(const pm_dependences *nest, pm_ref ref, uint32_t level) {
  uint32_t loop =
      pm_loop_at_level(nest->analysis, (uint32_t)pm_loop_of(nest->analysis, ref), level);
  const pm_loop_info *info = &nest->analysis->loops[loop];
  const pm_loop_limits *limits = &nest->limits[loop];
  return !info->wheels && ref <= limits->test ? limits->head : limits->last[info->level - level];
}

bool pm_overruns_p(const pm_dependences *nest, uint32_t loop) {
  return nest->limits[loop].overruns;
}
