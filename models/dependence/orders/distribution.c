/* The inner loops cut the body of the outer loop into parts.  In the new order each part, in each
   iteration of the inner loops around it, runs for all iterations of the outer:

       for j                         for j  s[j] = 0
         s = 0                       for i
         for i  s += a[i][j]           for j  s[j] += a[i][j]
         r[j] = s                    for j  r[j] = s[j]

   Within one j nothing changes its order.  So this is legal unless some dependence from one j to a
   later one leads to an earlier i, or in the same i to an earlier part.  Inner iterations are told
   by their variables, not their counters: for (i = j; ...) starts one later with each j.

   A triangular solve, x[j] = (b[j] - the sum of a[k][j] x[k] for k < j) / a[j][j], fails that test,
   as the sums need the last part of earlier j.  But the sum for j is complete before k reaches j,
   and its last part can run right then.  That turns LU from i-j-k into i-k-j.  Where j descends and
   k starts above it, k has to descend too, which changes the rounding.

   GCC may have replaced a load by a value that an earlier part has loaded or stored, while the user
   will load it again, and may then have dropped that store.  So what a later iteration overwrites
   counts as in use until its loop ends, and what two of them store as stored from its start.

   Limits: every inner loop is always entered and tests first, and its bounds move by at most a step
   with those around it.  The outer loop may gather a variable only within one part. */
#include "dependence/orders/distribution.h"

#include "dependence/band.h"
#include "dependence/meetings.h"

#include <math.h>

enum { MAX_INNER_LOOPS = 24 };

typedef struct question {
  pm_dependences *nest;
  uint32_t top, spine;
  /* By loop from `top`: numbers its iterations alike for all those of `top`. */
  const pm_poly *keys[1 + MAX_INNER_LOOPS];
  const pm_poly *edge; /* the key of the spine just before which the kept statements run */
  pm_distribution *plan;
} question;

bool pm_kept_with_p(const pm_nest *nest, const pm_distribution *plan, uint32_t spine, pm_ref ref) {
  const pm_loop *range = &nest->loops.at[spine];
  return plan->kept == PM_KEEPS_BEFORE ? ref < range->first
                                       : plan->kept == PM_KEEPS_AFTER && ref >= range->end;
}

/* Whether the node LATE is in a later part than the node EARLY. */
static bool parted_p(const question *q, pm_ref early, pm_ref late) {
  for (uint32_t loop = q->top + 1; loop < q->nest->analysis->loops[q->top].end; loop++) {
    const pm_loop *range = &q->nest->nest->loops.at[loop];
    if ((early < range->first && range->first <= late) ||
        (early < range->end && range->end <= late))
      return true;
  }
  return false;
}

/* ---- Memory ---- */

/* Sets ROW to what HIGH has at the reference SIDE, less what LOW has at the other. */
static bool difference_row(pm_pair *pair, int side, const pm_poly *high, const pm_poly *low,
                           pm_constraint *row) {
  *row = (pm_constraint){0};
  return pm_add_to_row(&pair->known, row, high, side, 1) &&
         pm_add_to_row(&pair->known, row, low, !side, -1);
}

/* Whether that difference may be LEAST or more. */
static bool may_exceed_p(pm_pair *pair, int side, const pm_poly *high, const pm_poly *low,
                         double least) {
  pm_system *system = &pair->known.system;
  pm_constraint row;
  if (!difference_row(pair, side, high, low, &row))
    return true;
  uint32_t count = system->count;
  row.at[0] -= least;
  pm_constrain(system, &row);
  bool may = pm_solvable_p(system);
  system->count = count;
  return may;
}

/* Whether the node FROM of the reference SOURCE still runs before the node TO of the other, if one
   of them stays with the spine. */
static bool kept_in_order_p(const question *q, pm_pair *pair, int source, pm_ref from, pm_ref to) {
  const pm_nest *nest = q->nest->nest;
  bool first = pm_kept_with_p(nest, q->plan, q->spine, from);
  if (first && pm_kept_with_p(nest, q->plan, q->spine, to))
    return true;
  pm_ref other = first ? to : from;
  const pm_poly *key = q->keys[q->spine - q->top];
  if (other < nest->loops.at[q->spine].first || other >= nest->loops.at[q->spine].end)
    return from < to;
  return first ? !may_exceed_p(pair, source, q->edge, key, 1)
               : !may_exceed_p(pair, source, key, q->edge, 0);
}

/* Likewise if neither does. */
static bool split_in_order_p(const question *q, pm_pair *pair, int source, pm_ref from, pm_ref to) {
  const pm_analysis *analysis = q->nest->analysis;
  uint32_t common =
      pm_common_loop(analysis, pair->sites[0]->reference.loop, pair->sites[1]->reference.loop);
  for (uint32_t level = analysis->loops[q->top].level + 1; level <= analysis->loops[common].level;
       level++) {
    const pm_poly *key = q->keys[pm_loop_at_level(analysis, common, level) - q->top];
    pm_constraint row;
    if (may_exceed_p(pair, source, key, key, 1) || !difference_row(pair, source, key, key, &row))
      return false;
    pm_confine(&pair->known, row, 0, 0);
  }
  return !parted_p(q, to, from) || !pm_solvable_p(&pair->known.system);
}

/* Whether all meetings keep their order in which SOURCE is in the earlier outer iteration. */
static bool in_order_p(const question *q, pm_pair *pair, int source) {
  const pm_nest *nest = q->nest->nest;
  const pm_site *a = pair->sites[source], *b = pair->sites[!source];
  bool overwrites = b->reference.write, repeats = overwrites && a->reference.write;
  pm_ref from[] = {a->reference.node,
                   overwrites ? nest->loops.at[a->reference.loop].end - 1 : a->last};
  pm_ref to[] = {repeats ? nest->loops.at[b->reference.loop].first : b->reference.node, b->last};
  uint32_t count = pair->known.system.count;
  bool kept = true;
  for (int i = 0; i < 4 && kept; i++) {
    if ((i & 1 && from[0] == from[1]) || (i & 2 && to[0] == to[1]))
      continue;
    pm_pair_require(pair, q->nest->analysis->loops[q->top].level, source ? PM_EARLIER : PM_LATER);
    kept = pm_kept_with_p(nest, q->plan, q->spine, from[i & 1]) ||
                   pm_kept_with_p(nest, q->plan, q->spine, to[i >> 1])
               ? kept_in_order_p(q, pair, source, from[i & 1], to[i >> 1])
               : split_in_order_p(q, pair, source, from[i & 1], to[i >> 1]);
    pair->known.system.count = count;
  }
  return kept;
}

/* Whether PAIR meets in two iterations of a spine that is reversed, within one of the outer loop.
 */
static bool turned_round_p(const question *q, pm_pair *pair) {
  uint32_t level = q->nest->analysis->loops[q->top].level;
  if (!q->plan->reversed || pair->sites[0]->reference.loop != q->spine ||
      pair->sites[1]->reference.loop != q->spine)
    return false;
  pm_pair_require(pair, level, PM_SAME_ITERATION);
  return pm_pair_may_p(pair, level + 1, PM_LATER) || pm_pair_may_p(pair, level + 1, PM_EARLIER);
}

/* Gives each unknown its constraints now, as the tests take back all that they add. */
static void introduce(const question *q, pm_pair *pair) {
  const pm_loop_info *loops = q->nest->analysis->loops;
  pm_constraint unused = {0};
  for (int side = 0; side < 2; side++) {
    for (int loop = (int)pair->sites[side]->reference.loop; loop >= (int)q->top;
         loop = loops[loop].parent)
      pm_add_to_row(&pair->known, &unused, q->keys[loop - (int)q->top], side, 1);
    if (q->edge)
      pm_add_to_row(&pair->known, &unused, q->edge, side, 1);
  }
}

static pm_finding weigh(pm_inquiry *ask, pm_pair *pair) {
  const question *q = ask->answer;
  uint32_t level = ask->nest->analysis->loops[q->top].level;
  pm_finding finding = q->plan->reversed ? PM_EXCUSED : PM_HARMLESS;
  bool kept = true;
  introduce(q, pair);
  for (int source = 0; source < 2 && kept; source++)
    if (pm_pair_may_p(pair, level, source ? PM_EARLIER : PM_LATER)) {
      kept = in_order_p(q, pair, source);
      finding = PM_EXCUSED;
    }
  if (kept && !turned_round_p(q, pair))
    return finding;
  /* Between loops, the load and the store of an update may be in different parts. */
  for (int side = 0; side < 2; side++) {
    uint32_t loop = pair->sites[side]->reference.loop;
    if (ask->nest->analysis->loops[loop].end != loop + 1)
      return PM_FORBIDDEN;
  }
  return pm_excuse_sums(pair, &q->plan->legality);
}

/* ---- Bounds and variables ---- */

static bool by_steps_p(double slope) {
  return slope == 0 || fabs(slope) == 1;
}

/* Sets the key of LOOP.  Returns false if its bounds allow no other order. */
static bool find_key(question *q, uint32_t loop) {
  pm_dependences *nest = q->nest;
  const pm_loop_info *info = &nest->analysis->loops[loop];
  const pm_poly *key = pm_poly_counter(nest->algebra, info->level);
  uint32_t outermost = nest->analysis->loops[q->top].level;
  if (!pm_regular_loop_p(nest->analysis, loop) || !nest->limits[loop].counted ||
      nest->limits[loop].overruns ||
      (loop != q->top && (nest->nest->loops.at[loop].guard || !info->tests_first)))
    return false;
  for (uint32_t level = outermost; level < info->level; level++) {
    double shift = pm_shift_of(nest->values, loop, level);
    double growth = pm_growth_of(nest->values, loop, level);
    if (!by_steps_p(shift) || !by_steps_p(growth))
      return false;
    key = pm_poly_add(nest->algebra, key, shift, pm_poly_counter(nest->algebra, level));
    q->plan->triangular |= level == outermost && (shift != 0 || growth != 0);
  }
  q->keys[loop - q->top] = key;
  return true;
}

static bool gathers_in_any_order_p(const pm_parallelism *order) {
  PM_EACH(reduction, order->reductions)
    if (reduction->op == PM_OP_SELECT)
      return false;
  return !order->obstacle;
}

static bool outer_variables_allow_p(const question *q) {
  pm_dependences *nest = q->nest;
  const pm_parallelism *order = pm_scalar_order_of(nest, q->top);
  if (!gathers_in_any_order_p(order) || order->lasting.count)
    return false;
  PM_EACH(reduction, order->reductions) {
    pm_ref update = nest->nest->nodes.at[reduction->phi].b;
    if (pm_loop_of(nest->analysis, update) != (int)q->top ||
        parted_p(q, nest->first_user[reduction->phi], update))
      return false;
  }
  return true;
}

/* Whether the value REF is data that a later part needs, other than to start a variable. */
static bool handed_on_p(const question *q, pm_ref ref) {
  const pm_dependences *nest = q->nest;
  const pm_node *node = &nest->nest->nodes.at[ref];
  pm_ref user = nest->last_user[ref];
  return (node->op == PM_OP_LOAD ? !node->memvar : !pm_integral_p(node)) &&
         user < nest->nest->loops.at[q->top].end && nest->nest->nodes.at[user].op != PM_OP_PHI &&
         parted_p(q, ref, user);
}

/* Lists the variables that become arrays, and those that follow from the counters.  Returns false
   if one of the latter is used after its loop. */
static bool list_variables(const question *q) {
  pm_dependences *nest = q->nest;
  PM_EACH_NODE(ref, nest->nest->loops.at[q->top]) {
    uint32_t loop = (uint32_t)pm_loop_of(nest->analysis, ref);
    bool phi = nest->nest->nodes.at[ref].op == PM_OP_PHI;
    bool counts = phi && pm_induction_phi_p(nest->values, ref);
    if (counts && loop != q->top && pm_outlives_p(nest, ref, loop))
      return false;
    if (phi ? !counts && loop != q->top : handed_on_p(q, ref))
      *PM_PUSH(nest->arena, q->plan->expanded) = ref;
  }
  for (uint32_t loop = q->top; loop < nest->analysis->loops[q->top].end; loop++)
    PM_EACH(name, pm_scalar_order_of(nest, loop)->derived)
      pm_add_name(nest->arena, &q->plan->legality.derived, *name);
  return true;
}

/* Lets the statements at the moving end of the spine stay with it.  Returns false if it has no such
   end. */
static bool keep_a_side(question *q) {
  pm_dependences *nest = q->nest;
  const pm_loop_info *spine = &nest->analysis->loops[q->spine];
  double shift = pm_shift_of(nest->values, q->spine, spine->level - 1);
  double growth = pm_growth_of(nest->values, q->spine, spine->level - 1);
  q->plan->kept = shift == 1 ? PM_KEEPS_BEFORE : PM_KEEPS_AFTER;
  q->edge = shift == 1 ? q->keys[0] : spine->trips;
  if (shift != -1)
    return shift == 1 || growth == 1;
  const pm_parallelism *order = pm_scalar_order_of(nest, q->spine);
  q->plan->reversed = true;
  q->plan->legality.rounds = pm_rounds_p(nest->nest, order);
  q->keys[q->spine - q->top] =
      pm_poly_add(nest->algebra, pm_poly_offset(nest->algebra, spine->trips, -1), -1,
                  pm_poly_counter(nest->algebra, spine->level));
  return growth == 1 && spine->end == q->spine + 1 && gathers_in_any_order_p(order) &&
         !order->lasting.count;
}

static bool memory_allows_p(question *q) {
  return pm_inquire(&(pm_inquiry){.nest = q->nest,
                                  .loop = q->top,
                                  .first = q->top,
                                  .second = q->top,
                                  .conditions = &q->plan->legality.conditions,
                                  .weigh = weigh,
                                  .answer = q});
}

pm_distribution pm_may_distribute(pm_dependences *nest, uint32_t top, uint32_t spine) {
  pm_distribution plan = {0};
  question q = {nest, top, spine, .plan = &plan};
  uint32_t end = nest->analysis->loops[top].end;
  if (end == top + 1 || end - top > MAX_INNER_LOOPS)
    return plan;
  for (uint32_t loop = top; loop < end; loop++)
    if (!find_key(&q, loop))
      return plan;
  if (!outer_variables_allow_p(&q) || !list_variables(&q))
    return plan;
  plan.legality.legal = memory_allows_p(&q);
  if (!plan.legality.legal && spine) {
    plan.legality = (pm_legality){.derived = plan.legality.derived};
    plan.legality.legal = keep_a_side(&q) && memory_allows_p(&q);
  }
  return plan;
}
