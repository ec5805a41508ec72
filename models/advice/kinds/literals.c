/* float-literals: in y[i] = 0.1 * x[i] + 0.2 on floats, the literals make the arithmetic double.
   With 0.1f and 0.2f there are no conversions, and twice the elements fit a vector.

   An operation is narrowed if all that goes into it is floats and literals, and all that comes of
   it ends up as a float.  A sum that is kept in a double, or a double variable, is left as meant.
   A call such as exp(x) counts as arithmetic if there is an expf. */
#include "advice/change/recode.h"

#include <float.h>
#include <math.h>

static const pm_type float_type = PM_TYPE(PM_FLOAT, sizeof(float));
static const pm_type double_type = PM_TYPE(PM_FLOAT, sizeof(double));

static bool fits_float_p(double literal) {
  return literal == 0 || (fabs(literal) >= FLT_MIN && fabs(literal) <= FLT_MAX);
}

static bool derived_p(const pm_subject *subject, const pm_node *node, const bool *narrowed) {
  if (node->op == PM_OP_CONVERT)
    return subject->nest->nodes.at[node->a].type == float_type;
  if (node->op == PM_OP_SELECT)
    return narrowed[node->b] && narrowed[node->c];
  bool arithmetic = (node->op >= PM_OP_ADD && node->op <= PM_OP_MAX) || node->op == PM_OP_CALL;
  return (node->op == PM_OP_CONST && fits_float_p(pm_unpack_real(node->value))) ||
         (arithmetic && narrowed[node->a] && (!node->b || narrowed[node->b]) && !node->c &&
          (node->op != PM_OP_CALL || pm_float_function(subject, node->name)));
}

/* Marks the doubles up to END that are made of floats and literals alone. */
static bool *mark_derived(const pm_subject *subject, pm_ref end) {
  const pm_nest *nest = subject->nest;
  bool *narrowed = PM_NEW(subject->arena, bool, nest->nodes.count);
  for (pm_ref ref = 1; ref < end; ref++)
    narrowed[ref] = nest->nodes.at[ref].type == double_type &&
                    derived_p(subject, &nest->nodes.at[ref], narrowed);
  return narrowed;
}

static bool comparison_p(const pm_node *node) {
  return node->op >= PM_OP_LT && node->op <= PM_OP_NE;
}

/* Whether LOOP turns one of the NARROWED values into anything but a float. */
static bool escapes_p(const pm_nest *nest, const pm_loop *loop, const bool *narrowed) {
  for (pm_ref ref = loop->first; ref < loop->end; ref++) {
    const pm_node *node = &nest->nodes.at[ref];
    const pm_ref operands[] = {node->a, node->b, node->c};
    if (narrowed[ref] || (node->op == PM_OP_CONVERT && node->type == float_type) ||
        (comparison_p(node) && narrowed[node->a] && narrowed[node->b]))
      continue;
    for (size_t i = 0; i < PM_COUNT_OF(operands); i++)
      if (narrowed[operands[i]] && nest->nodes.at[operands[i]].op != PM_OP_CONST)
        return true;
  }
  return false;
}

/* Returns the first literal that narrowed arithmetic of LOOP uses, or NaN. */
static double first_literal(const pm_nest *nest, const pm_loop *loop, const bool *narrowed) {
  for (pm_ref ref = loop->first; ref < loop->end; ref++) {
    const pm_node *node = &nest->nodes.at[ref];
    for (int side = 0; (narrowed[ref] || comparison_p(node)) && side < 2; side++) {
      const pm_node *operand = &nest->nodes.at[side ? node->b : node->a];
      if (operand->op == PM_OP_CONST && narrowed[node->a] && narrowed[node->b])
        return fabs(pm_unpack_real(operand->value));
    }
  }
  return NAN;
}

/* Whether LOOP has no doubles but the NARROWED ones. */
static bool all_narrowed_p(const pm_nest *nest, const pm_loop *loop, const bool *narrowed) {
  for (pm_ref ref = loop->first; ref < loop->end; ref++)
    if (nest->nodes.at[ref].type == double_type && !narrowed[ref])
      return false;
  return true;
}

static const char *action_of(const pm_subject *subject, const bool *narrowed) {
  const pm_nest *nest = subject->nest;
  const pm_loop *loop = &nest->loops.at[subject->loop];
  pm_text text = {.arena = subject->arena};
  double literal = first_literal(nest, loop, narrowed);
  if (isfinite(literal)) {
    const char *digits = pm_format(
        subject->arena, literal == floor(literal) && literal < 1e6 ? "%.1f" : "%g", literal);
    pm_text_format(&text, "write the double literals, such as %s, in single precision (%s%s)",
                   digits, digits, nest->fortran ? ", with no d0" : "f");
  }
  /* Fortran's functions follow their arguments. */
  pm_strings calls = {0};
  for (pm_ref ref = loop->first; ref < loop->end && !nest->fortran; ref++)
    if (narrowed[ref] && nest->nodes.at[ref].op == PM_OP_CALL)
      pm_add_array_name(subject->arena, &calls,
                        pm_float_function(subject, nest->nodes.at[ref].name));
  if (calls.count)
    pm_text_format(&text, "%s %s, for floats", text.size ? ", and call" : "call",
                   pm_name_list(subject->arena, &calls));
  return text.size ? text.bytes : NULL;
}

void pm_propose_float_literals(const pm_subject *subject, pm_proposal *out) {
  const pm_nest *nest = subject->nest;
  const pm_loop *loop = &nest->loops.at[subject->loop];
  if (!subject->options->optimises || !pm_has_class_p(subject, PM_CLASS_CONVERT) ||
      !pm_waits_for_core_p(subject))
    return;
  const bool *narrowed = mark_derived(subject, loop->end);
  out->action = escapes_p(nest, loop, narrowed) ? NULL : action_of(subject, narrowed);
  if (!out->action)
    return;
  pm_recipe recipe = pm_recipe_as_compiled(subject);
  recipe.narrowed = narrowed;
  if (!pm_price_recoded(subject, &recipe, out) && pm_leaf_p(subject) &&
      all_narrowed_p(nest, loop, narrowed) && (out->after = pm_in_floats(subject)))
    out->speedup = subject->cycles / pm_variant_cycles(out->after);
  *PM_PUSH(subject->arena, out->conditions) = "float is precise enough for the steps between";
}
