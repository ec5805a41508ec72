/* Puts together the trip counts and accesses of each loop of a nest. */
#include "analysis/making.h"
#include "analysis/subscripts.h"
#include "ir/calls.h"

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

pm_levels pm_enclosing_levels(const pm_analysis *analysis, int loop) {
  return loop < 0 ? 0 : (2U << analysis->loops[loop].level) - 1;
}

const pm_poly *pm_stride_at(pm_algebra *algebra, const pm_access *access, uint32_t level) {
  const pm_poly *slope = pm_poly_slope(algebra, access->address, level, NULL);
  return slope && !slope->approximate && !(access->indirect >> level & 1) ? slope : NULL;
}

const pm_poly *pm_trips_at(pm_algebra *algebra, const pm_analysis *analysis, uint32_t loop,
                           uint32_t level) {
  const pm_loop_info *info = &analysis->loops[loop];
  if (info->level - level < info->wheels)
    return info->wheel_trips[info->level - level];
  const pm_poly *trips = info->trips;
  for (uint32_t wheel = 0; trips && wheel < info->wheels; wheel++) {
    const pm_poly *turn = info->wheel_trips[wheel];
    if (!turn)
      return NULL;
    const pm_poly *rest = trips;
    const pm_poly *quotient = pm_poly_divide(algebra, &rest, turn);
    trips = rest->count ? pm_poly_function(algebra, PM_OP_DIV, trips, turn, NULL) : quotient;
  }
  return trips;
}

void pm_mark_inputs(pm_arena *arena, const pm_analysis *analysis, bool *marked, bool guards) {
  pm_indices pending = {0};
  for (pm_ref ref = 1; ref < analysis->nodes.count; ref++)
    if (marked[ref])
      *PM_PUSH(arena, pending) = ref;
  while (pending.count) {
    const pm_work_node *work = &analysis->nodes.at[pending.at[--pending.count]];
    pm_ref inputs[] = {work->same_as, work->node.a, work->node.b, work->node.c,
                       guards ? work->node.guard : 0};
    for (size_t i = 0; i < PM_COUNT_OF(inputs); i++) {
      if (!marked[inputs[i]])
        *PM_PUSH(arena, pending) = inputs[i];
      marked[inputs[i]] = true;
    }
  }
}

static void lay_out_nodes(pm_values *values) {
  pm_analysis *analysis = &values->making->analysis;
  const pm_nest *nest = analysis->nest;
  values->own = pm_reserve(values->algebra->arena, nest->nodes.count, sizeof *values->own);
  analysis->nodes = values->nodes =
      (pm_work_nodes){values->own, nest->nodes.count, nest->nodes.count};
  for (pm_ref ref = 0; ref < nest->nodes.count; ref++)
    values->own[ref] = (pm_work_node){.node = nest->nodes.at[ref], .loop = -1};
  for (uint32_t index = 0; index < nest->loops.count; index++)
    PM_EACH_NODE(ref, nest->loops.at[index])
      values->own[ref].loop = (int)index;
}

static void lay_out_levels(pm_values *values) {
  const pm_nest *nest = values->analysis->nest;
  pm_loop_info *loops = values->making->loops;
  for (uint32_t index = 0; index < nest->loops.count; index++) {
    const pm_loop *loop = &nest->loops.at[index];
    pm_loop_info *info = &loops[index];
    info->parent = (int)index - 1;
    while (info->parent >= 0 && nest->loops.at[info->parent].depth >= loop->depth)
      info->parent = loops[info->parent].parent;
    info->end = pm_loop_subtree_end(nest, index);
    info->level = info->parent < 0 ? 0 : loops[info->parent].level + 1;
    if (loop->flags & PM_LOOP_PARALLEL ||
        (loop->flags & (PM_LOOP_SIMD | PM_LOOP_OFFLOADED) && loop->directive))
      pm_find_wheels(values, index);
  }
}

/* The step of an outer loop's variable may need the count of an inner loop, and that count the
   variable.  Starting from the outside, the variable cancels out of the count. */
static void solve_outer_variables(pm_values *values) {
  const pm_analysis *analysis = values->analysis;
  for (uint32_t depth = 0, found = 1; found; depth++) {
    found = 0;
    for (pm_ref ref = 1; ref < analysis->nodes.count; ref++) {
      const pm_work_node *work = &values->nodes.at[ref];
      if (work->node.op != PM_OP_PHI || analysis->nest->loops.at[work->loop].depth < depth ||
          analysis->loops[work->loop].end == (uint32_t)work->loop + 1)
        continue;
      found++;
      if (analysis->nest->loops.at[work->loop].depth == depth && pm_integral_p(&work->node))
        pm_value_of(values, ref);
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

static void count_trips(pm_values *values, uint32_t index) {
  pm_loop_info *info = &values->making->loops[index];
  pm_exits exits = pm_exits_of(values, index);
  info->completed = exits.completed;
  info->early_exit = exits.early;
  info->tests_first = !exits.at_bottom;
  if (exits.completed)
    info->trips = pm_poly_offset(values->algebra, exits.completed, exits.at_bottom);
  /* Rows need not be of one length, as in a vector of vectors. */
  if (info->trips && indirect_levels(values->algebra, info->trips))
    info->trips = pm_poly_data(values->algebra, info->trips->varies);
  if (!info->trips && !values->analysis->exact)
    info->scaling = pm_scaling_of(values, index);
  PM_EACH(wheel, values->analysis->wheels)
    if (values->nodes.at[wheel->phi].loop == (int)index &&
        info->level - wheel->level < info->wheels)
      info->wheel_trips[info->level - wheel->level] = pm_wheel_trips(values, wheel);
}

typedef PM_ARRAY(pm_access) access_list;

/* ACCESS has its address, node, bytes and direction. */
static void add_access(pm_values *values, pm_access access, access_list *lists, pm_map *seen) {
  pm_ref ref = access.node;
  const pm_work_node *work = &values->nodes.at[ref];
  pm_algebra *algebra = values->algebra;
  pm_loop_info *info = &values->making->loops[work->loop];
  access_list *list = &lists[work->loop];
  const pm_poly *address = access.address;
  const pm_atom *base = pm_base_atom(values, address);
  access.array = pm_equal(base->name, "") ? "this" : base->name;
  access.nontemporal = work->node.flags & PM_NODE_NONTEMPORAL;
  access.indirect = indirect_levels(algebra, address);
  access.object_bytes = base->object_bytes;
  if (!access.bytes || (!access.array && !address->varies))
    return; /* nothing, or a variable of the compiler's */
  uint64_t key = pm_hash_mix(pm_poly_hash(address), (uint64_t)work->loop << 33 |
                                                        (uint64_t)access.bytes << 1 | access.write);
  uint32_t first = pm_map_get(seen, key);
  if (first) {
    pm_ref *twin = pm_array_push(algebra->arena, &list->at[first - 1].twins, sizeof *twin);
    *twin = ref;
    return;
  }
  access.stride = pm_stride_at(algebra, &access, info->level);
  *PM_PUSH(algebra->arena, *list) = access;
  pm_map_set(algebra->arena, seen, key, list->count);
  info->accesses.at = list->at;
  info->accesses.count = list->count;
}

static pm_access access_of(pm_values *values, pm_ref ref) {
  const pm_node *node = &values->analysis->nest->nodes.at[ref];
  return (pm_access){pm_address_of(values, ref), .node = ref, .bytes = PM_TYPE_BYTES(node->type),
                     .write = node->op == PM_OP_STORE};
}

/* To clear or copy a record is an access like any other. */
static void add_block(pm_values *values, pm_ref ref, access_list *lists, pm_map *seen) {
  const pm_node *call = &values->analysis->nest->nodes.at[ref];
  uint32_t bytes = pm_fixed_block_bytes(values->analysis->nest, call);
  for (int write = !(pm_call_traits(call) & PM_CALL_COPIES); bytes && write <= 1; write++)
    add_access(
        values,
        (pm_access){pm_value_in(values, write ? call->a : call->b, values->nodes.at[ref].loop),
                    .node = ref, .bytes = bytes, .write = write},
        lists, seen);
}

static void add_bound(pm_values *values, const pm_work_node *work) {
  const pm_poly *index = pm_value_in(values, work->node.b, work->loop);
  if (index->irregular)
    return;
  pm_bound *bound = pm_array_push(values->algebra->arena, &values->making->loops[work->loop].bounds,
                                  sizeof *bound);
  *bound = (pm_bound){index, (double)work->node.value};
}

static void find_accesses(pm_values *values) {
  const pm_nest *nest = values->analysis->nest;
  access_list *lists = PM_NEW(values->algebra->arena, access_list, nest->loops.count);
  pm_map seen = {0}; /* hash of an access -> 1 + its position in its list */
  for (pm_ref ref = nest->loops.at[0].first; ref < nest->nodes.count; ref++) {
    const pm_node *node = &nest->nodes.at[ref];
    if (node->op == PM_OP_STORE || (node->op == PM_OP_LOAD && !node->memvar))
      add_access(values, access_of(values, ref), lists, &seen);
    if (node->op == PM_OP_CALL && !values->analysis->exact)
      add_block(values, ref, lists, &seen);
    if (node->op == PM_OP_INDEX && node->value > 0 && !node->guard && !values->analysis->exact)
      add_bound(values, &values->nodes.at[ref]);
  }
  /* A memvar that went into an address or a trip count is bookkeeping, not data. */
  for (pm_ref ref = nest->loops.at[0].first; ref < nest->nodes.count; ref++) {
    const pm_work_node *work = &values->nodes.at[ref];
    if (work->node.op == PM_OP_LOAD && work->node.memvar && !work->value)
      add_access(values, access_of(values, ref), lists, &seen);
  }
}

/* Gives the integers before the node END their values. */
static void evaluate_all(pm_values *values, pm_ref end) {
  for (pm_ref ref = 1; ref < end; ref++)
    if (pm_integral_p(&values->nodes.at[ref].node) && values->nodes.at[ref].node.op != PM_OP_STORE)
      pm_value_of(values, ref);
}

static const pm_analysis *analyse(pm_arena *arena, const pm_nest *nest, const bool *distrusted) {
  pm_making making = {.loops = PM_NEW(arena, pm_loop_info, nest->loops.count),
                      .exits = PM_NEW(arena, pm_exits, nest->loops.count)};
  pm_analysis *analysis = &making.analysis;
  *analysis = (pm_analysis){
      .nest = nest, .loops = making.loops, .exact = distrusted, .distrusted = distrusted};
  pm_values *values = &(pm_values){.analysis = analysis,
                                   .algebra = PM_NEW(arena, pm_algebra, 1),
                                   .fuel = FUEL_PER_NODE * nest->nodes.count,
                                   .making = &making};
  pm_algebra_start(values->algebra, arena);
  lay_out_nodes(values);
  lay_out_levels(values);
  pm_promote_memvars(values);
  if (analysis->exact) {
    analysis->premises = making.premises =
        PM_NEW(arena, pm_premise, (size_t)analysis->nodes.count * PM_PREMISES);
    pm_demote_memvars(values);
    /* In order, no chain of values from outside is too long to follow. */
    evaluate_all(values, nest->loops.at[0].first);
  }
  solve_outer_variables(values);
  if (analysis->exact)
    evaluate_all(values, analysis->nodes.count);
  for (uint32_t index = 0; index < nest->loops.count; index++)
    count_trips(values, index);
  find_accesses(values);
  if (!analysis->exact)
    pm_find_counter_tests(values);
  return pm_analysis_with(values);
}

const pm_analysis *pm_analyse(pm_arena *arena, const pm_nest *nest) {
  return analyse(arena, nest, NULL);
}

const pm_analysis *pm_analyse_exactly(pm_arena *arena, const pm_nest *nest,
                                      const bool *distrusted) {
  return analyse(arena, nest, distrusted);
}
