/* Evaluates nodes to polynomials, on demand.

   A PHI is first given a fresh data atom P.  If its next value is then P + step, with a step that
   is regular, the PHI is its initial value plus the sum of the steps, and whatever was computed
   from P is forgotten.  Otherwise P stays.  A value used after its loop has the loop's count in
   place of the counter, so a pointer that walks through a whole nest gets a stride at every level.

   A pointer loaded from a table at position k, as in a[j][i] on `double **a`, becomes
   a[] + k * a.pitch: rows are taken to be evenly spaced, which lets a[j-1] and a[j+1] share data.
 */
#include "analysis/values.h"

#include <math.h>

enum {
  MAX_RECURSION = 400,
  MAX_SWAPPED = 4,     /* variables that rotate their values */
  MAX_CHOICE_GAP = 64, /* between two indices for a choice of them to count as their average */
};

static const pm_poly *value_of(pm_values *values, pm_ref ref);

static pm_levels enclosing_levels(const pm_values *values, int loop) {
  return loop < 0 ? 0 : (2U << values->analysis->loops[loop].level) - 1;
}

static bool encloses_p(const pm_values *values, int outer, int inner) {
  return outer < 0 || (inner >= outer && (uint32_t)inner < values->analysis->loops[outer].end);
}

/* Returns a value of which only the LEVELS along which it changes are known. */
static const pm_poly *opaque(pm_values *values, pm_levels levels, bool pointer, const char *name) {
  return pm_poly_atom(values->algebra, &(pm_atom){.kind = levels ? PM_ATOM_DATA : PM_ATOM_SYMBOL,
                                                  .name = name,
                                                  .varies = levels,
                                                  .irregular = levels,
                                                  .pointer = pointer});
}

static bool pointer_p(const pm_node *node) {
  return PM_TYPE_KIND(node->type) == PM_POINTER && !node->lanes;
}

static const pm_atom *base_of(const pm_values *values, const pm_poly *poly) {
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

/* Returns what POLY is once LOOP has ended. */
static const pm_poly *after_loop(pm_values *values, const pm_poly *poly, int loop) {
  const pm_loop_info *info = &values->analysis->loops[loop];
  if (!(poly->varies & pm_own_levels(info)))
    return poly;
  pm_exits exits = pm_exits_of(values, (uint32_t)loop);
  const pm_poly *last = exits.completed && !exits.early && !info->wheels
                            ? substitute(values->algebra, poly, info->level, exits.completed)
                            : NULL;
  const pm_atom *base = base_of(values, poly);
  return last ? last
              : opaque(values, enclosing_levels(values, info->parent), base->pointer, base->name);
}

const pm_poly *pm_value_in(pm_values *values, pm_ref ref, int loop) {
  const pm_poly *poly = value_of(values, ref);
  for (int from = values->nodes.at[ref].loop; !encloses_p(values, from, loop);
       from = values->analysis->loops[from].parent)
    poly = after_loop(values, poly, from);
  return poly;
}

const pm_poly *pm_address_of(pm_values *values, pm_ref ref) {
  const pm_work_node *work = &values->nodes.at[ref];
  return pm_poly_offset(values->algebra, pm_value_in(values, work->node.a, work->loop),
                        (double)work->node.value);
}

bool pm_swapped_p(const pm_values *values, pm_ref phi) {
  pm_ref ref = phi;
  for (int steps = 0; steps < MAX_SWAPPED; steps++) {
    ref = values->nodes.at[ref].node.b;
    for (int i = 0; i < MAX_SWAPPED && values->nodes.at[ref].same_as; i++)
      ref = values->nodes.at[ref].same_as;
    const pm_work_node *work = &values->nodes.at[ref];
    if (work->node.op != PM_OP_PHI || work->loop != values->nodes.at[phi].loop)
      return false;
    if (ref == phi)
      return steps > 0;
  }
  return false;
}

/* Forgets the values found since the first COUNT that may rest on a placeholder in LOOP. */
static void forget(pm_values *values, uint32_t count, int loop) {
  const pm_loop_info *info = &values->analysis->loops[loop];
  uint32_t kept = count;
  for (uint32_t i = count; i < values->computed.count; i++) {
    pm_work_node *work = &values->nodes.at[values->computed.at[i]];
    if (work->value && work->value->irregular & pm_own_levels(info))
      work->value = NULL;
    else
      values->computed.at[kept++] = values->computed.at[i];
  }
  values->computed.count = kept;
  for (uint32_t inner = (uint32_t)loop; inner < info->end; inner++) {
    pm_exits *exits = &values->exits[inner];
    if (exits->state == PM_EXITS_DONE && (!exits->completed || exits->completed->irregular))
      exits->state = PM_EXITS_UNKNOWN;
  }
}

/* Returns the sum of STEP over the iterations completed at LEVEL, or NULL. */
static const pm_poly *sum_of_steps(pm_algebra *algebra, const pm_poly *step, uint32_t level) {
  const pm_poly *rest;
  const pm_poly *slope;
  if (!pm_poly_split(algebra, step, level, &rest, &slope) || slope->varies >> level & 1)
    return NULL;
  const pm_poly *counter = pm_poly_counter(algebra, level);
  const pm_poly *growth = pm_poly_multiply(algebra, slope, pm_poly_offset(algebra, counter, -1));
  return pm_poly_multiply(algebra, pm_poly_add(algebra, rest, 0.5, growth), counter);
}

static const pm_poly *phi_value(pm_values *values, pm_ref ref) {
  pm_work_node *work = &values->nodes.at[ref];
  const pm_loop_info *info = &values->analysis->loops[work->loop];
  pm_wheel turn = {ref, work->node.b, 0, info->level};
  PM_EACH(wheel, values->wheels)
    if (wheel->phi == ref)
      turn = *wheel;
  const pm_poly *first = pm_value_in(values, turn.reset ? turn.reset : work->node.a, info->parent);
  if (pm_swapped_p(values, ref))
    return first;

  const pm_poly *placeholder = opaque(values, enclosing_levels(values, work->loop),
                                      pointer_p(&work->node), base_of(values, first)->name);
  if (!values->fuel)
    return placeholder;
  uint32_t known = values->computed.count;
  work->value = placeholder;
  const pm_poly *next = pm_value_in(values, turn.stepped, work->loop);
  const pm_poly *step = pm_poly_add(values->algebra, next, -1, placeholder);
  const pm_poly *sum = sum_of_steps(values->algebra, step, turn.level);
  /* A variable that trails a counter, as `before = i` does, is regular but for its first value. */
  const pm_poly *counter = pm_poly_counter(values->algebra, turn.level);
  const pm_poly *value = sum ? pm_poly_add(values->algebra, first, 1, sum)
                             : substitute(values->algebra, next, turn.level,
                                          pm_poly_offset(values->algebra, counter, -1));
  if (!value || (!sum && !(next->varies >> turn.level & 1)))
    return placeholder;
  forget(values, known, work->loop);
  return value;
}

/* Returns the atom filed under KEY, which is made from ATOM the first time. */
static const pm_poly *content(pm_values *values, uint64_t key, const pm_atom *atom) {
  uint32_t holder = pm_map_get(&values->loaded, key);
  if (holder)
    return values->contents.at[holder - 1];
  const pm_poly *poly = pm_poly_atom(values->algebra, atom);
  *PM_PUSH(values->algebra->arena, values->contents) = poly;
  pm_map_set(values->algebra->arena, &values->loaded, key, values->contents.count);
  return poly;
}

/* Returns the row that the table entry at ADDRESS, of BYTES, points to. */
static const pm_poly *row_value(pm_values *values, const pm_poly *address, uint32_t bytes) {
  pm_algebra *algebra = values->algebra;
  uint32_t table = pm_poly_base(algebra, address);
  const char *name = algebra->atoms.at[table].name;
  const pm_poly *position = pm_poly_add(algebra, address, -1, pm_poly_of_atom(algebra, table));
  /* In a table of structs, the pointers at different members lead to different arrays. */
  double record = 0;
  double member = 0;
  for (uint32_t t = 0; t < position->count; t++) {
    double size = fabs(position->terms[t].coefficient);
    if (!position->terms[t].atoms[0])
      member = position->terms[t].coefficient;
    else if (record == 0 || size < record)
      record = size;
  }
  record = fmax(record, fmax(bytes, 1));
  member -= floor(member / record) * record;
  uint64_t key = pm_hash_mix(table, (uint64_t)(member < 0x1p62 ? member : 0));
  const pm_poly *rows =
      content(values, key, &(pm_atom){.kind = PM_ATOM_SYMBOL, .name = name, .pointer = true});
  const char *pitch_name = name && *name ? pm_format(algebra->arena, "%s.pitch%s", name,
                                                     algebra->atoms.at[table].rows ? "2" : "")
                                         : NULL;
  algebra->atoms.at[pm_poly_as_atom(rows)].rows = true;
  const pm_poly *pitch = content(
      values, key + 1, &(pm_atom){.kind = PM_ATOM_SYMBOL, .name = pitch_name, .row_pitch = true});
  position = pm_poly_offset(algebra, position, -member);
  return pm_poly_add(algebra, rows, 1 / record, pm_poly_multiply(algebra, position, pitch));
}

static const pm_poly *load_value(pm_values *values, pm_ref ref) {
  const pm_work_node *work = &values->nodes.at[ref];
  if (work->same_as)
    return pm_value_in(values, work->same_as, work->loop);
  const pm_poly *address = pm_address_of(values, ref);
  bool pointer = pointer_p(&work->node);
  pm_levels levels = work->node.cell ? enclosing_levels(values, work->loop) : address->varies;
  const pm_atom *table = base_of(values, address);
  if (pointer && address->varies && table->pointer && !table->irregular)
    return row_value(values, address, PM_TYPE_BYTES(work->node.type));
  return content(values, pm_poly_hash(address),
                 &(pm_atom){.kind = levels ? PM_ATOM_DATA : PM_ATOM_SYMBOL,
                            .name = pointer ? base_of(values, address)->name : NULL,
                            .varies = levels,
                            .irregular = levels,
                            .pointer = pointer});
}

static const pm_poly *select_value(pm_values *values, const pm_work_node *work) {
  pm_algebra *algebra = values->algebra;
  const pm_node *node = &work->node;
  const pm_poly *test = pm_value_in(values, node->a, work->loop);
  const pm_poly *yes = pm_value_in(values, node->b, work->loop);
  const pm_poly *no = pm_value_in(values, node->c, work->loop);
  double constant;
  if (pm_poly_constant_p(test, &constant))
    return constant != 0 ? yes : no;
  /* A test that skips an empty inner loop: take the loop to run. */
  for (int arm = 0; arm < 2; arm++)
    if (!encloses_p(values, values->nodes.at[arm ? node->c : node->b].loop, work->loop) &&
        !test->irregular)
      return arm ? no : yes;
  const pm_poly *gap = pm_poly_add(algebra, yes, -1, no);
  if (!gap->count)
    return yes;
  if (!test->irregular && !(yes->irregular | no->irregular))
    return pm_poly_function(algebra, PM_OP_SELECT, test, yes, no);
  if (!test->varies && !gap->irregular)
    return pm_poly_add(algebra, no, 1, pm_poly_multiply(algebra, gap, test));
  if (pm_poly_constant_p(gap, &constant) && fabs(constant) <= MAX_CHOICE_GAP)
    return pm_poly_add(algebra, no, constant,
                       content(values, pm_poly_hash(test) + 2,
                               &(pm_atom){.kind = PM_ATOM_CHOICE, .approximate = true}));
  return opaque(values, test->varies | yes->varies | no->varies, pointer_p(node),
                base_of(values, yes)->name);
}

/* Sizes are not negative, so max(n, 0), which Fortran wraps around each dimension, is n. */
static const pm_poly *max_value(pm_values *values, const pm_poly *a, const pm_poly *b) {
  if (b->count || a->varies)
    return pm_poly_function(values->algebra, PM_OP_MAX, a, b, NULL);
  for (uint32_t t = 0; t < a->count; t++)
    if (a->terms[t].coefficient > 0 && a->terms[t].atoms[0])
      values->algebra->atoms.at[a->terms[t].atoms[0]].extent = true;
  double constant;
  return pm_poly_constant_p(a, &constant) && constant < 0 ? b : a;
}

/* Returns OP, one of those that take two integers, applied to A and B. */
static const pm_poly *binary_value(pm_values *values, const pm_node *node, const pm_poly *a,
                                   const pm_poly *b) {
  pm_algebra *algebra = values->algebra;
  double k = 0;
  bool by_constant = pm_poly_constant_p(b, &k);
  int exponent;
  switch (node->op) {
  case PM_OP_ADD:
    return pm_poly_add(algebra, a, 1, b);
  case PM_OP_SUB:
    return pm_poly_add(algebra, a, -1, b);
  case PM_OP_MUL:
    return pm_poly_multiply(algebra, a, b);
  case PM_OP_MAX:
    return max_value(values, a, b);
  case PM_OP_SHL:
    if (by_constant && k >= 0 && k < 63)
      return pm_poly_scale(algebra, a, exp2(k));
    break;
  case PM_OP_SHR:
    if (by_constant && k >= 0 && k < 63 && !a->varies && a->count && !pm_poly_constant_p(a, &k))
      return pm_poly_function(algebra, PM_OP_DIV, a, pm_poly_constant(algebra, exp2(k)), NULL);
    break;
  case PM_OP_DIV:
    if (by_constant && k != 0 && (k == 1 || node->flags & PM_NODE_EXACT))
      return pm_poly_scale(algebra, a, 1 / k);
    if (!a->count)
      return a;
    break;
  case PM_OP_MOD:
    if (k == 1 || !a->count)
      return pm_poly_constant(algebra, 0);
    break;
  case PM_OP_AND:
    if (PM_TYPE_KIND(node->type) != PM_BOOL && k > 0 && frexp(k + 1, &exponent) == 0.5)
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
      (node->op == PM_OP_CALL && !(node->flags & PM_NODE_PURE)))
    levels = enclosing_levels(values, work->loop);
  else
    for (pm_ref operands[] = {node->a, node->b, node->c}, i = 0; i < 3; i++)
      levels |= operands[i] ? pm_value_in(values, operands[i], work->loop)->varies : 0;
  return opaque(values, levels, pointer_p(node), NULL);
}

static const pm_poly *compute(pm_values *values, pm_ref ref) {
  pm_algebra *algebra = values->algebra;
  const pm_work_node *work = &values->nodes.at[ref];
  const pm_node *node = &work->node;
  if (!pm_integral_p(node))
    return unknown_value(values, work);
  switch (node->op) {
  case PM_OP_CONST:
    return pm_poly_constant(algebra, (double)node->value);
  case PM_OP_SYMBOL:
    return pm_poly_atom(algebra,
                        &(pm_atom){.name = node->name,
                                   .pointer = pointer_p(node),
                                   .extent = node->flags & PM_NODE_EXTENT,
                                   .resumed = node->flags & PM_NODE_RESUMED,
                                   .object_bytes = node->value > 0 ? (double)node->value : 0});
  case PM_OP_PHI:
    return phi_value(values, ref);
  case PM_OP_LOAD:
    return load_value(values, ref);
  case PM_OP_SELECT:
    return select_value(values, work);
  default:
    break;
  }
  if (node->op == PM_OP_EXIT || node->op >= PM_OP_COMPLEX ||
      !pm_integral_p(&values->nodes.at[node->a].node))
    return unknown_value(values, work);

  const pm_poly *a = pm_value_in(values, node->a, work->loop);
  switch (node->op) {
  case PM_OP_GUARD:
  case PM_OP_CONVERT:
  case PM_OP_BITCAST:
    return a;
  case PM_OP_NEG:
    return pm_poly_scale(algebra, a, -1);
  case PM_OP_ABS:
    return pm_poly_function(algebra, PM_OP_ABS, a, NULL, NULL);
  case PM_OP_NOT:
    return pm_poly_offset(algebra, pm_poly_scale(algebra, a, -1),
                          PM_TYPE_KIND(node->type) == PM_BOOL ? 1 : -1);
  case PM_OP_INDEX:
    return pm_poly_add(algebra, a, 1,
                       pm_poly_multiply(algebra, pm_value_in(values, node->b, work->loop),
                                        pm_value_in(values, node->c, work->loop)));
  default:
    return binary_value(values, node, a, pm_value_in(values, node->b, work->loop));
  }
}

static const pm_poly *value_of(pm_values *values, pm_ref ref) {
  pm_work_node *work = &values->nodes.at[ref];
  if (work->value)
    return work->value;
  if (values->depth >= MAX_RECURSION)
    return opaque(values, enclosing_levels(values, work->loop), pointer_p(&work->node), NULL);
  values->fuel -= values->fuel > 0;
  values->depth++;
  const pm_poly *value = compute(values, ref);
  values->depth--;
  work->value = value;
  *PM_PUSH(values->algebra->arena, values->computed) = ref;
  return value;
}
