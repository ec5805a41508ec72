/* Divides a loop into sweeps.  The levels of a sweep are those along which its stores move; they
   must be its outermost ones, and counted in the same way each time.  In a time loop, loops over j,
   i and k that store b[j][i] are a sweep of two dimensions, with k inside each cell.  A loop beside
   them that stores b[0][i] has fewer, and so is a boundary. */
#include "gpu/stencil/search.h"

#include "ir/calls.h"
#include "ir/copy.h"

static bool bulk_copy_p(const pm_search *search, pm_ref ref) {
  const pm_node *node = pm_search_node(search, ref);
  if (node->op == PM_OP_STORE)
    return PM_TYPE_KIND(node->type) == PM_AGGREGATE &&
           pm_search_node(search, node->b)->op == PM_OP_LOAD;
  return node->c && pm_call_traits(node) & PM_CALL_COPIES;
}

static bool check_effects(pm_search *search, pm_ref first, pm_ref end) {
  for (pm_ref ref = first; ref < end; ref++) {
    const pm_node *node = pm_search_node(search, ref);
    if (node->op == PM_OP_CALL && !pm_harmless_call_p(node) &&
        !(pm_loop_of(search->analysis, ref) == search->time_loop && bulk_copy_p(search, ref)))
      return PM_DISQUALIFY(search, "line %u calls %s", node->line,
                           node->name ? node->name : "a function through a pointer");
    if (node->op == PM_OP_OTHER && pm_equal(node->name, "asm"))
      return PM_DISQUALIFY(search, "it contains inline assembly");
  }
  return true;
}

/* Finds the levels along which all the stores of SWEEP move. */
static bool find_levels(pm_search *search, pm_sweep *sweep) {
  pm_levels inside = ~0U << pm_levels_outside(search->analysis, (uint32_t)sweep->loop);
  PM_EACH_NODE(ref, *sweep) {
    if (!pm_search_data_p(search, ref, PM_OP_STORE))
      continue;
    uint32_t line = pm_search_node(search, ref)->line;
    const pm_poly *address = pm_address_of(search->values, ref);
    pm_levels levels = address->varies & inside;
    if (address->irregular & inside || address->approximate)
      return PM_DISQUALIFY(search, "line %u stores at a place that depends on data", line);
    if (!levels)
      return PM_DISQUALIFY(search, "line %u stores at one place in every iteration", line);
    if (sweep->store && levels != sweep->grid)
      return PM_DISQUALIFY(search, "the stores at lines %u and %u follow different loops",
                           pm_search_node(search, sweep->store)->line, line);
    sweep->grid = levels;
    sweep->store = sweep->store ? sweep->store : ref;
  }
  return sweep->store || PM_DISQUALIFY(search, "the loop at line %u stores no cells",
                                       pm_search_line(search, (uint32_t)sweep->loop));
}

static bool check_grid_loop(pm_search *search, uint32_t loop, pm_sweep *sweep, pm_levels moving) {
  const pm_loop_info *info = &search->analysis->loops[loop];
  uint32_t line = pm_search_line(search, loop);
  if ((sweep->grid & pm_own_levels(info)) != pm_own_levels(info))
    return PM_DISQUALIFY(search, "the stores do not move with the loop at line %u", line);
  pm_ref guard = search->analysis->nest->loops.at[loop].guard;
  const pm_poly *test = guard ? pm_value_in(search->values, guard, info->parent) : NULL;
  if (test && !(pm_number_p(test) && test->count))
    search->stencil->no_ghost_zones =
        pm_format(search->arena, "the loop at line %u is under a test", line);
  for (uint32_t level = info->level - info->wheels; level <= info->level; level++) {
    const pm_poly *trips = pm_trips_at(search->algebra, search->analysis, loop, level);
    if (!trips || info->early_exit)
      return PM_DISQUALIFY(search, "the loop at line %u is not counted", line);
    if (trips->varies & moving || trips->approximate)
      return PM_DISQUALIFY(search, "the length of the loop at line %u changes", line);
    sweep->loops[level] = loop;
  }
  return true;
}

static bool find_grid_loops(pm_search *search, pm_sweep *sweep) {
  const pm_loop_info *loops = search->analysis->loops;
  if (__builtin_popcount(sweep->grid) > PM_STENCIL_DIMENSIONS)
    return PM_DISQUALIFY(search, "the sweep at line %u has more than three dimensions",
                         pm_search_line(search, (uint32_t)sweep->loop));
  sweep->body = pm_loop_of(search->analysis, sweep->store);
  while (sweep->body > sweep->loop && !(sweep->grid & pm_own_levels(&loops[sweep->body])))
    sweep->body = loops[sweep->body].parent;
  for (int loop = sweep->body; loop >= sweep->loop; loop = loops[loop].parent)
    if (!check_grid_loop(search, (uint32_t)loop, sweep,
                         (~0U << pm_levels_outside(search->analysis, (uint32_t)sweep->loop)) |
                             search->time))
      return false;
  const pm_loop *body = &search->analysis->nest->loops.at[sweep->body];
  PM_EACH_NODE(ref, *sweep)
    if ((ref < body->first || ref >= body->end) && pm_search_data_p(search, ref, PM_OP_STORE))
      return PM_DISQUALIFY(search, "the loop at line %u holds more than one sweep",
                           pm_search_line(search, (uint32_t)sweep->loop));
  return true;
}

static pm_sweep *add_sweep(pm_search *search, int loop, pm_ref first, pm_ref end) {
  if (search->stencil->sweeps.count == PM_MAX_SWEEPS) {
    search->why = pm_format(search->arena, "a step has more than %d sweeps", PM_MAX_SWEEPS);
    return NULL;
  }
  pm_sweep *sweep = PM_PUSH(search->arena, search->stencil->sweeps);
  *sweep = (pm_sweep){.loop = loop, .first = first, .end = end, .levels = {-1, -1, -1}, .flat = -1};
  return sweep;
}

static bool stores_p(const pm_search *search, const pm_loop *loop) {
  PM_EACH_NODE(ref, *loop)
    if (pm_search_data_p(search, ref, PM_OP_STORE))
      return true;
  return false;
}

static bool add_loop(pm_search *search, uint32_t index) {
  const pm_loop *loop = &search->analysis->nest->loops.at[index];
  pm_sweep *sweep = add_sweep(search, (int)index, loop->first, loop->end);
  return sweep && find_levels(search, sweep) && find_grid_loops(search, sweep);
}

/* Adds the statements of the time loop from FIRST up to STORE. */
static bool add_statement(pm_search *search, pm_ref first, pm_ref store) {
  pm_sweep *sweep = add_sweep(search, -1, first, store + 1);
  if (!sweep)
    return false;
  sweep->body = search->time_loop;
  sweep->store = store;
  sweep->call = bulk_copy_p(search, store) ? store : 0;
  return true;
}

static bool divide_step(pm_search *search) {
  const pm_nest *nest = search->analysis->nest;
  pm_ref first = nest->loops.at[search->time_loop].first;
  for (pm_body_walk at = pm_walk_body(nest, (uint32_t)search->time_loop); pm_walk_on(&at);)
    if (at.inner) {
      /* A loop without stores, such as one for a norm, only reads the fields. */
      if (stores_p(search, &nest->loops.at[at.inner]) && !add_loop(search, at.inner))
        return false;
      first = at.next;
    } else if (pm_search_data_p(search, at.ref, PM_OP_STORE) || bulk_copy_p(search, at.ref)) {
      if (!add_statement(search, first, at.ref))
        return false;
      first = at.next;
    }
  return true;
}

/* A loop over a boundary may set both faces.  Each of its stores ends a sweep. */
static bool split_boundaries(pm_search *search) {
  pm_stencil *stencil = search->stencil;
  for (uint32_t i = 0; i < stencil->sweeps.count; i++) {
    pm_ref store = stencil->sweeps.at[i].store;
    pm_ref next = store + 1;
    while (next < stencil->sweeps.at[i].end && !pm_search_data_p(search, next, PM_OP_STORE))
      next++;
    if (!stencil->sweeps.at[i].boundary || next >= stencil->sweeps.at[i].end)
      continue;
    if (!add_sweep(search, -1, 0, 0))
      return false;
    for (uint32_t later = stencil->sweeps.count - 1; later > i; later--)
      stencil->sweeps.at[later] = stencil->sweeps.at[later - 1];
    stencil->sweeps.at[i].end = stencil->sweeps.at[i + 1].first = store + 1;
    stencil->sweeps.at[i + 1].store = next;
  }
  return true;
}

bool pm_find_sweeps(pm_search *search) {
  pm_stencil *stencil = search->stencil;
  const pm_loop *loop = &search->analysis->nest->loops.at[stencil->loop];
  if (!check_effects(search, loop->first, loop->end) ||
      !(search->time_loop < 0 ? add_loop(search, stencil->loop) : divide_step(search)))
    return false;
  PM_EACH(sweep, stencil->sweeps) {
    uint32_t dimensions = (uint32_t)__builtin_popcount(sweep->grid);
    stencil->dimensions = dimensions > stencil->dimensions ? dimensions : stencil->dimensions;
  }
  PM_EACH(sweep, stencil->sweeps)
    sweep->boundary =
        !sweep->call && (uint32_t)__builtin_popcount(sweep->grid) < stencil->dimensions;
  return stencil->dimensions ? split_boundaries(search)
                             : PM_DISQUALIFY(search, "no loop in it sweeps over an array");
}
