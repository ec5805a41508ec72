/* Puts together the trip counts and accesses of each loop of a nest. */
#include "analysis/effects.h"

#include "analysis/terms.h"
#include "base/number.h"

/* Node evaluations, per node, after which no further induction variable is sought. */
enum { FUEL_PER_NODE = 32 };

pm_levels pm_own_levels(const pm_loop_info *loop) {
  return ((2U << loop->wheels) - 1) << (loop->level - loop->wheels);
}

uint32_t pm_common_loop(const pm_analysis *analysis, uint32_t a, uint32_t b) {
  while (!pm_inside_p(analysis, b, a) && analysis->loops[a].parent >= 0)
    a = (uint32_t)analysis->loops[a].parent;
  return a;
}

int pm_loop_of(const pm_analysis *analysis, pm_ref ref) {
  return analysis->values->nodes.at[ref].loop;
}

const pm_poly *pm_access_stride(pm_analysis *analysis, const pm_access *access, uint32_t level) {
  const pm_poly *rest;
  const pm_poly *slope;
  if (access->indirect >> level & 1 ||
      !pm_poly_split(&analysis->algebra, access->address, level, &rest, &slope))
    return NULL;
  return slope->varies >> level & 1 || slope->approximate ? NULL : slope;
}

static double weight_under(const pm_nest *nest, pm_ref guard) {
  return guard ? nest->nodes.at[guard].weight : 1;
}

static void start_values(pm_arena *arena, pm_analysis *analysis) {
  const pm_nest *nest = analysis->nest;
  pm_values *values = analysis->values = PM_NEW(arena, pm_values, 1);
  values->analysis = analysis;
  values->algebra = &analysis->algebra;
  values->exits = PM_NEW(arena, pm_exits, nest->loops.count);
  values->fuel = FUEL_PER_NODE * nest->nodes.count;
  values->nodes.at = PM_NEW(arena, pm_work_node, nest->nodes.count);
  values->nodes.count = values->nodes.capacity = nest->nodes.count;
  for (pm_ref ref = 0; ref < nest->nodes.count; ref++)
    values->nodes.at[ref] = (pm_work_node){.node = nest->nodes.at[ref], .loop = -1};
  for (pm_ref ref = 0; analysis->exact && ref < nest->nodes.count; ref++)
    values->nodes.at[ref].premises = PM_NEW(arena, pm_premise, PM_PREMISES);
  for (uint32_t index = 0; index < nest->loops.count; index++)
    for (pm_ref ref = nest->loops.at[index].first; ref < nest->loops.at[index].end; ref++)
      values->nodes.at[ref].loop = (int)index;
}

static void lay_out_levels(pm_analysis *analysis) {
  const pm_nest *nest = analysis->nest;
  for (uint32_t index = 0; index < nest->loops.count; index++) {
    pm_loop_info *info = &analysis->loops[index];
    info->parent = (int)index - 1;
    while (info->parent >= 0 && nest->loops.at[info->parent].depth >= nest->loops.at[index].depth)
      info->parent = analysis->loops[info->parent].parent;
    info->end = pm_loop_subtree_end(nest, index);
    info->level = info->parent < 0 ? 0 : analysis->loops[info->parent].level + 1;
    info->weight = weight_under(nest, nest->loops.at[index].guard);
    if (nest->loops.at[index].flags & (PM_LOOP_PARALLEL | PM_LOOP_SIMD | PM_LOOP_OFFLOADED) &&
        (nest->loops.at[index].directive || nest->loops.at[index].flags & PM_LOOP_PARALLEL))
      pm_find_wheels(analysis->values, index);
  }
}

/* The step of an outer loop's variable may need the count of an inner loop, and that count the
   variable.  Starting from the outside, the variable cancels out of the count. */
static void solve_outer_variables(pm_analysis *analysis) {
  pm_values *values = analysis->values;
  for (uint32_t depth = 0, found = 1; found; depth++) {
    found = 0;
    for (pm_ref ref = 1; ref < values->nodes.count; ref++) {
      const pm_work_node *work = &values->nodes.at[ref];
      if (work->node.op != PM_OP_PHI || analysis->nest->loops.at[work->loop].depth < depth ||
          analysis->loops[work->loop].end == (uint32_t)work->loop + 1)
        continue;
      found++;
      if (analysis->nest->loops.at[work->loop].depth == depth && pm_integral_p(&work->node))
        pm_value_in(values, ref, work->loop);
    }
  }
}

/* Returns the levels along which ADDRESS goes from row to row through a table of pointers. */
static pm_levels indirect_levels(const pm_algebra *algebra, const pm_poly *address) {
  pm_levels levels = 0;
  for (const pm_term *term = address->terms; term < address->terms + address->count; term++)
    levels |= pm_by_rows_p(algebra, term) ? pm_term_levels(algebra, term) : 0;
  return levels;
}

static void count_trips(pm_analysis *analysis, uint32_t index) {
  pm_loop_info *info = &analysis->loops[index];
  pm_exits exits = pm_exits_of(analysis->values, index);
  info->early_exit = exits.early;
  info->tests_first = !exits.at_bottom;
  if (exits.completed)
    info->trips = pm_poly_offset(&analysis->algebra, exits.completed, exits.at_bottom);
  /* Rows need not be of one length, as in a vector of vectors. */
  if (info->trips && indirect_levels(&analysis->algebra, info->trips))
    info->trips = pm_poly_data(&analysis->algebra, info->trips->varies);
  PM_EACH(wheel, analysis->values->wheels)
    if (pm_loop_of(analysis, wheel->phi) == (int)index && info->level - wheel->level < info->wheels)
      info->wheel_trips[info->level - wheel->level] = pm_wheel_trips(analysis->values, wheel);
}

static void add_access(pm_analysis *analysis, pm_ref ref, pm_map *seen) {
  const pm_work_node *work = &analysis->values->nodes.at[ref];
  pm_arena *arena = analysis->algebra.arena;
  pm_loop_info *info = &analysis->loops[work->loop];
  const pm_poly *address = pm_address_of(analysis->values, ref);
  const pm_atom *base = &analysis->algebra.atoms.at[pm_poly_base(&analysis->algebra, address)];
  pm_access access = {.address = address,
                      .array = pm_equal(base->name, "") ? "this" : base->name,
                      .node = ref,
                      .bytes = PM_TYPE_BYTES(work->node.type),
                      .write = work->node.op == PM_OP_STORE,
                      .nontemporal = work->node.flags & PM_NODE_NONTEMPORAL,
                      .indirect = indirect_levels(&analysis->algebra, address),
                      .weight = weight_under(analysis->nest, work->node.guard),
                      .object_bytes = base->object_bytes};
  if (!access.bytes || (!access.array && !address->varies))
    return; /* nothing, or a variable of the compiler's */
  uint64_t key = pm_hash_mix(pm_poly_hash(address), (uint64_t)work->loop << 33 |
                                                        (uint64_t)access.bytes << 1 | access.write);
  uint32_t twin = pm_map_get(seen, key);
  if (twin) {
    pm_access *first = &info->accesses.at[twin - 1];
    first->weight = pm_min(1, first->weight + access.weight);
    return;
  }
  *PM_PUSH(arena, info->accesses) = access;
  pm_map_set(arena, seen, key, info->accesses.count);
}

bool pm_guessed_guard_p(const pm_node *node) {
  return node->op == PM_OP_GUARD && !(node->flags & PM_NODE_GIVEN) &&
         node->weight >= PM_COLD_WEIGHT && node->weight <= 1 - PM_COLD_WEIGHT;
}

static void add_node(pm_analysis *analysis, pm_ref ref, pm_map *seen) {
  const pm_work_node *work = &analysis->values->nodes.at[ref];
  const pm_node *node = &work->node;
  pm_loop_info *info = &analysis->loops[work->loop];
  if (node->op == PM_OP_STORE || (node->op == PM_OP_LOAD && !node->memvar))
    add_access(analysis, ref, seen);
  if (node->op == PM_OP_CALL && weight_under(analysis->nest, node->guard) >= PM_COLD_WEIGHT)
    info->calls = true;
  if (pm_guessed_guard_p(node) && !(analysis->nest->loops.at[work->loop].flags & PM_LOOP_PROFILED))
    info->guessed_branches = true;
  if (node->op == PM_OP_INDEX && node->value > 0 && !node->guard) {
    pm_bound bound = {pm_value_in(analysis->values, node->b, work->loop), (double)node->value};
    if (!bound.index->irregular)
      *PM_PUSH(analysis->algebra.arena, info->bounds) = bound;
  }
}

static pm_analysis *analyse(pm_arena *arena, const pm_nest *nest, const bool *distrusted) {
  pm_analysis *analysis = PM_NEW(arena, pm_analysis, 1);
  analysis->nest = nest;
  analysis->loops = PM_NEW(arena, pm_loop_info, nest->loops.count);
  pm_algebra_start(&analysis->algebra, arena);
  analysis->exact = distrusted;
  start_values(arena, analysis);
  analysis->values->distrusted = distrusted;
  lay_out_levels(analysis);
  pm_promote_memvars(analysis->values);
  if (distrusted)
    pm_demote_memvars(analysis->values);
  /* In order, no chain of values from outside is too long to follow. */
  for (pm_ref ref = 1; distrusted && ref < nest->loops.at[0].first; ref++)
    if (pm_integral_p(&nest->nodes.at[ref]))
      pm_value_in(analysis->values, ref, -1);
  solve_outer_variables(analysis);
  for (pm_ref ref = 1; distrusted && ref < analysis->values->nodes.count; ref++) {
    const pm_work_node *work = &analysis->values->nodes.at[ref];
    if (pm_integral_p(&work->node) && work->node.op != PM_OP_STORE)
      pm_value_in(analysis->values, ref, work->loop);
  }
  for (uint32_t index = 0; index < nest->loops.count; index++)
    count_trips(analysis, index);

  pm_map seen = {0};
  for (pm_ref ref = nest->loops.at[0].first; ref < nest->nodes.count; ref++)
    add_node(analysis, ref, &seen);
  /* A memvar that went into an address or a trip count is bookkeeping, not data. */
  for (pm_ref ref = nest->loops.at[0].first; ref < nest->nodes.count; ref++) {
    const pm_work_node *work = &analysis->values->nodes.at[ref];
    if (work->node.op == PM_OP_LOAD && work->node.memvar && !work->value)
      add_access(analysis, ref, &seen);
  }
  return analysis;
}

pm_analysis *pm_analyse(pm_arena *arena, const pm_nest *nest) {
  return analyse(arena, nest, NULL);
}

pm_analysis *pm_analyse_exactly(pm_arena *arena, const pm_nest *nest, const bool *distrusted) {
  return analyse(arena, nest, distrusted);
}
