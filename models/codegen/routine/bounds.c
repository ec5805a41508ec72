/* Turns exact polynomials into expressions that give their bounds at run time.

   The address u + 8 * max(I0 - 1, 0) has the offset 8 * bounds_max(counter - 1, 0).  A loaded value
   may be anything that its type allows, so a test of one is 0 or 1, and an index is not bounded. */
#include "codegen/routine/bounds.h"

#include "gpu/copies/boxes.h"

#include <math.h>

enum { MAX_CHOICE_DEPTH = 4, MAX_LOGIC_DEPTH = 8, MAX_BOUNDS_TEXT = 4000 };

static const char anything[] = "bounds()";

bool pm_steady_p(const pm_routine *routine) {
  bool *steers = PM_NEW(routine->arena, bool, routine->analysis->nodes.count);
  PM_EACH(node, routine->nest.nodes) {
    steers[node->a] |= pm_access_node_p(node) || pm_block_call_p(node) || node->op == PM_OP_EXIT ||
                       node->op == PM_OP_GUARD;
    steers[node->b] |= pm_block_call_p(node);
    steers[node->c] |= pm_block_call_p(node);
  }
  pm_mark_inputs(routine->arena, routine->analysis, steers, false);
  for (pm_ref ref = 1; ref < routine->nest.nodes.count; ref++)
    if (steers[ref] && pm_node_of(routine, ref)->op == PM_OP_PHI &&
        pm_integral_p(pm_node_of(routine, ref)) && pm_kind_of(routine, ref) != PM_POINTER &&
        pm_swapped_phi_p(routine->analysis, ref))
      return false;
  return true;
}

static void add_reach(pm_routine *routine, pm_ref user, pm_reach reach, int depth,
                      pm_reaches *reaches) {
  const pm_node *node = pm_node_of(routine, reach.pointer);
  int loop = pm_loop_of(routine->analysis, user);
  if (node->op == PM_OP_SELECT && depth < MAX_CHOICE_DEPTH) { /* as std::max makes */
    reach.chosen = true;
    for (pm_ref arms[] = {node->b, node->c}, i = 0; i < 2; i++) {
      reach.pointer = arms[i];
      add_reach(routine, user, reach, depth + 1, reaches);
    }
    return;
  }
  pm_algebra *algebra = routine->algebra;
  reach.root = pm_pointer_root(routine->analysis, reach.pointer);
  const pm_poly *offset = pm_poly_add(algebra, pm_value_in(routine->values, reach.pointer, loop),
                                      -1, pm_value_in(routine->values, reach.root, loop));
  if (pm_access_node_p(pm_node_of(routine, user)))
    offset = pm_poly_offset(algebra, offset, (double)pm_node_of(routine, user)->value);
  if (pm_node_of(routine, reach.root)->op != PM_OP_SELECT && !pm_poly_base(algebra, offset) &&
      !pm_poly_has_p(algebra, offset, PM_HAS_FICTION | PM_AT_ANY_DEPTH) && !offset->approximate)
    reach.offset = offset;
  *PM_PUSH(routine->arena, *reaches) = reach;
}

pm_reaches pm_reaches_of(pm_routine *routine, pm_ref ref) {
  const pm_node *node = pm_node_of(routine, ref);
  bool call = pm_block_call_p(node);
  pm_reaches reaches = {0};
  pm_reach reach = {
      .bytes = call ? pm_value_in(routine->values, node->c, pm_loop_of(routine->analysis, ref))
                    : pm_poly_constant(routine->algebra, PM_TYPE_BYTES(node->type))};
  if (call && pm_kind_of(routine, node->b) == PM_POINTER) {
    reach.pointer = node->b;
    add_reach(routine, ref, reach, 0, &reaches);
  }
  reach.pointer = node->a;
  reach.writes = node->op != PM_OP_LOAD;
  add_reach(routine, ref, reach, 0, &reaches);
  return reaches;
}

/* Returns the most iterations of LEVEL, which is of LOOP or around it; or NULL. */
static const pm_poly *most_trips(pm_routine *routine, uint32_t level, int loop) {
  const pm_analysis *analysis = routine->analysis;
  return loop < 0 || analysis->loops[loop].level < level
             ? NULL
             : pm_exact_trips(routine, pm_loop_at_level(analysis, (uint32_t)loop, level), level,
                              true);
}

bool pm_bounded_p(pm_routine *routine, const pm_poly *poly, int loop) {
  if (!poly || pm_follows_data_p(routine->algebra, poly))
    return false;
  for (uint32_t level = 0; level < PM_MAX_LEVELS; level++)
    if (poly->varies >> level & 1 && !most_trips(routine, level, loop))
      return false;
  return true;
}

static const char *function_bounds(const pm_iterations *over, const pm_atom *atom, int loop) {
  static const char *const names[PM_OP_COUNT] = {
      [PM_OP_SELECT] = "select", [PM_OP_DIV] = "div", [PM_OP_MOD] = "mod", [PM_OP_ABS] = "abs",
      [PM_OP_MIN] = "min",       [PM_OP_MAX] = "max", [PM_OP_AND] = "and", [PM_OP_OR] = "or",
      [PM_OP_SHL] = "shl",       [PM_OP_SHR] = "shr", [PM_OP_LT] = "lt",   [PM_OP_LE] = "le",
      [PM_OP_EQ] = "eq",         [PM_OP_NE] = "ne"};
  if (atom->kind != PM_ATOM_FUNCTION || !names[atom->op])
    return NULL;
  pm_text text = {.arena = over->writer->arena};
  pm_text_format(&text, "bounds_%s(", names[atom->op]);
  for (int i = 0; i < 3 && atom->operands[i]; i++)
    pm_text_format(&text, "%s%s", i ? ", " : "", pm_bounds_text(over, atom->operands[i], loop));
  pm_text_add(&text, ")");
  return text.bytes;
}

/* Returns the one value of POLY in those iterations, or NULL. */
static const char *fixed_text(const pm_iterations *over, const pm_poly *poly) {
  const char *text = poly->varies >> over->first || !pm_formula_p(over->writer->routine, poly)
                         ? NULL
                         : pm_formula(over->writer, poly).text;
  return text ? pm_format(over->writer->arena, "bounds(%s)", text) : NULL;
}

static const char *atom_bounds(const pm_iterations *over, uint32_t index, int loop) {
  pm_routine *routine = over->writer->routine;
  pm_atom atom = routine->algebra->atoms.at[index];
  const char *text = fixed_text(over, pm_poly_of_atom(routine->algebra, index));
  if (!text && atom.kind == PM_ATOM_COUNTER && atom.level == over->first && over->counter)
    return over->counter;
  if (!text && atom.kind == PM_ATOM_COUNTER)
    return pm_format(routine->arena, "counter_below(%u, %s)", atom.level - over->first,
                     pm_bounds_text(over, most_trips(routine, atom.level, loop), loop));
  text = text ? text : function_bounds(over, &atom, loop);
  if (text || !(atom.interval.most - atom.interval.least < 0x1p40))
    return text ? text : anything;
  return pm_format(routine->arena, "bounds(%.0f, %.0f)", floor(atom.interval.least),
                   ceil(atom.interval.most));
}

const char *pm_bounds_text(const pm_iterations *over, const pm_poly *poly, int loop) {
  pm_algebra *algebra = over->writer->routine->algebra;
  if (!poly || poly->approximate)
    return anything;
  const pm_poly *fixed = pm_fixed_part(algebra, poly, ~0U << over->first);
  const char *whole = fixed->count || !poly->count ? fixed_text(over, fixed) : NULL;
  pm_text text = {.arena = over->writer->arena};
  if (whole) {
    pm_text_add(&text, whole);
    poly = pm_poly_add(algebra, poly, -1, fixed);
  }
  for (const pm_term *term = poly->terms; term < poly->terms + poly->count; term++) {
    pm_text_separate(&text, " + ");
    if (!term->atoms[0] || term->coefficient != 1)
      pm_text_format(&text, "bounds(%.17g)%s", term->coefficient, term->atoms[0] ? " * " : "");
    for (int i = 0; i < PM_MAX_DEGREE && term->atoms[i]; i++)
      pm_text_format(&text, "%s%s", i ? " * " : "", atom_bounds(over, term->atoms[i], loop));
    if (text.size > MAX_BOUNDS_TEXT)
      return anything;
  }
  return text.bytes;
}

const char *pm_under_premises(pm_writer *writer, pm_ref ref, const char *test) {
  pm_conditions premises = {0};
  pm_indices refs = {0};
  *PM_PUSH(writer->arena, refs) = ref;
  pm_add_premises(writer->routine->dependences, &refs, &premises);
  PM_EACH(premise, premises.sizes) {
    const char *slack = pm_formula(writer, premise->slack).text;
    if (!slack)
      return NULL;
    test = pm_format(writer->arena, "(%s >= 0 && %s)", slack, test);
  }
  return test;
}

static const char *always(const pm_iterations *over, pm_ref condition, bool outcome, int loop,
                          int depth) {
  pm_routine *routine = over->writer->routine;
  const pm_node *node = pm_node_of(routine, condition);
  if (!condition || depth == MAX_LOGIC_DEPTH || PM_TYPE_KIND(node->type) != PM_BOOL)
    return NULL;
  if (node->op == PM_OP_NOT || node->op == PM_OP_GUARD)
    return always(over, node->a, outcome != (node->op == PM_OP_NOT), loop, depth + 1);
  if (node->op == PM_OP_AND || node->op == PM_OP_OR) {
    const char *a = always(over, node->a, outcome, loop, depth + 1);
    const char *b = always(over, node->b, outcome, loop, depth + 1);
    bool both = (node->op == PM_OP_AND) == outcome;
    if (a && b)
      return pm_format(routine->arena, "(%s %s %s)", a, both ? "&&" : "||", b);
    return both ? NULL : a ? a : b;
  }
  const pm_poly *value = pm_value_in(routine->values, condition, loop);
  if (!pm_formula_p(routine, value) || routine->traits[condition] & PM_TRAIT_LOADED)
    return NULL;
  return pm_format(routine->arena, "(%s).is_%szero()", pm_bounds_text(over, value, loop),
                   outcome ? "never_" : "");
}

const char *pm_always_text(const pm_iterations *over, pm_ref guard, bool outcome, int loop) {
  const char *test = always(over, guard, outcome, loop, 0);
  return test ? pm_under_premises(over->writer, guard, test) : NULL;
}
