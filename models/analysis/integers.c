/* Integers as the machine has them, for an exact analysis.

   The polynomial of a signed value is that value, since a valid program does not overflow.  The
   polynomial of an unsigned one is right only modulo its width: n - 1 on `unsigned n` is the
   polynomial n - 1, also if n is 0.  That is good enough for sums and products.  An operation that
   needs the very value, such as a comparison or a wider type, notes the premise that the polynomial
   lies within the type.  If the caller distrusts that operation, it gets (n - 1) & 0xffffffff.
   Under -fwrapv, signed values are treated likewise.

   Values of 64 bits are read as signed, and are taken not to overflow. */
#include "analysis/making.h"

#include <math.h>

static bool wide_p(pm_type type) {
  return PM_TYPE_KIND(type) != PM_BOOL && PM_TYPE_BYTES(type) >= 8;
}

static bool within_p(const pm_algebra *algebra, const pm_poly *poly, pm_interval allowed) {
  pm_interval own = pm_poly_interval(algebra, poly);
  return own.least >= allowed.least && own.most <= allowed.most;
}

/* Returns the value of TYPE, which is not wide, that has the low bits of POLY. */
static const pm_poly *wrapped(pm_algebra *algebra, const pm_poly *poly, pm_type type) {
  pm_interval range = pm_type_interval(type);
  const pm_poly *mask = pm_poly_constant(algebra, range.most - range.least);
  poly =
      pm_poly_function(algebra, PM_OP_AND, pm_poly_offset(algebra, poly, -range.least), mask, NULL);
  return pm_poly_offset(algebra, poly, range.least);
}

/* A finished analysis has the premises of all its nodes already. */
static void note_premise(pm_values *values, pm_ref user, int which, pm_premise premise) {
  if (values->making)
    values->making->premises[user * PM_PREMISES + which] = premise;
}

/* Returns the value of TYPE that POLY is congruent to, for the operand WHICH of USER; or NULL. */
static const pm_poly *confined(pm_values *values, pm_ref user, int which, const pm_poly *poly,
                               pm_type type) {
  pm_algebra *algebra = values->algebra;
  pm_interval range = pm_type_interval(type);
  range.least = PM_TYPE_KIND(type) == PM_UINT ? 0 : range.least;
  if (within_p(algebra, poly, range))
    return poly;
  if (values->analysis->distrusted[user] || pm_number_p(poly))
    return wide_p(type) ? NULL : wrapped(algebra, poly, type);
  note_premise(values, user, which, (pm_premise){poly, range});
  return poly;
}

const pm_poly *pm_operand(pm_values *values, pm_ref user, int which, int loop) {
  const pm_work_node *work = &values->nodes.at[user];
  pm_ref ref = which ? work->node.b : work->node.a;
  pm_type type = values->nodes.at[ref].node.type;
  const pm_poly *poly = pm_value_in(values, ref, loop);
  bool wraps = values->nodes.at[ref].node.flags & PM_NODE_WRAPS && !wide_p(type);
  if (!values->analysis->exact || (PM_TYPE_KIND(type) != PM_UINT && !wraps))
    return poly;
  note_premise(values, user, which, (pm_premise){0});
  return confined(values, user, which, poly, type);
}

/* A size that is cut to 32 bits, as in `int n = v.size()`, is a size of its own. */
static const pm_poly *narrowed_size(pm_values *values, const pm_poly *size, pm_type type) {
  pm_text name = {.arena = values->algebra->arena};
  pm_poly_print(values->algebra, size, &name);
  return pm_poly_shared(
      values->algebra, pm_hash_mix(pm_poly_hash(size), type),
      &(pm_atom){.name = size->count == 1 && *name.bytes != '?' ? name.bytes : NULL, .type = type});
}

static const pm_poly *converted(pm_values *values, pm_ref ref) {
  const pm_work_node *work = &values->nodes.at[ref];
  pm_type to = work->node.type;
  pm_type from = values->nodes.at[work->node.a].node.type;
  if (PM_TYPE_BYTES(to) > PM_TYPE_BYTES(from) && PM_TYPE_KIND(to) != PM_BOOL)
    return pm_operand(values, ref, 0, work->loop);
  const pm_poly *a = pm_value_in(values, work->node.a, work->loop);
  note_premise(values, ref, 0, (pm_premise){0});
  /* The extent of an array, used as a number, is no stride. */
  if (wide_p(from) && !wide_p(to) && values->algebra->atoms.at[pm_poly_as_atom(a)].stride)
    return narrowed_size(values, a, to);
  if (wide_p(to) || within_p(values->algebra, a, pm_type_interval(to)))
    return a;
  if (PM_TYPE_KIND(to) == PM_BOOL)
    return wrapped(values->algebra, a, to);
  if (wide_p(from) && PM_TYPE_BYTES(to) == 4 && !a->varies &&
      !isfinite(pm_poly_interval(values->algebra, a).most))
    return narrowed_size(values, a, to);
  return PM_TYPE_KIND(to) == PM_UINT ? a : confined(values, ref, 0, a, to);
}

/* Returns the operation of REF, which is no sum or product, on its operands; or NULL. */
static const pm_poly *applied(pm_values *values, pm_ref ref) {
  pm_algebra *algebra = values->algebra;
  const pm_work_node *work = &values->nodes.at[ref];
  pm_op op = (pm_op)work->node.op;
  const pm_poly *b = op == PM_OP_ABS ? NULL : pm_operand(values, ref, 1, work->loop);
  double modulus = op == PM_OP_AND && b ? pm_mask_modulus(b) : 0;
  double k = pm_number_of(b);
  bool divides = op == PM_OP_DIV || op == PM_OP_MOD;
  const pm_poly *a = pm_value_in(values, work->node.a, work->loop);
  if (divides && (!a->count || k == 1))
    return op == PM_OP_DIV ? a : pm_poly_constant(algebra, 0);
  /* GCC divides the size of a type so, and a valid program has no negative one. */
  bool of_size = op == PM_OP_DIV && work->node.flags & PM_NODE_EXACT && wide_p(work->node.type);
  if (modulus == 0 && op != PM_OP_SHL && !of_size)
    a = pm_operand(values, ref, 0, work->loop);
  if (!a || (!b && op != PM_OP_ABS))
    return NULL;
  bool natural = pm_natural_p(algebra, a) || pm_premises_of(values->analysis, ref)->value;
  bool shifts = k >= 0 && k < 52;
  if (op == PM_OP_SHL)
    return shifts ? pm_poly_scale(algebra, a, exp2(k))
           : PM_TYPE_KIND(work->node.type) == PM_UINT && wide_p(work->node.type)
               ? NULL
               : pm_poly_function(algebra, op, a, b, NULL);
  if (op == PM_OP_SHR && shifts && natural && !a->varies)
    return pm_poly_function(algebra, PM_OP_DIV, a, pm_poly_constant(algebra, exp2(k)), NULL);
  if (op == PM_OP_DIV && fabs(k) > 0 && work->node.flags & PM_NODE_EXACT)
    return pm_poly_scale(algebra, a, 1 / k);
  if (modulus > 0 && natural && PM_TYPE_KIND(work->node.type) != PM_BOOL)
    return pm_poly_function(algebra, PM_OP_MOD, a, pm_poly_constant(algebra, modulus), NULL);
  if (op == PM_OP_MAX && k == 0 && natural && !(work->node.flags & PM_NODE_STRIDE))
    return a;
  const pm_poly *result = pm_poly_function(algebra, op, a, b, NULL);
  uint32_t atom = pm_poly_as_atom(result);
  if (atom && op == PM_OP_MAX && work->node.flags & PM_NODE_STRIDE)
    pm_edit_atom(algebra, atom)->stride = true;
  return result;
}

const pm_poly *pm_exact_operation(pm_values *values, pm_ref ref) {
  const pm_work_node *work = &values->nodes.at[ref];
  if (work->node.op == PM_OP_CONVERT || work->node.op == PM_OP_BITCAST)
    return converted(values, ref);
  /* Neither the order of rows nor that of exchanged arrays is known. */
  if (work->node.op >= PM_OP_LT &&
      PM_TYPE_KIND(values->nodes.at[work->node.a].node.type) == PM_POINTER)
    return NULL;
  return applied(values, ref);
}

bool pm_representable_p(const pm_poly *poly) {
  for (uint32_t t = 0; t < poly->count; t++)
    if (!(fabs(poly->terms[t].coefficient) < 0x1p52))
      return false;
  return true;
}
