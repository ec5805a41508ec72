/* Runs the stages of recognition, and looks at what passes between cells outside the arrays. */
#include "gpu/stencil/search.h"

#include <string.h>

const pm_stencil_reference *pm_stencil_reference_at(const pm_stencil *stencil, pm_ref node) {
  PM_EACH(sweep, stencil->sweeps)
    for (uint32_t i = 0; node >= sweep->first && node < sweep->end && i < sweep->references.count;
         i++)
      if (sweep->references.at[i].node == node)
        return &sweep->references.at[i];
  return NULL;
}

/* Whether PHI is neither a counter nor an exchanged pointer, nor within one cell. */
static bool carries_p(pm_search *search, pm_ref phi) {
  int loop = pm_loop_of(search->analysis, phi);
  bool outer = false; /* its loop runs over cells, or is the time loop */
  PM_EACH(sweep, search->stencil->sweeps)
    outer |= loop >= (int)search->stencil->loop && pm_within_p(search->analysis, sweep->body, loop);
  return outer &&
         (pm_swapped_phi_p(search->analysis, phi) ? loop != search->time_loop
                                                  : !pm_induction_phi_p(search->values, phi));
}

/* Returns, for each node, a PHI that carries a value to it from cell to cell, or 0. */
static const pm_ref *find_carriers(pm_search *search) {
  const pm_values *values = search->values;
  const pm_loop *loop = &search->analysis->nest->loops.at[search->stencil->loop];
  pm_ref *carrier = PM_NEW(search->arena, pm_ref, values->nodes.count);
  bool *read = PM_NEW(search->arena, bool, values->nodes.count); /* not so a memvar's unused PHI */
  memset(read, true, search->analysis->nest->nodes.count);
  pm_mark_inputs(search->arena, search->analysis, read, false);
  /* The PHIs of variables in memory come last, and values go round inner loops: hence two rounds.
   */
  for (int round = 0; round < 2; round++)
    for (pm_ref ref = loop->first; ref < values->nodes.count; ref++) {
      const pm_node *node = pm_search_node(search, ref);
      if (node->op == PM_OP_PHI && read[ref] && carries_p(search, ref)) {
        if (!search->stencil->no_ghost_zones)
          search->stencil->no_ghost_zones =
              pm_format(search->arena, "the loop at line %u accumulates a value",
                        pm_search_line(search, (uint32_t)pm_loop_of(search->analysis, ref)));
        carrier[ref] = pm_loop_of(search->analysis, ref) == search->time_loop ? 0 : ref;
        continue;
      }
      pm_ref inputs[] = {node->a, node->b, node->c, node->guard, values->nodes.at[ref].same_as};
      for (size_t i = 0; i < PM_COUNT_OF(inputs) && !carrier[ref]; i++)
        carrier[ref] = carrier[inputs[i]];
    }
  return carrier;
}

static bool check_carried(pm_search *search) {
  const pm_ref *carrier = find_carriers(search);
  PM_EACH(sweep, search->stencil->sweeps)
    PM_EACH(reference, sweep->references) {
      pm_ref phi = carrier[reference->node];
      int loop = pm_loop_of(search->analysis, phi);
      if (phi && sweep->loop >= 0 && loop >= sweep->loop)
        return PM_DISQUALIFY(search, "the loop at line %u carries a value from cell to cell",
                             pm_search_line(search, (uint32_t)loop));
    }
  return true;
}

static bool field_root_p(const pm_search *search, pm_ref load) {
  pm_ref root = pm_access_root(search->analysis, load);
  PM_EACH(array, search->stencil->arrays)
    if (array->field && array->root == root &&
        !pm_separate_members_p(search->analysis, load, array->example))
      return PM_TYPE_KIND(pm_search_node(search, load)->type) != PM_POINTER;
  return false;
}

/* Returns a load of a field that is outside the sweeps, or whose value leaves its sweep; or 0. */
static pm_ref find_escaping_load(pm_search *search) {
  const pm_stencil *stencil = search->stencil;
  pm_ref *source = PM_NEW(search->arena, pm_ref, search->analysis->nodes.count);
  const pm_sweep *sweep = stencil->sweeps.at;
  PM_EACH_NODE(ref, search->analysis->nest->loops.at[stencil->loop]) {
    const pm_node *node = pm_search_node(search, ref);
    sweep += ref >= sweep->end && sweep + 1 < stencil->sweeps.at + stencil->sweeps.count;
    bool inside = ref >= sweep->first && ref < sweep->end;
    if (pm_search_data_p(search, ref, PM_OP_LOAD) && field_root_p(search, ref))
      source[ref] = ref;
    for (pm_ref inputs[] = {ref, node->a, node->b, node->c, node->guard}, i = 0; i < 5; i++) {
      pm_ref load = source[inputs[i]];
      if (load &&
          (!inside || load < sweep->first ||
           (node->op == PM_OP_EXIT && pm_loop_of(search->analysis, ref) == search->time_loop)))
        return load;
      source[ref] = load ? load : source[ref];
    }
  }
  return 0;
}

static bool describe_steps(pm_search *search) {
  pm_stencil *stencil = search->stencil;
  const pm_loop_info *info = &search->analysis->loops[stencil->loop];
  int reach = 0;
  for (int d = 0; d < PM_STENCIL_DIMENSIONS; d++)
    reach += stencil->halo.below[d] + stencil->halo.above[d];
  if (!reach)
    return PM_DISQUALIFY(search,
                         "no sweep reads the neighbours of a cell in an array that changes");
  stencil->form = PM_STENCIL_SWEEPS;
  PM_EACH(sweep, stencil->sweeps)
    if (!sweep->boundary)
      stencil->form =
          sweep->copy && sweep > stencil->sweeps.at ? PM_STENCIL_COPY_BACK : PM_STENCIL_SWEEPS;
  for (uint32_t index = 0; index < stencil->arrays.count; index++)
    if (stencil->arrays.at[index].field && stencil->arrays.at[index].next != index)
      stencil->form = PM_STENCIL_SWAP;
  pm_ref load = find_escaping_load(search);
  if (!info->trips || info->early_exit)
    stencil->no_ghost_zones =
        pm_format(search->arena, "the loop at line %u may stop after any step",
                  pm_search_line(search, stencil->loop));
  else if (load && !stencil->no_ghost_zones)
    stencil->no_ghost_zones =
        pm_format(search->arena, "what line %u reads is used outside its sweep",
                  pm_search_node(search, load)->line);
  return true;
}

static const pm_stencil *recognise(pm_values *values, uint32_t loop, bool in_time,
                                   const char **why) {
  const pm_analysis *analysis = values->analysis;
  pm_arena *arena = values->algebra->arena;
  pm_stencil *stencil = PM_NEW(arena, pm_stencil, 1);
  stencil->loop = loop;
  pm_search search = {.analysis = analysis,
                      .values = values,
                      .algebra = values->algebra,
                      .arena = arena,
                      .stencil = stencil,
                      .time_loop = in_time ? (int)loop : -1,
                      .time = in_time ? pm_own_levels(&analysis->loops[loop]) : 0,
                      .variable = pm_find_variables(arena, analysis)};
  bool found = pm_find_sweeps(&search) && pm_lay_out_grid(&search) && pm_link_steps(&search) &&
               check_carried(&search) && (!in_time || describe_steps(&search));
  if (!in_time)
    stencil->no_ghost_zones = "it has no time loop";
  *why = search.why;
  return found ? stencil : NULL;
}

const pm_stencil *pm_find_sweep(pm_values *values, uint32_t loop, const char **why) {
  return recognise(values, loop, false, why);
}

/* Whether some store in an inner loop of LOOP goes over the same memory in each iteration of it. */
static bool repeats_p(const pm_analysis *analysis, uint32_t loop) {
  pm_levels own = pm_own_levels(&analysis->loops[loop]);
  for (uint32_t inner = loop + 1; inner < analysis->loops[loop].end; inner++)
    PM_EACH(access, analysis->loops[inner].accesses)
      if (access->write && access->address->varies > own && !(access->address->varies & own))
        return true;
  return false;
}

/* Returns a store in an inner loop of LOOP that goes back and forth with it, as u[t % 2][i] does.
 */
static const pm_access *find_alternating(const pm_analysis *analysis, uint32_t loop) {
  for (uint32_t inner = loop + 1; inner < analysis->loops[loop].end; inner++)
    PM_EACH(access, analysis->loops[inner].accesses)
      for (uint32_t t = 0; access->write && t < access->address->count; t++)
        for (const uint16_t *index = access->address->terms[t].atoms;
             index < access->address->terms[t].atoms + PM_MAX_DEGREE; index++) {
          const pm_atom *atom = &analysis->algebra.atoms.at[*index];
          if (atom->varies == pm_own_levels(&analysis->loops[loop]) &&
              (atom->op == PM_OP_MOD || atom->op == PM_OP_SELECT))
            return access;
        }
  return NULL;
}

const pm_stencil *pm_find_stencil(pm_values *values, uint32_t loop, const char **why) {
  const pm_analysis *analysis = values->analysis;
  if (repeats_p(analysis, loop))
    return recognise(values, loop, true, why);
  const pm_access *alternating = find_alternating(analysis, loop);
  if (alternating) {
    *why = pm_format(values->algebra->arena,
                     "line %u picks its array by the step, rather than exchange two pointers",
                     analysis->nest->nodes.at[alternating->node].line);
    return NULL;
  }
  const pm_stencil *sweep = pm_find_sweep(values, loop, why);
  if (!sweep)
    return NULL;
  PM_EACH(array, sweep->arrays)
    if (array->offsets.count > 1)
      return sweep;
  *why = "it reads no neighbours of a cell";
  return NULL;
}

const char *pm_describe_stencil(pm_arena *arena, const pm_stencil *stencil) {
  static const char *const forms[] = {"sweep", "stencil with a pointer swap",
                                      "stencil with a copy back", "stencil of alternating sweeps"};
  pm_text text = {.arena = arena};
  pm_text_format(&text, "%u-D %s, halo ", stencil->dimensions, forms[stencil->form]);
  for (uint32_t d = 0; d < stencil->dimensions; d++) {
    int below = stencil->halo.below[d];
    int above = stencil->halo.above[d];
    pm_text_add(&text, d ? " x " : "");
    if (below == above)
      pm_text_format(&text, "%d", below);
    else
      pm_text_format(&text, "-%d..+%d", below, above);
  }
  return pm_text_string(&text);
}
