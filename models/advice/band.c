/* A new order is legal if the sink of every dependence still comes after its source (Allen and
   Kennedy, Optimizing Compilers for Modern Architectures, 5.2).  a[j][i] = a[j-1][i+1] has the
   directions (later, earlier), so its loops can be neither interchanged nor blocked.

   Statements and loops beside the inner loops are moved to loops of their own, which is legal if no
   loop of the band carries a dependence from or to them.

   Dependences are between iterations counted from 0.  If a loop starts later with each step of one
   around it, as in for (j = i; ...), its variable's distances are no less than its counter's, so an
   order that is legal for all the counters is legal for the variables.

   Limits: a triangular loop's bounds move by one step at a time, its start forwards only.  No loop
   is skewed or reversed. */
#include "advice/band.h"

#include "analysis/values.h"
#include "base/number.h"

#include <math.h>

static bool regular_p(const pm_model *model, uint32_t loop) {
  const pm_loop_info *info = &model->analysis->loops[loop];
  return info->trips && !info->trips->irregular && !info->early_exit && !info->wheels &&
         !(model->nest->loops.at[loop].flags & (PM_LOOP_SYNTHETIC | PM_LOOP_IRREDUCIBLE));
}

/* Returns what POLY gains with an iteration of LEVEL; NaN if that is not a constant. */
static double slope_of(pm_analysis *analysis, const pm_poly *poly, uint32_t level) {
  const pm_poly *start;
  const pm_poly *slope;
  double value = 0;
  return !(poly->varies >> level & 1) ||
                 (pm_poly_split(&analysis->algebra, poly, level, &start, &slope) &&
                  pm_poly_constant_p(slope, &value))
             ? value
             : NAN;
}

/* Returns by how many of its steps LOOP starts later with an iteration of LEVEL, going by its first
   variable that counts; NaN if there is none. */
static double shift_of(const pm_model *model, uint32_t loop, uint32_t level) {
  pm_analysis *analysis = model->analysis;
  const pm_loop *facts = &model->nest->loops.at[loop];
  double shift = NAN;
  for (pm_ref ref = facts->first; ref < facts->end; ref++) {
    const pm_node *node = &model->nest->nodes.at[ref];
    pm_kind kind = PM_TYPE_KIND(node->type);
    pm_op op;
    if (node->op != PM_OP_PHI || (kind != PM_INT && kind != PM_UINT) ||
        pm_loop_of(analysis, ref) != (int)loop ||
        pm_classify_carried(analysis, ref, &op) != PM_CARRIED_INDUCTION)
      continue;
    const pm_poly *value = pm_value_in(analysis->values, ref, (int)loop);
    double own =
        slope_of(analysis, value, level) / slope_of(analysis, value, analysis->loops[loop].level);
    shift = isnan(shift) || fabs(own) < fabs(shift) ? own : shift;
  }
  return shift;
}

/* Adds TOP to BAND, unless the bounds of a loop in it move with TOP otherwise than in a triangle.
 */
static bool extend(const pm_model *model, pm_band *band, uint32_t top) {
  uint32_t level = model->analysis->loops[top].level;
  pm_band wider = *band;
  bool rectangular = band->rectangular == band->count;
  for (uint32_t i = 0; i < band->count; i++) {
    double growth = slope_of(model->analysis, model->analysis->loops[band->loops[i]].trips, level);
    double shift = shift_of(model, band->loops[i], level);
    if (growth == 0 ? shift < 0 : fabs(growth) != 1 || (shift != 0 && shift != 1))
      return false;
    wider.follows[i] |= (pm_levels)(shift == 1) << level;
    rectangular &= growth == 0 && shift != 1;
  }
  wider.loops[wider.count++] = top;
  wider.rectangular += rectangular;
  *band = wider;
  return true;
}

pm_band pm_band_of(const pm_subject *subject) {
  const pm_model *model = subject->model;
  pm_band band = {.loops = {subject->loop}, .count = 1, .rectangular = 1};
  for (uint32_t top = subject->loop; regular_p(model, top) && !model->nest->loops.at[top].guard;) {
    int parent = model->analysis->loops[top].parent;
    if (parent < 0 || !regular_p(model, (uint32_t)parent) ||
        !extend(model, &band, (uint32_t)parent))
      break;
    top = (uint32_t)parent;
  }
  return band;
}

pm_variant *pm_vary_band(pm_arena *arena, const pm_subject *subject, const pm_band *band) {
  pm_variant *variant = pm_vary(arena, subject->model, subject->loop);
  for (uint32_t i = 0; i < band->count; i++) {
    uint32_t own = variant->analysis.loops[band->loops[i]].level;
    for (uint32_t inner = 0; inner <= i && band->follows[i]; inner++) {
      pm_shape *shape = pm_edit_shape(variant, band->loops[inner]);
      PM_EACH(access, shape->accesses)
        for (uint32_t level = 0; level < own; level++)
          access->strides[level] -= band->follows[i] >> level & 1 ? access->strides[own] : 0;
    }
  }
  return variant;
}

const char *pm_bounds_words(const pm_band *band, uint32_t top) {
  return top < band->loops[band->rectangular - 1] ? ", adapting the bounds" : "";
}

double pm_work_beside(const pm_subject *subject, uint32_t top) {
  const pm_model *model = subject->model;
  double iterations = 0;
  for (uint32_t loop = top; loop < model->analysis->loops[top].end; loop++) {
    bool counts = loop > subject->loop || model->analysis->loops[loop].end <= subject->loop;
    PM_EACH(access, model->analysis->loops[loop].accesses)
      counts |= access->write && loop != subject->loop;
    iterations += counts ? pm_max(1, model->loops[loop].iterations) : 0;
  }
  return iterations / model->loops[subject->loop].iterations;
}

static bool real_p(const pm_nest *nest, pm_ref ref) {
  pm_kind kind = PM_TYPE_KIND(nest->nodes.at[ref].type);
  return kind == PM_FLOAT || kind == PM_COMPLEX;
}

bool pm_real_reduction_p(const pm_nest *nest, const pm_parallelism *reductions) {
  PM_EACH(reduction, reductions->reductions)
    if (real_p(nest, reduction->phi ? reduction->phi : reduction->update->node) &&
        (reduction->op == PM_OP_ADD || reduction->op == PM_OP_MUL))
      return true;
  return false;
}

/* Whether DEPENDENCE holds when the levels from FIRST to LAST are reordered. */
static bool kept_p(const pm_dependence *dependence, uint32_t first, uint32_t last,
                   pm_reordering how) {
  if (dependence->carrier >= dependence->levels)
    return true;
  if (dependence->levels <= last)
    return false;
  for (uint32_t place = first; place <= last; place++) {
    uint32_t level = place == first ? last : place == last ? first : place;
    if (dependence->directions[level] & PM_EARLIER)
      return false;
    if (how == PM_SWAP_ENDS && dependence->directions[level] == PM_LATER)
      return true;
  }
  return true;
}

bool pm_may_reorder_p(const pm_subject *subject, uint32_t top, pm_reordering how,
                      pm_proposal *out) {
  const pm_model *model = subject->model;
  const pm_algebra *algebra;
  pm_dependences *tests = pm_subject_dependences(subject, &algebra);
  bool rounds = false;
  for (int loop = (int)subject->loop; loop >= (int)top;
       loop = model->analysis->loops[loop].parent) {
    const pm_parallelism *order = pm_scalar_order_of(tests, (uint32_t)loop);
    if (order->obstacle != PM_NO_OBSTACLE)
      return false;
    /* A reduction along the innermost loop alone keeps its order. */
    rounds |= loop != (int)subject->loop && pm_real_reduction_p(model->nest, order);
  }
  pm_dependence_list list = pm_dependences_within(tests, top);
  if (!list.complete)
    return false;
  PM_EACH(dependence, list.dependences)
    if (!kept_p(dependence, model->analysis->loops[top].level,
                model->analysis->loops[subject->loop].level, how)) {
      if (!dependence->reduction)
        return false;
      rounds |= real_p(model->nest, dependence->sink->node);
    }
  if (rounds)
    pm_state_reordering(subject, out);
  pm_state_conditions(subject->arena, algebra, &list.conditions, out);
  return true;
}
