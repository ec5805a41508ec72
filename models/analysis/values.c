/* Evaluates nodes to polynomials, on demand.

   A PHI is first given a fresh data atom P.  If its next value is then P + step, with a step that
   is regular, the PHI is its initial value plus the sum of the steps, and whatever was computed
   from P is forgotten.  Otherwise P stays.  A value used after its loop has the loop's count in
   place of the counter.  So if `p++` walks through the doubles of a in m rows of n, p gains 8 in
   the inner loop and 8n in the outer, and is a + 8n I0 + 8 I1.

   Each simplification that only an estimate may make is under a test of `exact`. */
#include "analysis/making.h"

#include <math.h>
#include <string.h>

enum {
  MAX_RECURSION = 400,
  MAX_CHOICE_GAP = 64, /* between two indices for a choice of them to count as their average */
};

pm_values *pm_values_of(pm_arena *arena, const pm_analysis *analysis) {
  pm_values *values = PM_NEW(arena, pm_values, 1);
  *values = (pm_values){.analysis = analysis,
                        .algebra = PM_NEW(arena, pm_algebra, 1),
                        .nodes = analysis->nodes,
                        .fuel = analysis->fuel};
  *values->algebra = pm_algebra_extend(arena, &analysis->algebra);
  return values;
}

const pm_analysis *pm_analysis_with(const pm_values *values) {
  pm_analysis *analysis = PM_NEW(values->algebra->arena, pm_analysis, 1);
  *analysis = *values->analysis;
  analysis->algebra = pm_algebra_extend(NULL, values->algebra);
  analysis->nodes = values->nodes;
  analysis->fuel = values->fuel;
  return analysis;
}

/* Returns a value of TYPE of which only the LEVELS along which it changes are known. */
static const pm_poly *opaque(pm_values *values, pm_levels levels, pm_type type, const char *name) {
  bool pointer = PM_TYPE_KIND(type) == PM_POINTER;
  return pm_poly_atom(values->algebra,
                      &(pm_atom){.kind = levels ? PM_ATOM_DATA : PM_ATOM_SYMBOL,
                                 .name = pointer || !values->analysis->exact ? name : NULL,
                                 .type = type,
                                 .varies = levels,
                                 .irregular = levels,
                                 .pointer = pointer});
}

static pm_type scalar_type(const pm_node *node) {
  return node->lanes ? 0 : node->type;
}

const pm_atom *pm_base_atom(const pm_values *values, const pm_poly *poly) {
  return &values->algebra->atoms.at[pm_poly_base(values->algebra, poly)];
}

/* Returns POLY with the counter of LEVEL replaced by COUNT, or NULL. */
static const pm_poly *substitute(pm_algebra *algebra, const pm_poly *poly, uint32_t level,
                                 const pm_poly *count) {
  const pm_poly *rest;
  const pm_poly *slope;
  if (!(poly->varies >> level & 1))
    return poly;
  if (!pm_poly_split(algebra, poly, level, &rest, &slope))
    return NULL;
  slope = substitute(algebra, slope, level, count);
  return slope ? pm_poly_add(algebra, rest, 1, pm_poly_multiply(algebra, slope, count)) : NULL;
}

/* Returns what POLY, of TYPE, is once LOOP has ended.  An estimate takes the loop to have run. */
static const pm_poly *after_loop(pm_values *values, const pm_poly *poly, pm_type type, int loop) {
  const pm_loop_info *info = &values->analysis->loops[loop];
  if (!(poly->varies & pm_own_levels(info)))
    return poly;
  pm_exits exits = values->making
                       ? pm_exits_of(values, (uint32_t)loop)
                       : (pm_exits){.completed = info->completed, .early = info->early_exit};
  const pm_poly *count = exits.early || info->wheels ? NULL : exits.completed;
  if (count && values->analysis->exact && !pm_natural_p(values->algebra, count))
    count = pm_poly_function(values->algebra, PM_OP_MAX, count,
                             pm_poly_constant(values->algebra, 0), NULL);
  const pm_poly *last = count ? substitute(values->algebra, poly, info->level, count) : NULL;
  const pm_atom *base = pm_base_atom(values, poly);
  return last ? last
              : opaque(values, pm_enclosing_levels(values->analysis, info->parent),
                       base->pointer ? PM_TYPE(PM_POINTER, 8) : type, base->name);
}

const pm_poly *pm_value_in(pm_values *values, pm_ref ref, int loop) {
  const pm_poly *poly = pm_value_of(values, ref);
  for (int from = values->nodes.at[ref].loop; !pm_within_p(values->analysis, loop, from);
       from = values->analysis->loops[from].parent)
    poly = after_loop(values, poly, scalar_type(&values->nodes.at[ref].node), from);
  return poly;
}

const pm_poly *pm_address_of(pm_values *values, pm_ref ref) {
  const pm_work_node *work = &values->nodes.at[ref];
  return pm_poly_offset(values->algebra, pm_value_in(values, work->node.a, work->loop),
                        (double)work->node.value);
}

/* Forgets the values found since the first COUNT that may rest on a placeholder in LOOP. */
static void forget(pm_values *values, uint32_t count, int loop) {
  const pm_loop_info *info = &values->analysis->loops[loop];
  uint32_t kept = count;
  for (uint32_t i = count; i < values->computed.count; i++) {
    pm_work_node *work = &values->own[values->computed.at[i]];
    if (work->value && work->value->irregular & pm_own_levels(info))
      work->value = NULL;
    else
      values->computed.at[kept++] = values->computed.at[i];
  }
  values->computed.count = kept;
  for (uint32_t inner = (uint32_t)loop; values->making && inner < info->end; inner++) {
    pm_exits *exits = &values->making->exits[inner];
    if (exits->state == PM_EXITS_DONE && (!exits->completed || exits->completed->irregular))
      exits->state = PM_EXITS_UNKNOWN;
  }
}

/* Returns the sum of STEP over the iterations completed at LEVEL, or NULL. */
static const pm_poly *sum_of_steps(pm_algebra *algebra, const pm_poly *step, uint32_t level) {
  const pm_poly *rest;
  const pm_poly *slope = pm_poly_slope(algebra, step, level, &rest);
  if (!slope)
    return NULL;
  const pm_poly *counter = pm_poly_counter(algebra, level);
  const pm_poly *growth = pm_poly_multiply(algebra, slope, pm_poly_offset(algebra, counter, -1));
  return pm_poly_multiply(algebra, pm_poly_add(algebra, rest, 0.5, growth), counter);
}

/* Returns the exact value of PHI, which starts as FIRST and is exchanged with others; or NULL.
   Pointers to different arrays keep their first values, and dependence/ allows for that. */
static const pm_poly *exchanged_value(pm_values *values, pm_ref phi, const pm_poly *first) {
  pm_algebra *algebra = values->algebra;
  const pm_loop_info *info = &values->analysis->loops[values->nodes.at[phi].loop];
  pm_ref mate = pm_next_of(values->analysis, phi);
  pm_map bases = {0};
  uint32_t count = 0;
  for (pm_ref ref = phi; !count || ref != phi; ref = pm_next_of(values->analysis, ref), count++)
    pm_map_add(
        algebra->arena, &bases,
        pm_poly_base(algebra, pm_value_in(values, values->nodes.at[ref].node.a, info->parent)));
  if (bases.count == count && !pm_map_get(&bases, 0))
    return first;
  if (count > 2 || bases.count > 1)
    return NULL;
  const pm_poly *gap = pm_poly_add(
      algebra, pm_value_in(values, values->nodes.at[mate].node.a, info->parent), -1, first);
  const pm_poly *odd = pm_poly_function(algebra, PM_OP_MOD, pm_poly_counter(algebra, info->level),
                                        pm_poly_constant(algebra, 2), NULL);
  return pm_poly_add(algebra, first, 1, pm_poly_multiply(algebra, gap, odd));
}

/* Whether VALUE, the formula for PHI, gives its first value in the first iteration. */
static bool starts_right_p(pm_values *values, const pm_work_node *phi, const pm_poly *value) {
  const pm_loop_info *info = &values->analysis->loops[phi->loop];
  const pm_poly *zero = pm_poly_constant(values->algebra, 0);
  for (uint32_t level = info->level - info->wheels; value && level <= info->level; level++)
    value = substitute(values->algebra, value, level, zero);
  return value && pm_poly_equal_p(value, pm_value_in(values, phi->node.a, info->parent));
}

static const pm_poly *phi_value(pm_values *values, pm_ref ref) {
  pm_work_node *work = &values->own[ref];
  const pm_loop_info *info = &values->analysis->loops[work->loop];
  pm_wheel turn = {ref, work->node.b, 0, info->level};
  PM_EACH(wheel, values->analysis->wheels)
    if (wheel->phi == ref)
      turn = *wheel;
  const pm_poly *first = pm_value_in(values, turn.reset ? turn.reset : work->node.a, info->parent);
  bool exact = values->analysis->exact;
  bool swapped = pm_swapped_phi_p(values->analysis, ref);
  const pm_poly *exchanged = swapped && exact ? exchanged_value(values, ref, first) : first;
  if (swapped && exchanged)
    return exchanged;

  const pm_poly *placeholder = opaque(values, pm_enclosing_levels(values->analysis, work->loop),
                                      scalar_type(&work->node), pm_base_atom(values, first)->name);
  if (!values->fuel || swapped || (exact && work->node.b != ref && pm_passenger_p(values, ref)))
    return placeholder;
  uint32_t known = values->computed.count;
  work->value = placeholder;
  const pm_poly *next = pm_value_in(values, turn.stepped, work->loop);
  const pm_poly *step = pm_poly_add(values->algebra, next, -1, placeholder);
  if (exact && values->making->calling[work->loop] && !pm_number_p(step))
    return placeholder; /* a call may change its symbols */
  const pm_poly *sum = sum_of_steps(values->algebra, step, turn.level);
  /* A variable that trails a counter, as `before = i` does, is regular but for its first value. */
  const pm_poly *counter = pm_poly_counter(values->algebra, turn.level);
  const pm_poly *value = sum ? pm_poly_add(values->algebra, first, 1, sum)
                             : substitute(values->algebra, next, turn.level,
                                          pm_poly_offset(values->algebra, counter, -1));
  if (!value || (!sum && !(next->varies >> turn.level & 1)) ||
      (exact && (!sum || info->wheels) && !starts_right_p(values, work, value)))
    return placeholder;
  forget(values, known, work->loop);
  return value;
}

static const pm_poly *select_value(pm_values *values, const pm_work_node *work) {
  pm_algebra *algebra = values->algebra;
  const pm_node *node = &work->node;
  const pm_poly *test = pm_value_in(values, node->a, work->loop);
  const pm_poly *yes = pm_value_in(values, node->b, work->loop);
  const pm_poly *no = pm_value_in(values, node->c, work->loop);
  if (pm_number_p(test))
    return test->count ? yes : no;
  /* A test that skips an empty inner loop: take the loop to run. */
  bool exact = values->analysis->exact;
  for (int arm = 0; arm < 2 && !exact; arm++)
    if (!pm_within_p(values->analysis, work->loop,
                     values->nodes.at[arm ? node->c : node->b].loop) &&
        !test->irregular)
      return arm ? no : yes;
  const pm_poly *gap = pm_poly_add(algebra, yes, -1, no);
  if (!gap->count)
    return yes;
  if (!test->irregular && !(yes->irregular | no->irregular))
    return pm_poly_function(algebra, PM_OP_SELECT, test, yes, no);
  if (exact ? !gap->irregular && !pm_poly_base(algebra, gap) &&
                  pm_poly_interval(algebra, test).most == 1
            : !test->varies && !gap->irregular)
    return pm_poly_add(algebra, no, 1, pm_poly_multiply(algebra, gap, test));
  if (!exact && fabs(pm_number_of(gap)) <= MAX_CHOICE_GAP)
    return pm_poly_add(algebra, no, pm_number_of(gap),
                       pm_poly_shared(values->algebra, pm_poly_hash(test) + 2,
                                      &(pm_atom){.kind = PM_ATOM_CHOICE, .approximate = true}));
  return opaque(values, test->varies | yes->varies | no->varies, scalar_type(node),
                pm_base_atom(values, yes)->name);
}

/* Sizes are not negative, so max(n, 0), which Fortran wraps around each dimension, is n. */
static const pm_poly *max_value(pm_values *values, const pm_poly *a, const pm_poly *b) {
  if (b->count || a->varies)
    return pm_poly_function(values->algebra, PM_OP_MAX, a, b, NULL);
  for (uint32_t t = 0; t < a->count; t++)
    if (a->terms[t].coefficient > 0 && a->terms[t].atoms[0])
      pm_edit_atom(values->algebra, a->terms[t].atoms[0])->extent = true;
  return pm_number_of(a) < 0 ? b : a;
}

/* Returns an estimate of NODE, which takes the integers A and B and is no sum or product. */
static const pm_poly *binary_estimate(pm_values *values, const pm_node *node, const pm_poly *a,
                                      const pm_poly *b) {
  pm_algebra *algebra = values->algebra;
  double k = pm_number_of(b);
  switch (node->op) {
  case PM_OP_MAX:
    return max_value(values, a, b);
  case PM_OP_SHL:
    if (k >= 0 && k < 63)
      return pm_poly_scale(algebra, a, exp2(k));
    break;
  case PM_OP_SHR:
    if (k >= 0 && k < 63 && !a->varies && !pm_number_p(a))
      return pm_poly_function(algebra, PM_OP_DIV, a, pm_poly_constant(algebra, exp2(k)), NULL);
    break;
  case PM_OP_DIV:
    if (fabs(k) > 0 && (k == 1 || node->flags & PM_NODE_EXACT))
      return pm_poly_scale(algebra, a, 1 / k);
    if (!a->count)
      return a;
    break;
  case PM_OP_MOD:
    if (k == 1 || !a->count)
      return pm_poly_constant(algebra, 0);
    break;
  case PM_OP_AND:
    if (PM_TYPE_KIND(node->type) != PM_BOOL && pm_mask_modulus(b) > 0)
      return pm_poly_function(algebra, PM_OP_MOD, a, pm_poly_constant(algebra, k + 1), NULL);
    break;
  default:
    break;
  }
  return pm_poly_function(algebra, (pm_op)node->op, a, b, NULL);
}

/* Returns a value that is known only to change when the operands of WORK do. */
static const pm_poly *unknown_value(pm_values *values, const pm_work_node *work) {
  const pm_node *node = &work->node;
  pm_levels levels = 0;
  if (node->op == PM_OP_PHI || node->op == PM_OP_EXIT || node->op == PM_OP_OTHER ||
      (node->op == PM_OP_LOAD && values->analysis->exact) ||
      (node->op == PM_OP_CALL && !(node->flags & PM_NODE_PURE)))
    levels = pm_enclosing_levels(values->analysis, work->loop);
  else
    for (pm_ref operands[] = {node->a, node->b, node->c}, i = 0; i < 3; i++)
      levels |= operands[i] ? pm_value_in(values, operands[i], work->loop)->varies : 0;
  return opaque(values, levels, scalar_type(node), NULL);
}

static const pm_poly *symbol_value(pm_values *values, pm_ref ref) {
  const pm_node *node = &values->nodes.at[ref].node;
  if (node->a && !values->analysis->exact)
    return pm_value_in(values, node->a, -1);
  return pm_poly_atom(values->algebra,
                      &(pm_atom){.name = node->name,
                                 .pointer = PM_TYPE_KIND(node->type) == PM_POINTER,
                                 .extent = node->flags & PM_NODE_EXTENT,
                                 .resumed = node->flags & PM_NODE_RESUMED,
                                 .stride = node->flags & PM_NODE_STRIDE,
                                 .object_bytes = node->value > 0 ? (double)node->value : 0,
                                 .type = node->type,
                                 .flags = node->flags,
                                 .node = ref});
}

const pm_poly *pm_subscript_of(pm_values *values, pm_ref ref) {
  const pm_work_node *work = &values->nodes.at[ref];
  bool narrow = PM_TYPE_BYTES(values->nodes.at[work->node.b].node.type) < 8;
  return narrow ? pm_operand(values, ref, 1, work->loop)
                : pm_value_in(values, work->node.b, work->loop);
}

/* Returns NULL if REF has no formula. */
static const pm_poly *compute(pm_values *values, pm_ref ref) {
  pm_algebra *algebra = values->algebra;
  const pm_work_node *work = &values->nodes.at[ref];
  const pm_node *node = &work->node;
  if (!pm_integral_p(node))
    return NULL;
  switch (node->op) {
  case PM_OP_CONST:
    return pm_poly_constant(algebra, (double)node->value);
  case PM_OP_SYMBOL:
    return symbol_value(values, ref);
  case PM_OP_PHI:
    return phi_value(values, ref);
  case PM_OP_LOAD:
    return pm_load_value(values, ref);
  case PM_OP_SELECT:
    return select_value(values, work);
  default:
    break;
  }
  if (node->op == PM_OP_EXIT || node->op >= PM_OP_COMPLEX ||
      !pm_integral_p(&values->nodes.at[node->a].node))
    return NULL;

  const pm_poly *a = pm_value_in(values, node->a, work->loop);
  const pm_poly *b;
  switch (node->op) {
  case PM_OP_GUARD:
    return a;
  case PM_OP_ADD:
  case PM_OP_SUB:
    return pm_poly_add(algebra, a, node->op == PM_OP_ADD ? 1 : -1,
                       pm_value_in(values, node->b, work->loop));
  case PM_OP_MUL:
    return pm_poly_multiply(algebra, a, pm_value_in(values, node->b, work->loop));
  case PM_OP_NEG:
    return pm_poly_scale(algebra, a, -1);
  case PM_OP_NOT:
    return pm_poly_offset(algebra, pm_poly_scale(algebra, a, -1),
                          PM_TYPE_KIND(node->type) == PM_BOOL ? 1 : -1);
  case PM_OP_INDEX:
    b = pm_subscript_of(values, ref);
    return pm_poly_add(algebra, a, 1,
                       pm_poly_multiply(algebra, b, pm_value_in(values, node->c, work->loop)));
  default:
    break;
  }
  if (values->analysis->exact)
    return pm_exact_operation(values, ref);
  if (node->op == PM_OP_CONVERT || node->op == PM_OP_BITCAST)
    return a;
  return node->op == PM_OP_ABS
             ? pm_poly_function(algebra, PM_OP_ABS, a, NULL, NULL)
             : binary_estimate(values, node, a, pm_value_in(values, node->b, work->loop));
}

/* Whether VALUE, of NODE, can be part of a proof.  The distance of two rows is not known. */
static bool sound_p(const pm_values *values, const pm_node *node, const pm_poly *value) {
  return pm_representable_p(value) && (PM_TYPE_KIND(node->type) == PM_POINTER ||
                                       !pm_poly_has_p(values->algebra, value, PM_HAS_FICTION));
}

const pm_poly *pm_value_of(pm_values *values, pm_ref ref) {
  if (values->nodes.at[ref].value)
    return values->nodes.at[ref].value;
  if (!values->own) {
    size_t bytes = values->nodes.count * sizeof *values->own;
    values->nodes.at = values->own =
        memcpy(pm_reserve(values->algebra->arena, 1, bytes), values->nodes.at, bytes);
  }
  pm_work_node *work = &values->own[ref];
  if (values->depth >= MAX_RECURSION)
    return opaque(values, pm_enclosing_levels(values->analysis, work->loop),
                  scalar_type(&work->node), NULL);
  values->fuel -= values->fuel > 0;
  values->depth++;
  const pm_poly *value = compute(values, ref);
  if (!value || (values->analysis->exact && !sound_p(values, &work->node, value)))
    value = unknown_value(values, work);
  values->depth--;
  work->value = value;
  *PM_PUSH(values->algebra->arena, values->computed) = ref;
  return value;
}
