/* References in the words of the source.  Each counter is replaced by the variable that counts its
   loop, and the address is then divided by its strides, the largest first, to give subscripts.
   A Fortran subscript that cannot be found as written is counted from 1. */
#include "dependence/band.h"
#include "dependence/references.h"

#include <math.h>
#include <string.h>

enum { SLOTS = PM_MAX_WHEELS + 1, MAX_ADDRESS_DEPTH = 10 };

static const pm_poly **slot_of(const pm_dependences *nest, uint32_t loop, uint32_t level) {
  loop = pm_loop_at_level(nest->analysis, loop, level);
  return &nest->named[loop * SLOTS + nest->analysis->loops[loop].level - level];
}

/* A variable that changes like a counter, and prints like a symbol. */
static const pm_poly *variable(pm_algebra *algebra, const char *name, uint32_t level) {
  return pm_poly_atom(algebra, &(pm_atom){.name = name, .varies = 1U << level, .level = level});
}

static void name_by(pm_dependences *nest, pm_ref phi) {
  pm_algebra *algebra = nest->algebra;
  uint32_t loop = (uint32_t)pm_loop_of(nest->analysis, phi);
  const pm_poly *value = pm_value_in(nest->values, phi, (int)loop);
  for (uint32_t level = pm_levels_outside(nest->analysis, loop);
       level <= nest->analysis->loops[loop].level; level++) {
    const pm_poly *start;
    double step = pm_number_of(pm_poly_slope(algebra, value, level, &start));
    if (*slot_of(nest, loop, level) || !(fabs(step) > 0))
      continue;
    const pm_poly *own = variable(algebra, nest->nest->nodes.at[phi].name, level);
    *slot_of(nest, loop, level) =
        pm_poly_scale(algebra, pm_poly_add(algebra, own, -1, start), 1 / step);
  }
}

/* A variable of an OpenACC loop that is not computed anywhere equals the counter. */
static void name_by_directive(pm_dependences *nest, uint32_t loop) {
  const pm_loop *facts = &nest->nest->loops.at[loop];
  for (pm_ref ref = facts->first; facts->counters.count && ref < facts->end; ref++) {
    const pm_node *node = &nest->nest->nodes.at[ref];
    if (node->op == PM_OP_ADD && node->name && pm_loop_of(nest->analysis, ref) == (int)loop &&
        pm_find_name(facts->counters.at, facts->counters.count, node->name) >= 0)
      name_by(nest, ref);
  }
  uint32_t first = pm_levels_outside(nest->analysis, loop);
  for (uint32_t i = 0;
       facts->counters.count == nest->analysis->loops[loop].wheels + 1 && i < facts->counters.count;
       i++)
    if (facts->counters.at[i] && !*slot_of(nest, loop, first + i))
      *slot_of(nest, loop, first + i) = variable(nest->algebra, facts->counters.at[i], first + i);
}

static void name_by_variable(pm_dependences *nest, pm_ref ref) {
  const pm_node *node = &nest->nest->nodes.at[ref];
  pm_kind kind = PM_TYPE_KIND(node->type);
  if (node->op == PM_OP_PHI && node->name && !pm_equal(node->name, "ivtmp") &&
      !nest->first_round[ref] && (kind == PM_INT || kind == PM_UINT) && !node->lanes)
    name_by(nest, ref);
}

void pm_name_counters(pm_dependences *nest) {
  nest->named = PM_NEW(nest->arena, const pm_poly *, (size_t)nest->nest->loops.count *SLOTS);
  for (uint32_t loop = 0; loop < nest->nest->loops.count; loop++)
    name_by_variable(nest, pm_loop_variable_in(nest->values, loop));
  for (pm_ref ref = 1; ref < nest->nest->nodes.count; ref++)
    name_by_variable(nest, ref);
  for (uint32_t loop = 0; loop < nest->nest->loops.count; loop++)
    name_by_directive(nest, loop);
}

const char *pm_counter_name(const pm_dependences *nest, uint32_t loop, uint32_t level) {
  const pm_poly *named = *slot_of(nest, loop, level);
  for (uint32_t t = 0; named && t < named->count; t++) {
    const pm_atom *atom = &nest->algebra->atoms.at[named->terms[t].atoms[0]];
    if (atom->kind == PM_ATOM_SYMBOL && atom->varies == 1U << level)
      return atom->name;
  }
  return NULL;
}

/* Returns POLY with the counters of LOOP and those around it given by their variables. */
static const pm_poly *in_variables(pm_dependences *nest, const pm_poly *poly, uint32_t loop) {
  pm_algebra *algebra = nest->algebra;
  for (uint32_t level = nest->analysis->loops[loop].level + 1; level-- > 0;) {
    const pm_poly *named = *slot_of(nest, loop, level);
    const pm_poly *rest;
    const pm_poly *slope = named ? pm_poly_slope(algebra, poly, level, &rest) : NULL;
    if (slope)
      poly = pm_poly_add(algebra, rest, 1, pm_poly_multiply(algebra, slope, named));
  }
  return poly;
}

/* Returns the strides of the dimensions of REFERENCE, which is at ADDRESS: those that it declares,
   or else those that are no small multiple of an element. */
static pm_strides dimensions_of(const pm_dependences *nest, const pm_reference *reference,
                                const pm_poly *address) {
  enum { LEAST_ROW = 8 };
  pm_algebra *algebra = nest->algebra;
  const pm_site *site = pm_site_at(nest, reference->node);
  pm_strides all = {0};
  pm_strides kept = {0};
  bool dense = true; /* its elements are the last dimension */
  pm_add_strides(algebra, address, &all);
  PM_EACH(declared, site->declared) {
    pm_add_stride(algebra, pm_poly_constant(algebra, declared->element_bytes), &kept);
    if (algebra->atoms.at[reference->base].object_bytes == 0 &&
        declared + 1 == site->declared.at + site->declared.count &&
        pm_rough_size(all.count ? all.at[0] : address) >=
            declared->element_bytes * declared->elements)
      pm_add_stride(algebra,
                    pm_poly_constant(algebra, declared->element_bytes * declared->elements), &kept);
  }
  for (uint32_t i = 0; i < all.count; i++) {
    double stride = pm_number_of(all.at[i]);
    const char *name = algebra->atoms.at[all.at[i]->terms[0].atoms[0]].name;
    dense &= !name || !(strstr(name, ".stride1") || strstr(name, ".span"));
    if (pm_number_p(all.at[i])
            ? !site->declared.count && stride >= (double)LEAST_ROW * reference->bytes
            : all.count > 1 || !dense)
      pm_add_stride(algebra, all.at[i], &kept);
  }
  if (!kept.count || (dense && !site->declared.count))
    pm_add_stride(algebra, pm_poly_constant(algebra, reference->bytes ? reference->bytes : 1),
                  &kept);
  return kept;
}

static bool array_p(const pm_dependences *nest, uint32_t base) {
  PM_EACH(site, nest->sites)
    if (site->reference.base == base && site->reference.address->varies)
      return true;
  return false;
}

/* Fortran widens each subscript as it is written, and then adds what its lower bounds ask for.
   Returns the one under the node REF, in LOOP, that is GUESS but for a constant; or NULL. */
static const pm_poly *written_subscript(pm_dependences *nest, pm_ref ref, uint32_t loop,
                                        const pm_poly *guess, int depth) {
  const pm_work_node *work = &nest->analysis->nodes.at[ref];
  double gap;
  if (!depth || !work->value || !work->value->varies)
    return NULL;
  if (work->node.op == PM_OP_CONVERT) {
    const pm_poly *written = in_variables(nest, work->value, loop);
    return pm_poly_apart_p(written, guess, &gap) ? written : NULL;
  }
  if (work->node.op != PM_OP_ADD && work->node.op != PM_OP_MUL && work->node.op != PM_OP_INDEX)
    return NULL;
  const pm_poly *left = written_subscript(nest, work->node.a, loop, guess, depth - 1);
  const pm_poly *right = written_subscript(nest, work->node.b, loop, guess, depth - 1);
  return left && right ? NULL : left ? left : right;
}

const char *pm_reference_text(pm_dependences *nest, const pm_reference *reference) {
  pm_algebra *algebra = nest->algebra;
  bool fortran = nest->nest->fortran;
  const char *name = reference->array && *reference->array ? reference->array
                     : reference->array                    ? "this"
                     : fortran                             ? "temporary"
                                                           : "?";
  const pm_poly *rest = pm_poly_add(algebra, reference->address, reference->base ? -1 : 0,
                                    pm_poly_of_atom(algebra, reference->base));
  if (!reference->address->varies && (!reference->array || !*reference->array))
    return reference->array ? "a member" : "a variable";
  if (!rest->count &&
      (fortran || algebra->atoms.at[reference->base].object_bytes == reference->bytes) &&
      !array_p(nest, reference->base))
    return name;
  rest = in_variables(nest, rest, reference->loop);
  pm_strides strides = dimensions_of(nest, reference, rest);
  const pm_poly *subscripts[PM_COUNT_OF(strides.at)];
  rest = pm_find_subscripts(algebra, rest, strides.count, strides.at, subscripts);
  bool whole = reference->exact && !rest->varies;
  /* The offset of an array descriptor stands for its lower bounds. */
  const pm_poly **last = &subscripts[strides.count - 1];
  bool described = false;
  for (uint32_t t = 0; fortran && t < reference->address->count; t++) {
    const pm_term *term = &reference->address->terms[t];
    const char *symbol = algebra->atoms.at[term->atoms[0]].name;
    const char *factor = algebra->atoms.at[term->atoms[1]].name; /* the span of a pointer */
    described |= (symbol && strstr(symbol, ".offset")) || (factor && strstr(factor, ".offset"));
    if (!term->atoms[1] && symbol && strstr(symbol, ".offset")) {
      rest = pm_poly_of_term(algebra, term);
      *last = pm_poly_add(algebra, *last, -1,
                          pm_poly_divide(algebra, &rest, strides.at[strides.count - 1]));
    }
  }
  pm_text text = {.arena = nest->arena};
  pm_text_add(&text, name);
  for (uint32_t i = 0; i < strides.count; i++) {
    const pm_poly *subscript = subscripts[fortran ? strides.count - 1 - i : i];
    pm_text_add(&text, !fortran ? "[" : i ? ", " : "(");
    const pm_poly *written = fortran
                                 ? written_subscript(nest, nest->nest->nodes.at[reference->node].a,
                                                     reference->loop, subscript, MAX_ADDRESS_DEPTH)
                                 : NULL;
    if (whole && !pm_poly_has_p(algebra, subscript, PM_HAS_ILLEGIBLE | PM_HAS_FUNCTION))
      pm_poly_print(algebra,
                    written ? written : pm_poly_offset(algebra, subscript, fortran && !described),
                    &text);
    else
      pm_text_add(&text, "...");
    pm_text_add(&text, !fortran ? "]" : i + 1 == strides.count ? ")" : "");
  }
  return pm_text_string(&text);
}
