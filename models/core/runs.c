#include "core/runs.h"

#include "analysis/values.h"

#include <math.h>

/* Nodes visited in search of a value from the entry before. */
enum { MAX_SEARCHED = 64 };

bool pm_has_inner_code_p(const pm_nest *nest, uint32_t loop) {
  for (uint32_t inner = loop + 1, end = pm_loop_subtree_end(nest, loop); inner < end; inner++)
    if (nest->loops.at[inner].versions.count)
      return true;
  return false;
}

void pm_add_l1_bytes(const pm_workload *workload, uint32_t loop, double scale, double *load,
                     double *store) {
  PM_EACH(shape, pm_shape_of(&workload->shapes, loop)->accesses)
    if (shape->access->address->varies & pm_own_levels(&workload->analysis->loops[loop]))
      *(shape->access->write ? store : load) += scale * shape->weight * shape->access->bytes;
}

static bool unit_strides_p(const pm_workload *w, uint32_t loop) {
  const pm_loop_info *info = &w->analysis->loops[loop];
  bool unit = false;
  PM_EACH(version, w->nest->loops.at[loop].versions)
    unit |= (version->transforms & PM_UNIT_STRIDE) != 0;
  for (uint32_t inner = loop + 1; unit && inner < info->end; inner = w->analysis->loops[inner].end)
    unit = !w->nest->loops.at[inner].versions.count || unit_strides_p(w, inner);
  PM_EACH(shape, pm_shape_of(&w->shapes, loop)->accesses) {
    const pm_poly *stride = shape->access->stride;
    if (unit && info->end == loop + 1 && stride && !pm_number_p(stride))
      unit = shape->strides[info->level] == shape->access->bytes;
  }
  return unit;
}

/* Whether the value REF comes from a variable that an outer loop carries, other than a counter. */
static bool inherited_p(pm_values *values, pm_ref ref, int *budget) {
  const pm_nest *nest = values->analysis->nest;
  const pm_node *node = &nest->nodes.at[ref];
  if (!ref || ref < nest->loops.at[0].first || node->op == PM_OP_LOAD)
    return false;
  if (node->op == PM_OP_PHI) {
    pm_carried_kind kind = pm_carried_by(values, ref).kind;
    return kind == PM_CARRIED_REDUCTION || kind == PM_CARRIED_RECURRENCE;
  }
  return --*budget < 0 || inherited_p(values, node->a, budget) ||
         inherited_p(values, node->b, budget) || inherited_p(values, node->c, budget);
}

static bool restarts_p(pm_arena *arena, const pm_analysis *analysis, uint32_t loop) {
  const pm_loop *facts = &analysis->nest->loops.at[loop];
  const pm_loop_info *info = &analysis->loops[loop];
  if (info->parent < 0) /* its caller may well wait for the result */
    return false;
  pm_levels near = pm_own_levels(info) | pm_own_levels(&analysis->loops[info->parent]);
  PM_EACH(access, info->accesses)
    if (access->write && !(access->address->varies & near))
      return false;
  pm_values *values = pm_values_of(arena, analysis);
  int budget = MAX_SEARCHED;
  for (pm_ref ref = facts->first; ref < facts->end; ref++) {
    const pm_node *node = &analysis->nest->nodes.at[ref];
    if (node->op == PM_OP_PHI && node->a < facts->first && inherited_p(values, node->a, &budget))
      return false;
  }
  return true;
}

/* Whether TRIPS grows or shrinks with a counter, as in a triangle, and so never repeats. */
static bool growing_p(const pm_algebra *algebra, const pm_poly *trips) {
  for (uint32_t t = 0; t < trips->count; t++)
    if (algebra->atoms.at[trips->terms[t].atoms[0]].kind == PM_ATOM_COUNTER)
      return true;
  return false;
}

/* Whether LOOP halves the same span at each entry, and has no other way out. */
static bool steadily_halves_p(const pm_nest *nest, uint32_t loop, const pm_scaling *scaling) {
  if (!scaling->large || scaling->large->varies || scaling->small->varies)
    return false;
  uint32_t exits = 0;
  PM_EACH_NODE(ref, nest->loops.at[loop])
    exits += nest->nodes.at[ref].op == PM_OP_EXIT;
  return exits == 1;
}

pm_run pm_run_of(pm_arena *arena, const pm_workload *workload, uint32_t loop) {
  const pm_analysis *analysis = workload->analysis;
  const pm_nest *nest = workload->nest;
  int parent = analysis->loops[loop].parent;
  uint32_t running = pm_running_loop(nest, loop);
  const pm_loop_info *info = &analysis->loops[running];
  const pm_observed_loop *seen = pm_observed_of(&workload->shapes.binding, running);
  bool halves = steadily_halves_p(nest, running, &info->scaling);
  bool erratic = !halves && (!info->trips || info->trips->irregular || info->early_exit ||
                             growing_p(&analysis->algebra, info->trips));
  pm_run run = {.trips = pm_shape_of(&workload->shapes, running)->own_trips,
                .jam = parent < 0 ? 0 : nest->loops.at[parent].jam,
                .surprises = !erratic                     ? 0
                             : seen && seen->changes >= 0 ? fmin(1, seen->changes)
                                                          : 0.5,
                .fallback = seen ? seen->fallback : NAN,
                .use.innermost = !pm_has_inner_code_p(nest, loop)};
  run.varies = (erratic ? run.surprises > 0 : !halves && info->trips->varies) ||
               run.trips != floor(run.trips);
  run.restarts = run.use.innermost && restarts_p(arena, analysis, loop);
  pm_add_l1_bytes(workload, loop, 1, &run.load_bytes, &run.store_bytes);
  return run;
}

void pm_add_distances(const pm_workload *workload, uint32_t loop, pm_run *run) {
  if (workload->analysis->loops[loop].end == loop + 1 && !workload->nest->loops.at[loop].runs_as)
    pm_find_recurrence(&workload->shapes, loop, run);
}

void pm_add_checks(const pm_workload *workload, uint32_t loop, pm_run *run) {
  run->unit_strides = unit_strides_p(workload, loop);
  pm_add_distances(workload, loop, run);
}
