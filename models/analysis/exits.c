/* Counts the trips of a loop.  An exit test compares two polynomials; if their distance shrinks by
   a fixed step in each iteration, the count is the first distance over the step, rounded up.  In
   for (i = 1; i < n; i += 2) the distance is n - 1 - 2 I0, so the count is n / 2: 5 for n = 10.
   With several counted exits the nearest one wins.  Any other exit is an early one, which may or
   may not be taken. */
#include "analysis/making.h"

#include <math.h>

enum { MAX_CONDITION_DEPTH = 8 };

/* Returns the iterations for which `DISTANCE > 0` holds, or `DISTANCE != 0` if UNTIL_EQUAL. */
static const pm_poly *count_until(pm_values *values, const pm_poly *distance, bool until_equal,
                                  uint32_t level) {
  pm_algebra *algebra = values->algebra;
  const pm_poly *start;
  const pm_poly *slope = pm_poly_slope(algebra, distance, level, &start);
  if (!slope || !slope->count || slope->approximate)
    return NULL;
  const pm_poly *step = pm_poly_scale(algebra, slope, -1);
  double constant = pm_number_of(step);
  if (pm_number_p(step)) {
    if (until_equal || constant == 1)
      return pm_poly_scale(algebra, start, 1 / constant);
    if (constant < 0)
      return NULL;
    bool divides = true;
    for (uint32_t t = 0; t < start->count; t++)
      divides &= !start->terms[t].atoms[0] || fmod(start->terms[t].coefficient, constant) == 0;
    if (divides) {
      double offset = pm_poly_constant_part(start);
      start = pm_poly_offset(algebra, start, ceil(offset / constant) * constant - offset);
      return pm_poly_scale(algebra, start, 1 / constant);
    }
  }
  if (!until_equal)
    start = pm_poly_offset(algebra, pm_poly_add(algebra, start, 1, step), -1);
  return pm_poly_function(algebra, PM_OP_DIV, start, step, NULL);
}

/* Returns COUNT, which count_until made of DISTANCE for the test REF, if it is exact on a premise.
   A step must lead towards the limit.  A test for equality must be met on the direct way if the
   counter is unsigned, or if the test is not ALONE, so that another may end the loop instead. */
static const pm_poly *exact_count(pm_values *values, pm_ref ref, uint32_t loop,
                                  const pm_poly *distance, const pm_poly *count, bool alone) {
  pm_work_node *work = &values->own[ref];
  const pm_loop_info *info = &values->analysis->loops[loop];
  const pm_poly *start;
  if (!count || !values->analysis->exact)
    return count;
  const pm_poly *slope = pm_poly_slope(values->algebra, distance, info->level, &start);
  const pm_node *counter = &values->nodes.at[work->node.a].node;
  bool fixed = pm_number_p(slope);
  bool wraps = work->node.op >= PM_OP_EQ &&
               (!alone || PM_TYPE_KIND(counter->type) == PM_UINT || counter->flags & PM_NODE_WRAPS);
  if (wraps ? fabs(pm_number_of(slope)) != 1
            : !fixed && work->node.op >= PM_OP_EQ && PM_TYPE_KIND(counter->type) != PM_POINTER)
    return NULL;
  pm_premise premise = {
      wraps    ? count
      : !fixed ? pm_poly_offset(values->algebra, pm_poly_scale(values->algebra, slope, -1), -1)
               : NULL,
      {0, INFINITY}};
  if (premise.value && values->analysis->distrusted[ref] &&
      !pm_natural_p(values->algebra, premise.value))
    return NULL;
  values->making->premises[ref * PM_PREMISES + PM_COUNT_PREMISE] =
      values->analysis->distrusted[ref] ? (pm_premise){0} : premise;
  work->counts = true;
  if (!pm_poly_has_p(values->algebra, start, PM_HAS_FICTION))
    return count;
  pm_levels around = pm_enclosing_levels(values->analysis, info->parent);
  return pm_poly_shared(values->algebra, pm_hash_mix(pm_poly_hash(start), ref),
                        &(pm_atom){.kind = PM_ATOM_DATA, .varies = around, .irregular = around});
}

/* Returns the iterations completed before the comparison REF is OUTCOME, or NULL. */
static const pm_poly *count_comparison(pm_values *values, uint32_t loop, pm_ref ref, bool outcome,
                                       bool alone) {
  pm_algebra *algebra = values->algebra;
  const pm_node *test = &values->nodes.at[ref].node;
  uint32_t level = values->analysis->loops[loop].level;
  if (test->op < PM_OP_LT || test->op > PM_OP_NE || !pm_integral_p(&values->nodes.at[test->a].node))
    return NULL;
  if (values->analysis->exact && values->nodes.at[ref].loop != (int)loop)
    return NULL;
  const pm_poly *b = pm_operand(values, ref, 1, (int)loop);
  const pm_poly *a = pm_operand(values, ref, 0, (int)loop);
  if (!a || !b)
    return NULL;
  const pm_poly *ahead = pm_poly_add(algebra, b, -1, a);
  if (test->op == PM_OP_EQ || test->op == PM_OP_NE)
    return outcome == (test->op == PM_OP_EQ)
               ? exact_count(values, ref, loop, ahead, count_until(values, ahead, true, level),
                             alone)
               : NULL;
  const pm_poly *distance = outcome ? pm_poly_scale(algebra, ahead, -1) : ahead;
  bool inclusive = (test->op == PM_OP_LE) != outcome;
  distance = pm_poly_offset(algebra, distance, inclusive);
  return exact_count(values, ref, loop, distance, count_until(values, distance, false, level),
                     alone);
}

/* Accounts for an exit that is taken when CONDITION is OUTCOME. */
static void add_exit(pm_values *values, uint32_t loop, pm_ref condition, bool outcome, int depth,
                     bool alone, pm_exits *exits) {
  const pm_node *node = &values->nodes.at[condition].node;
  if (depth < MAX_CONDITION_DEPTH && PM_TYPE_KIND(node->type) == PM_BOOL) {
    const pm_node *right = &values->nodes.at[node->b].node;
    bool tests_flag = (node->op == PM_OP_EQ || node->op == PM_OP_NE) &&
                      PM_TYPE_KIND(right->type) == PM_BOOL && right->op == PM_OP_CONST;
    if (node->op == PM_OP_NOT || tests_flag) {
      bool inverts = node->op == PM_OP_NOT || (node->op == PM_OP_EQ) == !right->value;
      add_exit(values, loop, node->a, outcome != inverts, depth + 1, alone, exits);
      return;
    }
    if (node->op == (outcome ? PM_OP_OR : PM_OP_AND)) {
      add_exit(values, loop, node->a, outcome, depth + 1, false, exits);
      add_exit(values, loop, node->b, outcome, depth + 1, false, exits);
      return;
    }
  }
  const pm_poly *count = count_comparison(values, loop, condition, outcome, alone);
  double constant = count ? NAN : pm_number_of(pm_value_in(values, condition, (int)loop));
  if (!isnan(constant)) {
    if ((constant != 0) != outcome)
      return;
    count = pm_poly_constant(values->algebra, 0);
  }
  if (!count)
    exits->early = true;
  else if (exits->completed && !pm_poly_equal_p(exits->completed, count))
    exits->completed = pm_poly_function(values->algebra, PM_OP_MIN, exits->completed, count, NULL);
  else
    exits->completed = count;
}

/* Whether the loop's work comes before its test at EXIT, so that the last round is a whole one. */
static bool at_bottom_p(const pm_values *values, uint32_t index, pm_ref exit) {
  const pm_loop *loop = &values->analysis->nest->loops.at[index];
  bool work_before = false;
  PM_EACH_NODE(ref, *loop) {
    const pm_work_node *work = &values->nodes.at[ref];
    bool memory = pm_access_node_p(&work->node);
    bool works =
        work->loop != (int)index || work->node.op == PM_OP_CALL ||
        (memory ? !work->node.memvar : work->node.op != PM_OP_PHI && !pm_integral_p(&work->node));
    if (works && ref > exit)
      return false;
    work_before |= works;
  }
  return work_before || exit + 1 == loop->end;
}

static bool leaves_p(const pm_work_node *work, uint32_t loop) {
  return work->node.op == PM_OP_EXIT && work->loop == (int)loop &&
         !(work->node.flags & PM_NODE_COLD);
}

pm_exits pm_exits_of(pm_values *values, uint32_t index) {
  if (values->making->exits[index].state != PM_EXITS_UNKNOWN)
    return values->making->exits[index];
  values->making->exits[index] = (pm_exits){.state = PM_EXITS_BUSY};
  const pm_loop *loop = &values->analysis->nest->loops.at[index];
  pm_exits exits = {.state = PM_EXITS_DONE};
  pm_ref first = 0;
  pm_ref counted_at = 0;
  uint32_t ways = 0;
  PM_EACH_NODE(ref, *loop)
    ways += leaves_p(&values->nodes.at[ref], index);
  PM_EACH_NODE(ref, *loop) {
    if (!leaves_p(&values->nodes.at[ref], index))
      continue;
    add_exit(values, index, values->nodes.at[ref].node.a, true, 0, ways == 1, &exits);
    first = first ? first : ref;
    if (exits.completed && !counted_at)
      counted_at = ref;
  }
  exits.at_bottom = !first || at_bottom_p(values, index, counted_at ? counted_at : first);
  values->making->exits[index] = exits;
  return exits;
}

/* Whether TEST takes part in the choice or the condition REF. */
static bool decides_p(const pm_values *values, pm_ref test, pm_ref ref, int depth) {
  const pm_node *node = &values->nodes.at[ref].node;
  bool passes = node->op == PM_OP_SELECT || node->op == PM_OP_GUARD || node->op == PM_OP_NOT ||
                node->op == PM_OP_AND || node->op == PM_OP_OR;
  return ref == test || (passes && depth < 4 * PM_MAX_WHEELS &&
                         (decides_p(values, test, node->a, depth + 1) ||
                          decides_p(values, test, node->b, depth + 1) ||
                          decides_p(values, test, node->c, depth + 1)));
}

const pm_poly *pm_wheel_trips(pm_values *values, const pm_wheel *wheel) {
  int index = values->nodes.at[wheel->phi].loop;
  for (pm_ref ref = wheel->stepped; ref < values->analysis->nest->loops.at[index].end; ref++) {
    const pm_node *test = &values->nodes.at[ref].node;
    if (test->op < PM_OP_LT || test->op > PM_OP_NE ||
        (test->a != wheel->stepped && test->b != wheel->stepped && test->a != wheel->phi &&
         test->b != wheel->phi) ||
        !decides_p(values, ref, values->nodes.at[wheel->phi].node.b, 0))
      continue;
    const pm_poly *ahead = pm_poly_add(values->algebra, pm_value_in(values, test->b, index), -1,
                                       pm_value_in(values, test->a, index));
    bool inclusive = test->op == PM_OP_LE;
    const pm_poly *steps = count_until(values, pm_poly_offset(values->algebra, ahead, inclusive),
                                       test->op >= PM_OP_EQ, wheel->level);
    if (!steps) { /* the test is for the end of the turn */
      ahead =
          pm_poly_offset(values->algebra, pm_poly_scale(values->algebra, ahead, -1), !inclusive);
      steps = count_until(values, ahead, false, wheel->level);
    }
    return steps ? pm_poly_offset(values->algebra, steps, 1) : NULL;
  }
  return NULL;
}
