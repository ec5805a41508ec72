/* Finds out which formulas of the analysis can be trusted.  The models may simplify; code may not.
 */
#include "emit/routine.h"

#include "stencil/formulas.h"

/* Traits spread once round each loop in a round. */
enum { MAX_ROUNDS = 64, MAX_ROUTINE_NODES = 20000 };

uint32_t pm_node_line(const pm_routine *routine, pm_ref ref) {
  uint32_t line = pm_node_of(routine, ref)->line;
  int loop = pm_loop_of(routine->analysis, ref);
  return line && loop >= 0 ? line : pm_loop_line(routine, loop);
}

bool pm_within_p(const pm_routine *routine, int inner, int outer) {
  return outer < 0 || (inner >= outer && (uint32_t)inner < routine->analysis->loops[outer].end);
}

bool pm_block_call_p(const pm_node *node) {
  return node->op == PM_OP_CALL && node->c &&
         (pm_equal(node->name, "memcpy") || pm_equal(node->name, "memmove") ||
          pm_equal(node->name, "memset"));
}

bool pm_effect_p(const pm_routine *routine, const pm_node *node) {
  if (node->op == PM_OP_CALL)
    return !(node->flags & PM_NODE_PURE) &&
           (PM_TYPE_KIND(node->type) == PM_VOID || pm_kind_of(routine, node->a) != PM_FLOAT ||
            pm_kind_of(routine, node->b) == PM_POINTER ||
            pm_kind_of(routine, node->c) == PM_POINTER);
  return node->op == PM_OP_STORE || (node->op == PM_OP_OTHER && pm_equal(node->name, "asm"));
}

bool pm_used_after_p(const pm_routine *routine, pm_ref ref, uint32_t loop) {
  const pm_loop *range = &routine->nest.loops.at[loop];
  for (pm_ref user = 1; user < routine->nest.nodes.count; user++) {
    const pm_node *node = pm_node_of(routine, user);
    if ((user < range->first || user >= range->end) &&
        (node->a == ref || node->b == ref || node->c == ref || node->guard == ref))
      return true;
  }
  return false;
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
    if (node->op == PM_OP_LOAD || node->op == PM_OP_STORE || pm_block_call_p(node))
      note_access(routine, node->a,
                  node->op == PM_OP_CALL || PM_TYPE_KIND(node->type) == PM_AGGREGATE ? 0
                                                                                     : node->type,
                  node->op != PM_OP_LOAD);
}

/* Whether the unsigned value REF cannot have wrapped round from below zero. */
static bool plainly_positive_p(const pm_routine *routine, pm_ref ref) {
  const pm_node *node = pm_node_of(routine, ref);
  while (node->op == PM_OP_CONVERT ||
         (node->op == PM_OP_ADD && pm_node_of(routine, node->b)->op == PM_OP_CONST &&
          pm_node_of(routine, node->b)->value > 0))
    node = pm_node_of(routine, ref = node->a);
  const pm_poly *value =
      pm_value_in(routine->analysis->values, ref, pm_loop_of(routine->analysis, ref));
  bool counts_up = true;
  for (const pm_term *term = value->terms; term < value->terms + value->count; term++)
    counts_up &=
        term->coefficient > 0 && !term->atoms[1] &&
        (!term->atoms[0] || routine->algebra->atoms.at[term->atoms[0]].kind == PM_ATOM_COUNTER);
  return node->op == PM_OP_PHI || !value->varies || counts_up;
}

/* Whether the polynomial of PHI starts at its first value; that of a trailing counter does not. */
static bool starts_right_p(const pm_routine *routine, pm_ref phi) {
  pm_values *values = routine->analysis->values;
  int loop = pm_loop_of(routine->analysis, phi);
  const pm_loop_info *info = &routine->analysis->loops[loop];
  const pm_poly *first = pm_value_in(values, phi, loop);
  const pm_poly *slope;
  if (pm_swapped_p(values, phi))
    return pm_kind_of(routine, phi) == PM_POINTER;
  for (uint32_t level = info->level - info->wheels; level <= info->level; level++)
    if (!pm_poly_split(routine->algebra, first, level, &first, &slope))
      return false;
  return pm_poly_equal_p(first, pm_value_in(values, pm_node_of(routine, phi)->a, info->parent));
}

/* Whether the analysis may get REF wrong even if it has the operands right. */
static bool simplified_p(const pm_routine *routine, pm_ref ref) {
  const pm_node *node = pm_node_of(routine, ref);
  pm_kind kind = PM_TYPE_KIND(node->type);
  int loop = pm_loop_of(routine->analysis, ref);
  if (!pm_integral_p(node) || (kind != PM_BOOL && PM_TYPE_BYTES(node->type) < 4 && node->a))
    return true;
  switch (node->op) {
  case PM_OP_PHI:
    return !starts_right_p(routine, ref);
  case PM_OP_SELECT:
    return !pm_within_p(routine, loop, pm_loop_of(routine->analysis, node->b)) ||
           !pm_within_p(routine, loop, pm_loop_of(routine->analysis, node->c));
  case PM_OP_CONVERT:
    return kind == PM_BOOL && pm_kind_of(routine, node->a) != PM_BOOL;
  case PM_OP_AND: /* a mask of low bits is taken for a remainder */
    return kind != PM_BOOL && !plainly_positive_p(routine, node->a);
  case PM_OP_NOT:
  case PM_OP_NEG:
    return kind == PM_UINT && PM_TYPE_BYTES(node->type) < 8;
  case PM_OP_LT:
  case PM_OP_LE:
  case PM_OP_MIN:
  case PM_OP_MAX:
  case PM_OP_DIV:
  case PM_OP_MOD:
  case PM_OP_SHR:
    return pm_kind_of(routine, node->a) == PM_UINT &&
           !(plainly_positive_p(routine, node->a) && plainly_positive_p(routine, node->b));
  default:
    return node->op == PM_OP_LOAD || node->op == PM_OP_EXIT || node->op >= PM_OP_COMPLEX;
  }
}

bool pm_induction_p(const pm_routine *routine, pm_ref phi) {
  pm_values *values = routine->analysis->values;
  if (pm_node_of(routine, phi)->op != PM_OP_PHI || routine->traits[phi] & PM_TRAIT_INEXACT ||
      pm_swapped_p(values, phi))
    return false;
  const pm_poly *value = pm_value_in(values, phi, pm_loop_of(routine->analysis, phi));
  return !value->irregular && !value->approximate;
}

/* Returns the traits of INPUT as seen from LOOP.  After a loop, they include those of its EXITS. */
static uint32_t inherited(const pm_routine *routine, pm_ref input, int loop,
                          const uint32_t *exits) {
  uint32_t traits = routine->traits[input];
  for (int from = pm_loop_of(routine->analysis, input); !pm_within_p(routine, loop, from);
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
    if (pm_effect_p(routine, node) && routine->family_of[node->a] == family)
      return true;
  return false;
}

static bool find_traits(pm_routine *routine) {
  pm_analysis *analysis = routine->analysis;
  uint32_t count = routine->nest.nodes.count;
  bool *fixed = PM_NEW(routine->arena, bool, count);
  routine->traits = PM_NEW(routine->arena, uint32_t, count);
  for (pm_ref ref = 1; ref < count; ref++) {
    const pm_node *node = pm_node_of(routine, ref);
    int loop = pm_loop_of(analysis, ref);
    uint32_t atom = loop < 0 && pm_integral_p(node)
                        ? pm_poly_as_atom(pm_value_in(analysis->values, ref, -1))
                        : 0;
    fixed[ref] = routine->algebra->atoms.at[atom].kind == PM_ATOM_SYMBOL &&
                 !pm_map_get(&routine->leaves, atom);
    if (fixed[ref])
      pm_map_set(routine->arena, &routine->leaves, atom, ref);
    else if (simplified_p(routine, ref))
      routine->traits[ref] |= PM_TRAIT_INEXACT;
    if (node->op == PM_OP_LOAD)
      routine->traits[ref] |= (pm_kind_of(routine, ref) == PM_POINTER ? 0 : PM_TRAIT_LOADED) |
                              (may_be_stale_p(routine, ref) ? PM_TRAIT_COMPUTED : 0);
  }
  if (!spread(routine, PM_TRAIT_INEXACT | PM_TRAIT_COMPUTED | PM_TRAIT_LOADED, fixed))
    return false;
  for (pm_ref ref = 1; ref < count; ref++) {
    int loop = pm_loop_of(analysis, ref);
    if (pm_node_of(routine, ref)->op != PM_OP_PHI)
      continue;
    fixed[ref] = !(routine->traits[ref] & PM_TRAIT_INEXACT);
    routine->traits[ref] |= fixed[ref] ? pm_value_in(analysis->values, ref, loop)->varies
                                       : pm_own_levels(&analysis->loops[loop]);
  }
  return spread(routine, PM_TRAIT_LEVELS, fixed);
}

pm_routine *pm_routine_of(pm_arena *arena, const pm_nest *nest, uint32_t loop) {
  pm_routine *routine = PM_NEW(arena, pm_routine, 1);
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
  if (!pm_isolate_loop(routine, nest, loop))
    routine->problem = "its facts are inconsistent";
  return routine;
}

bool pm_study_routine(pm_routine *routine, pm_analysis *analysis) {
  routine->analysis = analysis;
  routine->algebra = &routine->analysis->algebra;
  routine->offsets = PM_NEW(routine->arena, const pm_poly *, routine->nest.nodes.count);
  find_families(routine);
  return find_traits(routine);
}

pm_indices pm_variables_of(const pm_routine *routine, uint32_t loop) {
  const pm_loop *range = &routine->nest.loops.at[loop];
  pm_indices phis = {0};
  for (pm_ref ref = range->first; ref < range->end; ref++)
    if (pm_node_of(routine, ref)->op == PM_OP_PHI &&
        pm_loop_of(routine->analysis, ref) == (int)loop)
      *PM_PUSH(routine->arena, phis) = ref;
  return phis;
}

uint32_t pm_offset_traits(const pm_routine *routine, pm_ref ref) {
  uint32_t traits = 0;
  for (pm_ref root = pm_pointer_root(routine->analysis, ref); ref != root;
       ref = pm_node_of(routine, ref)->a) {
    const pm_node *node = pm_node_of(routine, ref);
    traits |= routine->traits[node->b] | routine->traits[node->c];
  }
  return traits;
}

/* Whether the part of CONDITION that does not depend on computed data is exact. */
static bool counted_part_exact_p(const pm_routine *routine, pm_ref condition, int depth) {
  const pm_node *node = pm_node_of(routine, condition);
  bool logic = node->op == PM_OP_AND || node->op == PM_OP_OR || node->op == PM_OP_NOT;
  if (!(routine->traits[condition] & PM_TRAIT_COMPUTED))
    return !(routine->traits[condition] & PM_TRAIT_INEXACT);
  return !logic || (depth < PM_MAX_DEPTH && counted_part_exact_p(routine, node->a, depth + 1) &&
                    counted_part_exact_p(routine, node->b, depth + 1));
}

const pm_poly *pm_exact_trips(pm_routine *routine, uint32_t loop, uint32_t level, bool at_most) {
  const pm_loop *range = &routine->nest.loops.at[loop];
  const pm_loop_info *info = &routine->analysis->loops[loop];
  bool tested = false;
  bool worked = false;
  bool exact = at_most || !info->early_exit;
  for (pm_ref ref = range->first; ref < range->end; ref++) {
    const pm_node *node = pm_node_of(routine, ref);
    bool own = pm_loop_of(routine->analysis, ref) == (int)loop;
    bool computed = routine->traits[node->a] & PM_TRAIT_COMPUTED;
    if (own && node->op == PM_OP_EXIT) {
      exact &= (at_most || !computed) && (computed || !node->guard) &&
               counted_part_exact_p(routine, node->a, 0);
      exact &= computed || !info->tests_first || !worked;
      tested |= !computed || info->tests_first;
    } else if (!own || node->op == PM_OP_LOAD || pm_effect_p(routine, node)) {
      exact &= info->tests_first == tested;
      worked = true;
    }
  }
  const pm_poly *trips = exact ? pm_level_trips(routine->analysis, loop, level) : NULL;
  if (!trips || trips->irregular || trips->approximate)
    return NULL;
  /* A loop that tests last runs once, unless a test before it says that it does not run. */
  bool tested_outside =
      !loop && (range->directive || range->flags & PM_LOOP_SYNTHETIC || routine->nest.ignores_case);
  bool runs_once = !info->tests_first && !tested_outside && !range->guard && !info->wheels;
  return runs_once ? pm_poly_function(routine->algebra, PM_OP_MAX, trips,
                                      pm_poly_constant(routine->algebra, 1), NULL)
                   : trips;
}
