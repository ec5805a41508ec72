/* Finds which pointers may lead to the same arrays, and what each value depends on. */
#include "codegen/routine/routine.h"

/* Traits spread once round each loop in a round. */
enum { MAX_ROUNDS = 64, MAX_ROUTINE_NODES = 20000 };

uint32_t pm_node_line(const pm_routine *routine, pm_ref ref) {
  uint32_t line = pm_node_of(routine, ref)->line;
  int loop = pm_loop_of(routine->analysis, ref);
  return line && loop >= 0 ? line : pm_loop_line(routine, loop);
}

/* lgamma is written as a value, though it sets signgam; a prefetch is not left out. */
bool pm_effect_p(const pm_node *node) {
  uint32_t traits = pm_call_traits(node);
  return traits & PM_CALL_HINT || (pm_changes_memory_p(node) && !(traits & PM_CALL_MATHS));
}

static pm_ref leader(const pm_routine *routine, pm_ref ref) {
  while (routine->family_of[ref] != ref)
    ref = routine->family_of[ref] = routine->family_of[routine->family_of[ref]];
  return ref;
}

static bool join(pm_routine *routine, pm_ref a, pm_ref b) {
  if (pm_kind_of(routine, b) != PM_POINTER || pm_node_of(routine, b)->op == PM_OP_CONST)
    return false;
  a = leader(routine, a);
  b = leader(routine, b);
  routine->family_of[a > b ? a : b] = a > b ? b : a;
  return a != b;
}

/* Joins the pointers that are loaded from one family.  Returns whether that changed anything. */
static bool join_rows(pm_routine *routine) {
  bool changed = false;
  for (pm_ref ref = 1; ref < routine->nest.nodes.count; ref++) {
    const pm_node *node = pm_node_of(routine, ref);
    pm_pointer_family *table = &routine->families[leader(routine, node->a)];
    if (node->op != PM_OP_LOAD || pm_kind_of(routine, ref) != PM_POINTER)
      continue;
    changed |= table->rows && join(routine, ref, table->rows);
    table->rows = ref;
  }
  return changed;
}

static void note_access(pm_routine *routine, pm_ref pointer, pm_type type, bool writes) {
  pm_pointer_family *family = pm_family_at(routine, pointer);
  family->written |= writes;
  if (type)
    family->element = !family->accessed || family->element == type ? type : 0;
  family->accessed |= type != 0;
}

static void find_families(pm_routine *routine) {
  uint32_t count = routine->nest.nodes.count;
  routine->family_of = PM_NEW(routine->arena, pm_ref, count);
  routine->families = PM_NEW(routine->arena, pm_pointer_family, count);
  for (pm_ref ref = 0; ref < count; ref++)
    routine->family_of[ref] = ref;
  for (pm_ref ref = 1; ref < count; ref++) {
    const pm_node *node = pm_node_of(routine, ref);
    for (pm_ref inputs[] = {node->a, node->b, node->c}, i = 0; i < 3; i++)
      if (pm_kind_of(routine, ref) == PM_POINTER && node->op != PM_OP_LOAD &&
          node->op != PM_OP_STORE && node->op != PM_OP_CALL)
        join(routine, ref, inputs[i]);
  }
  for (int round = 0; round < PM_MAX_DEPTH && join_rows(routine); round++)
    continue;
  for (pm_ref ref = 0; ref < count; ref++)
    routine->family_of[ref] = leader(routine, ref);
  PM_EACH(node, routine->nest.nodes)
    if (pm_access_node_p(node) || pm_block_call_p(node))
      note_access(routine, node->a,
                  node->op == PM_OP_CALL || PM_TYPE_KIND(node->type) == PM_AGGREGATE ? 0
                                                                                     : node->type,
                  node->op != PM_OP_LOAD);
}

bool pm_formula_p(const pm_routine *routine, const pm_poly *poly) {
  pm_indices symbols = {0};
  pm_poly_symbols(routine->algebra, poly, routine->arena, &symbols);
  PM_EACH(symbol, symbols) {
    const pm_atom *atom = &routine->algebra->atoms.at[*symbol];
    if (!atom->rows && !atom->row_pitch && !pm_map_get(&routine->leaves, *symbol))
      return false;
  }
  return !pm_poly_has_p(routine->algebra, poly, PM_HAS_DATA | PM_AT_ANY_DEPTH);
}

bool pm_by_formula_p(const pm_routine *routine, pm_ref phi) {
  if (!pm_induction_phi_p(routine->values, phi))
    return false;
  const pm_poly *value = pm_value_of(routine->values, phi);
  return !pm_poly_has_p(routine->algebra, value, PM_HAS_FICTION) && pm_formula_p(routine, value);
}

bool pm_local_p(const pm_routine *routine, pm_ref pointer) {
  const pm_pointer_family *family = pm_family_at(routine, pointer);
  return family->private_bytes && !family->outlives &&
         (!family->inherits ||
          pm_node_of(routine, routine->family_of[pointer])->flags & PM_NODE_KNOWN);
}

/* Returns the traits of INPUT as seen from LOOP.  After a loop, they include those of its EXITS. */
static uint32_t inherited(const pm_routine *routine, pm_ref input, int loop,
                          const uint32_t *exits) {
  uint32_t traits = routine->traits[input];
  for (int from = pm_loop_of(routine->analysis, input); !pm_within_p(routine->analysis, loop, from);
       from = routine->analysis->loops[from].parent)
    traits = (traits | exits[from]) & ~pm_own_levels(&routine->analysis->loops[from]);
  return traits;
}

/* Passes the traits in MASK from operands to results; FIXED nodes keep theirs. */
static bool spread(pm_routine *routine, uint32_t mask, const bool *fixed) {
  uint32_t *exits = PM_NEW(routine->arena, uint32_t, routine->nest.loops.count);
  for (int round = 0; round < MAX_ROUNDS; round++) {
    bool changed = false;
    for (pm_ref ref = 1; ref < routine->nest.nodes.count; ref++) {
      const pm_node *node = pm_node_of(routine, ref);
      int loop = pm_loop_of(routine->analysis, ref);
      uint32_t traits = routine->traits[ref];
      for (pm_ref inputs[] = {node->a, node->b, node->c}, i = 0; i < 3 && !fixed[ref]; i++)
        traits |= inherited(routine, inputs[i], loop, exits) & mask;
      if (node->op == PM_OP_EXIT)
        exits[loop] |= routine->traits[node->a] | routine->traits[node->guard];
      changed |= traits != routine->traits[ref];
      routine->traits[ref] = traits;
    }
    if (!changed && round)
      return true;
  }
  return PM_REFUSE(routine, "its variables depend on each other in too long a chain");
}

/* Whether LOAD may see a value that the nest has stored. */
static bool may_be_stale_p(const pm_routine *routine, pm_ref load) {
  pm_ref family = routine->family_of[pm_node_of(routine, load)->a];
  if (!routine->families[family].written ||
      pm_loop_of(routine->analysis, load) != routine->independent)
    return routine->families[family].written;
  for (const pm_node *node = routine->nest.nodes.at; node < pm_node_of(routine, load); node++)
    if (pm_effect_p(node) && routine->family_of[node->a] == family)
      return true;
  return false;
}

static bool find_traits(pm_routine *routine) {
  const pm_analysis *analysis = routine->analysis;
  uint32_t count = routine->nest.nodes.count;
  bool *fixed = PM_NEW(routine->arena, bool, count);
  routine->traits = PM_NEW(routine->arena, uint32_t, count);
  for (pm_ref ref = 1; ref < count; ref++) {
    const pm_node *node = pm_node_of(routine, ref);
    int loop = pm_loop_of(analysis, ref);
    uint32_t atom = loop < 0 && pm_integral_p(node)
                        ? pm_poly_as_atom(pm_value_in(routine->values, ref, -1))
                        : 0;
    fixed[ref] = routine->algebra->atoms.at[atom].kind == PM_ATOM_SYMBOL &&
                 !pm_map_get(&routine->leaves, atom);
    if (fixed[ref])
      pm_map_set(routine->arena, &routine->leaves, atom, ref);
    if (node->op == PM_OP_LOAD)
      routine->traits[ref] |= (pm_kind_of(routine, ref) == PM_POINTER ? 0 : PM_TRAIT_LOADED) |
                              (may_be_stale_p(routine, ref) ? PM_TRAIT_COMPUTED : 0);
  }
  if (!spread(routine, PM_TRAIT_COMPUTED | PM_TRAIT_LOADED, fixed))
    return false;
  for (pm_ref ref = 1; ref < count; ref++) {
    int loop = pm_loop_of(analysis, ref);
    if (pm_node_of(routine, ref)->op != PM_OP_PHI)
      continue;
    fixed[ref] = pm_by_formula_p(routine, ref) ||
                 (pm_first_round_p(routine->dependences, ref) && pm_swapped_phi_p(analysis, ref));
    routine->traits[ref] |= fixed[ref] ? pm_value_in(routine->values, ref, loop)->varies
                                       : pm_own_levels(&analysis->loops[loop]);
  }
  return spread(routine, PM_TRAIT_LEVELS, fixed);
}

pm_routine *pm_take_routine(pm_arena *arena, pm_study *study, uint32_t loop,
                            const pm_map *namesakes) {
  const pm_nest *nest = study->nest;
  pm_routine *routine = PM_NEW(arena, pm_routine, 1);
  routine->namesakes = namesakes;
  routine->arena = arena;
  routine->independent = INT32_MAX;
  if (nest->nodes.count > MAX_ROUTINE_NODES) {
    routine->problem = pm_format(arena, "it has more than %d operations", MAX_ROUTINE_NODES);
    return routine;
  }
  /* The loops that hand out the chunks of a directive's loop belong to it. */
  for (int outer;
       (outer = pm_loop_parent(nest, loop)) >= 0 &&
       nest->loops.at[outer].flags & PM_LOOP_SYNTHETIC &&
       nest->loops.at[outer].flags & (PM_LOOP_PARALLEL | PM_LOOP_OFFLOADED | PM_LOOP_SIMD);)
    loop = (uint32_t)outer;
  routine->first_loop = loop;
  for (uint32_t inner = loop, end = pm_loop_subtree_end(nest, loop); inner < end; inner++)
    if (nest->loops.at[inner].flags & PM_LOOP_HIDES_RESULT)
      (void)PM_REFUSE(routine, "`lastprivate` hides a last value; compile without -fopenmp");
  if (!pm_isolate_loop(routine, study, loop))
    routine->problem = "its facts are inconsistent";
  return routine;
}

bool pm_complete_routine(pm_routine *routine, pm_dependences *dependences) {
  routine->dependences = dependences;
  routine->values = pm_exact_values(dependences);
  routine->analysis = routine->values->analysis;
  routine->algebra = routine->values->algebra;
  /* GCC counts up to the product of the lengths, and tests elsewhere that none is negative. */
  for (uint32_t loop = 0; loop < routine->nest.loops.count; loop++) {
    const pm_loop *own = &routine->nest.loops.at[loop];
    if (pm_collapsed_loops(own) > 1 && !(own->flags & PM_LOOP_SYNTHETIC) &&
        !routine->analysis->loops[loop].wheels)
      return PM_REFUSE(routine, "the counters of the collapsed loop at line %u cannot be told",
                       own->place.line);
  }
  routine->offsets = PM_NEW(routine->arena, const pm_poly *, routine->nest.nodes.count);
  routine->variables = PM_NEW(routine->arena, pm_indices, routine->nest.loops.count);
  for (pm_ref ref = routine->nest.loops.at[0].first; ref < routine->nest.nodes.count; ref++)
    if (pm_node_of(routine, ref)->op == PM_OP_PHI)
      *PM_PUSH(routine->arena, routine->variables[pm_loop_of(routine->analysis, ref)]) = ref;
  find_families(routine);
  return find_traits(routine);
}

const pm_poly *pm_exact_trips(pm_routine *routine, uint32_t loop, uint32_t level, bool at_most) {
  const pm_loop_info *info = &routine->analysis->loops[loop];
  bool tested = false;
  bool worked = false;
  bool exact = at_most || !info->early_exit;
  PM_EACH_NODE(ref, routine->nest.loops.at[loop]) {
    const pm_node *node = pm_node_of(routine, ref);
    bool own = pm_loop_of(routine->analysis, ref) == (int)loop;
    bool computed = routine->traits[node->a] & PM_TRAIT_COMPUTED;
    if (own && node->op == PM_OP_EXIT) {
      exact &= (at_most || !computed) && (computed || !node->guard);
      exact &= computed || !info->tests_first || !worked;
      tested |= !computed || info->tests_first;
    } else if (!own || node->op == PM_OP_LOAD || pm_effect_p(node)) {
      exact &= info->tests_first == tested;
      worked = true;
    }
  }
  const pm_poly *trips =
      exact ? pm_trips_at(routine->algebra, routine->analysis, loop, level) : NULL;
  if (!trips || !pm_formula_p(routine, trips))
    return NULL;
  return pm_overruns_p(routine->dependences, loop)
             ? pm_poly_function(routine->algebra, PM_OP_MAX, trips,
                                pm_poly_constant(routine->algebra, 1), NULL)
             : trips;
}
