/* Each loop within the one that moves is timed as a nest of its own, in the new order, and the
   times are added.  A variable that becomes an array is a further stream in each part that has it.

   For t = 0; for (i < 4) t += f[i][j]; y[j] = t, a long loop over j needs 32 + 16 bytes for each j.
   Moved inwards it needs 4 * (8 + 16) for the sums and 16 + 24 to start and store them, and loses.

   A triangle keeps its area: if j < n holds i < j, then i has n trips and j half as many.

   A line from memory that still starts a run, as in a narrow tile, stalls as long as it did before.

   Limits: the parts find nothing in the caches that another has left there, unless an outer loop
   repeats them all.  Statements between loops keep their instructions. */
#include "advice/kinds/inwards.h"

#include "advice/change/recode.h"
#include "base/number.h"

#include <math.h>

bool pm_crosses_lines_p(const pm_subject *subject) {
  PM_EACH(access, subject->shape->accesses)
    if (fabs(access->strides[subject->level]) > access->access->bytes)
      return true;
  return false;
}

double pm_bytes_along(const pm_subject *subject, uint32_t loop, uint32_t along) {
  pm_values *values = pm_values_of(subject->arena, subject->analysis);
  double bytes = 0;
  PM_EACH(access, pm_shape_of(&subject->workload->shapes, loop)->accesses) {
    pm_access_shape own = *access;
    pm_follow_variables(values, along, loop, own.strides);
    bytes += pm_min(fabs(own.strides[subject->analysis->loops[along].level]),
                    subject->machine->line_bytes);
  }
  return bytes;
}

bool pm_walks_across_p(const pm_subject *subject, uint32_t loop, uint32_t top) {
  double bytes = pm_bytes_along(subject, loop, top);
  return bytes > 0 && bytes < pm_bytes_along(subject, loop, loop);
}

bool pm_untouched_p(const pm_subject *subject, uint32_t top, uint32_t end) {
  for (uint32_t loop = top; loop < end; loop++) {
    const pm_loop *facts = &subject->nest->loops.at[loop];
    const pm_poly *trips = subject->analysis->loops[loop].trips;
    /* GCC also unrolls what it has split off a triangle. */
    if (facts->runs_as || facts->flags & PM_LOOP_PARALLEL ||
        (facts->transforms & PM_FULLY_UNROLLED && (!trips || pm_number_p(trips))))
      return false;
  }
  return true;
}

uint32_t pm_spine_of(const pm_subject *subject, uint32_t top) {
  return pm_loop_at_level(subject->analysis, subject->loop,
                          subject->analysis->loops[top].level + 1);
}

static void turn_triangles(const pm_subject *subject, pm_variant *variant, uint32_t top) {
  pm_values *values = pm_values_of(variant->arena, subject->analysis);
  const pm_loop_info *loops = subject->analysis->loops;
  pm_shape *shape = pm_edit_shape(variant, variant->loop);
  double *moved = &shape->trips[loops[top].level];
  for (uint32_t loop = variant->loop; loop > top; loop = (uint32_t)loops[loop].parent) {
    double *trips = &shape->trips[loops[loop].level];
    double reach = pm_growth_of(values, loop, loops[top].level) != 0  ? *moved / 2
                   : pm_shift_of(values, loop, loops[top].level) != 0 ? *moved
                                                                      : 0;
    *moved *= reach > 0 ? *trips / (*trips + reach) : 1;
    *trips += reach;
  }
  pm_edit_shape(variant, top)->own_trips = *moved;
}

/* Takes the elements that stay in place out of the arrays that the loop of VARIANT sweeps, as GCC
   does once it has tested at run time that the sweep misses them.  Returns whether there are any.
 */
static bool set_pivots_apart(pm_variant *variant, uint32_t level) {
  const pm_shape *old = variant->shapes[variant->loop];
  bool found = false;
  pm_shape *shape = pm_edit_shape(variant, variant->loop);
  PM_EACH(pivot, shape->accesses)
    PM_EACH(store, old->accesses)
      if (store->access->write && store->array == pivot->array && store->strides[level] != 0 &&
          !pivot->access->write && pivot->strides[level] == 0) {
        pivot->array = ~pivot->array;
        found = true;
      }
  return found;
}

bool pm_run_along(const pm_subject *subject, pm_variant *variant, uint32_t top, bool checks) {
  turn_triangles(subject, variant, top);
  const pm_shape *shape = variant->shapes[variant->loop];
  checks |= set_pivots_apart(variant, subject->analysis->loops[top].level);
  pm_recipe recipe = pm_recipe_as_compiled(subject);
  recipe.vectorised = pm_would_vectorise_p(subject, variant, checks);
  recipe.reloads = false;
  bool recoded = pm_recode(variant, &recipe);
  variant->shapes[variant->loop] = shape;
  pm_enter_again(variant);
  /* Code that works along the outer loop as well cannot serve the other order. */
  return recoded ||
         subject->nest->loops.at[subject->analysis->loops[variant->loop].parent].jam <= 1;
}

double pm_stalls_left(const pm_subject *subject, const pm_variant *variant) {
  const pm_timing *old = &subject->timed->loops[variant->loop].timing;
  uint32_t last = pm_cache_count(subject->machine) - 1;
  if (!(old->traffic.scattered[last] > 0))
    return 0;
  pm_timing new = pm_variant_timing(variant);
  double left = pm_min(1, new.traffic.scattered[last] / old->traffic.scattered[last]);
  return pm_max(0,
                left * old->penalties[PM_PENALTY_PREFETCH] - new.penalties[PM_PENALTY_PREFETCH]) /
         subject->workload->cores;
}

/* Returns LOOP, which is TOP or inside it, alone and with TOP as its innermost. */
static pm_variant *turned(const pm_subject *subject, uint32_t top, uint32_t loop) {
  const pm_loop_info *infos = subject->analysis->loops;
  pm_variant *variant = pm_vary_upright(subject->arena, subject, top, loop);
  pm_loop *loops = pm_edit_loops(variant);
  for (uint32_t other = top; other < infos[top].end; other++) {
    loops[other].jam = 0;
    if (other != loop)
      pm_edit_shape(variant, other)->accesses.count = 0;
  }
  loops[loop].runs_as = loop == top ? 0 : top + 1;
  for (uint32_t inner = loop; inner > top; inner = (uint32_t)infos[inner].parent)
    loops[infos[inner].parent].runs_as = inner + 1;
  return variant;
}

/* Adds to the loop of VARIANT an access to the array that holds the node REF for all of TOP. */
static void add_stream(pm_variant *variant, uint32_t top, pm_ref ref, bool write) {
  const pm_analysis *analysis = variant->workload.analysis;
  pm_algebra algebra = pm_algebra_extend(variant->arena, &analysis->algebra);
  uint32_t level = analysis->loops[top].level;
  uint32_t bytes = PM_TYPE_BYTES(analysis->nest->nodes.at[ref].type);
  pm_access *access = PM_NEW(variant->arena, pm_access, 1);
  const pm_poly *counter = pm_poly_counter(&algebra, level);
  if (algebra.own) /* the analysis has no such counter */
    return;
  *access = (pm_access){.address = pm_poly_scale(&algebra, counter, bytes),
                        .stride = pm_poly_constant(&algebra, bytes),
                        .node = ref,
                        .bytes = bytes,
                        .write = write};
  pm_shape *shape = pm_edit_shape(variant, variant->loop);
  pm_access_shape *stream = PM_PUSH(variant->arena, shape->accesses);
  *stream = (pm_access_shape){access, 1, .limit_bytes = INFINITY, .array = pm_hash_mix(top, ref)};
  stream->strides[level] = bytes;
  pm_start_access_at(shape, stream, 0);
}

static void add_streams(const pm_subject *subject, pm_variant *variant, uint32_t top,
                        const pm_distribution *plan) {
  const pm_analysis *analysis = subject->analysis;
  const pm_loop *range = &subject->nest->loops.at[variant->loop];
  PM_EACH(ref, plan->expanded) {
    int own = pm_loop_of(analysis, *ref);
    bool starts = subject->nest->nodes.at[*ref].op == PM_OP_PHI &&
                  analysis->loops[own].parent == (int)variant->loop;
    if (pm_used_between_p(pm_subject_dependences(subject), *ref, range->first, range->end))
      add_stream(variant, top, *ref, false);
    if (starts || own == (int)variant->loop)
      add_stream(variant, top, *ref, true);
  }
}

/* Returns the sweeps that the own statements of LOOP make: one on each side of its inner loops,
   where there is a store or a variable to start. */
static double sweeps_of(const pm_subject *subject, uint32_t loop, const pm_distribution *plan) {
  pm_ref middle = subject->nest->loops.at[loop + 1].first;
  bool before = false, after = false;
  PM_EACH(ref, plan->expanded)
    before |=
        *ref >= subject->nest->loops.at[loop].first && *ref < subject->nest->loops.at[loop].end;
  PM_EACH(access, subject->analysis->loops[loop].accesses)
    *(access->node < middle ? &before : &after) |= access->write;
  return before + after;
}

void pm_price_inwards(const pm_subject *subject, uint32_t top, const pm_distribution *plan,
                      pm_proposal *out) {
  const pm_loop_info *loops = subject->analysis->loops;
  const pm_variant *after = NULL;
  double before = pm_cycles_within(subject, top), cycles = 0, doubt = 0;
  for (uint32_t loop = top; loop < loops[top].end; loop++) {
    const pm_timed_loop *timed = &subject->timed->loops[loop];
    if (pm_kept_with_p(subject->nest, plan, pm_spine_of(subject, top),
                       subject->nest->loops.at[loop].first) &&
        loop != top) {
      cycles += pm_cycles_within(subject, loop);
      loop = loops[loop].end - 1;
      continue;
    }
    bool leaf = loops[loop].end == loop + 1;
    double sweeps = leaf ? 1 : sweeps_of(subject, loop, plan);
    if (sweeps == 0)
      continue;
    if (leaf && !timed->code.main)
      return;
    pm_variant *variant = turned(subject, top, loop);
    if (!timed->code.main) /* its instructions are counted with another loop's */
      variant->code = *subject->code;
    if (leaf && !pm_run_along(subject, variant, top, plan->legality.conditions.overlaps.count))
      return;
    add_streams(subject, variant, top, plan);
    double own = pm_variant_cycles(variant);
    cycles += timed->iterations * (leaf ? own + pm_stalls_left(subject, variant) : sweeps * own);
    doubt += leaf ? timed->iterations * (pm_cycles_at_worst(variant) - own) : 0;
    if (leaf)
      before += timed->iterations * pm_cycles_to_beat(subject, top, loop) -
                pm_cycles_within(subject, loop);
    after = loop == subject->loop ? variant : after;
  }
  out->speedup = before / cycles;
  out->least = out->speedup * cycles / (cycles + doubt);
  out->covers = top + 1;
  out->after = after;
}

const char *pm_array_words(const pm_subject *subject, uint32_t top, const pm_distribution *plan) {
  pm_strings names = {0};
  bool others = false;
  PM_EACH(ref, plan->expanded) {
    const pm_node *node = &subject->nest->nodes.at[*ref];
    if (node->op == PM_OP_PHI && node->name)
      pm_add_name(subject->arena, &names, node->name);
    else
      others = true;
  }
  if (others)
    pm_add_name(subject->arena, &names,
                names.count ? "any other variable that one part sets for another"
                            : "any variable that one part sets for another");
  const char *counter =
      pm_counter_name(pm_subject_dependences(subject), top, subject->analysis->loops[top].level);
  return !names.count ? ""
                      : pm_format(subject->arena, ", making %s %s over %s",
                                  pm_name_list(subject->arena, &names),
                                  names.count > 1 ? "arrays" : "an array",
                                  counter ? counter : "its iterations");
}
