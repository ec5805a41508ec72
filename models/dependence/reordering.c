/* A new order is legal if the sink of every dependence still comes after its source (Allen and
   Kennedy, Optimizing Compilers for Modern Architectures, 5.2).  a[j][i] = a[j-1][i+1] has the
   directions (later, earlier), so its loops can be neither interchanged nor blocked.

   Statements and loops beside the inner loops are moved to loops of their own, which is legal if no
   loop of the band carries a dependence from or to them.

   Dependences are between iterations counted from 0.  If a loop starts later with each step of one
   around it, as in for (j = i; ...), its variable's distances are no less than its counter's, so an
   order that is legal for all the counters is legal for the variables.

   Limits: no loop is skewed or reversed. */
#include "dependence/band.h"
#include "dependence/meetings.h"

static bool real_p(pm_type type) {
  return PM_TYPE_KIND(type) == PM_FLOAT || PM_TYPE_KIND(type) == PM_COMPLEX;
}

bool pm_rounds_p(const pm_nest *nest, const pm_parallelism *order) {
  PM_EACH(reduction, order->reductions)
    if (real_p(nest->nodes.at[reduction->phi ? reduction->phi : reduction->update->node].type) &&
        (reduction->op == PM_OP_ADD || reduction->op == PM_OP_MUL))
      return true;
  return false;
}

pm_finding pm_excuse_sums(const pm_pair *pair, pm_legality *answer) {
  if (!pm_both_reduce_p(pair))
    return PM_FORBIDDEN;
  answer->rounds |= real_p(pair->sites[0]->type) && pair->sites[0]->reference.update <= PM_OP_MUL;
  return PM_EXCUSED;
}

static pm_finding forbid(pm_inquiry *ask, pm_pair *pair) {
  (void)ask;
  (void)pair;
  return PM_FORBIDDEN;
}

pm_legality pm_may_sink(pm_dependences *nest, uint32_t loop, uint32_t outer) {
  pm_legality answer = {0};
  answer.legal = pm_inquire(&(pm_inquiry){.nest = nest,
                                          .loop = outer,
                                          .first = loop,
                                          .second = loop,
                                          .own_loads_first = true,
                                          .conditions = &answer.conditions,
                                          .weigh = forbid});
  return answer;
}

typedef struct question {
  uint32_t inner;
  uint32_t first, last; /* levels */
  pm_reordering how;
  pm_legality *answer;
} question;

/* Whether the meetings of PAIR keep their order, given that they go WAY at the level CARRIER and
   are in one iteration of those around it. */
static bool kept_p(const question *q, pm_pair *pair, uint32_t carrier, enum pm_direction way) {
  enum pm_direction against = way == PM_LATER ? PM_EARLIER : PM_LATER;
  uint32_t count = pair->known.system.count;
  bool kept = true;
  pm_pair_require(pair, carrier, way);
  for (uint32_t place = q->first; place <= q->last && kept; place++) {
    uint32_t level = place == q->first ? q->last : place == q->last ? q->first : place;
    kept = level <= carrier || !pm_pair_may_p(pair, level, against);
    if (q->how == PM_SWAP_ENDS &&
        (level == carrier || (level > carrier && !pm_pair_may_p(pair, level, PM_SAME_ITERATION))))
      break;
  }
  pair->known.system.count = count;
  return kept;
}

static pm_finding weigh(pm_inquiry *ask, pm_pair *pair) {
  const pm_analysis *analysis = ask->nest->analysis;
  const question *q = ask->answer;
  uint32_t common = analysis
                        ->loops[pm_common_loop(analysis, pair->sites[0]->reference.loop,
                                               pair->sites[1]->reference.loop)]
                        .level;
  /* Each unknown gets its constraints now, as kept_p takes back all that it adds. */
  for (uint32_t level = q->first; level <= q->last && level <= common; level++)
    pm_pair_may_p(pair, level, PM_SAME_ITERATION);
  bool beside = !pm_inside_p(analysis, pair->sites[0]->reference.loop, q->inner) ||
                !pm_inside_p(analysis, pair->sites[1]->reference.loop, q->inner);
  for (uint32_t level = q->first; level <= q->last && level <= common; level++) {
    for (uint32_t way = PM_LATER; way <= PM_EARLIER; way <<= 2) {
      if (!pm_pair_may_p(pair, level, (enum pm_direction)way) ||
          (!beside && kept_p(q, pair, level, (enum pm_direction)way)))
        continue;
      return beside ? PM_FORBIDDEN : pm_excuse_sums(pair, q->answer);
    }
    pm_pair_require(pair, level, PM_SAME_ITERATION);
  }
  return PM_HARMLESS;
}

/* Whether the variables of LOOP, one of those from TOP down to INNER, allow another order. */
static bool variables_allow_p(pm_dependences *nest, uint32_t loop, uint32_t top, uint32_t inner,
                              pm_legality *answer) {
  const pm_parallelism *order = pm_scalar_order_of(nest, loop);
  if (order->obstacle || nest->limits[loop].overruns || (loop == top && order->lasting.count))
    return false;
  /* What is gathered along the innermost loop alone keeps its order. */
  PM_EACH(reduction, order->reductions)
    if (loop != inner && reduction->op == PM_OP_SELECT)
      return false;
  answer->rounds |= loop != inner && pm_rounds_p(nest->nest, order);
  PM_EACH(name, order->derived)
    pm_add_name(nest->arena, &answer->derived, *name);
  if (loop == inner)
    return true;
  pm_legality sinking = pm_may_sink(nest, loop, loop);
  pm_add_conditions(nest->arena, &answer->conditions, &sinking.conditions);
  return sinking.legal;
}

pm_legality pm_may_reorder(pm_dependences *nest, uint32_t top, uint32_t inner, pm_reordering how) {
  pm_legality answer = {0};
  pm_band band = pm_band_in(nest->values, inner);
  const pm_loop_info *loops = nest->analysis->loops;
  if (top < band.loops[band.count - 1])
    return answer;
  for (int loop = (int)inner; loop >= (int)top; loop = loops[loop].parent)
    if (!variables_allow_p(nest, (uint32_t)loop, top, inner, &answer))
      return answer;
  question q = {inner, loops[top].level, loops[inner].level,
                top < band.loops[band.rectangular - 1] ? PM_ANY_ORDER : how, &answer};
  answer.legal = pm_inquire(&(pm_inquiry){.nest = nest,
                                          .loop = top,
                                          .first = top,
                                          .second = top,
                                          .conditions = &answer.conditions,
                                          .weigh = weigh,
                                          .answer = &q});
  return answer;
}
