/* Loops that halve or double their way to the end: searches, trees, the stages of a transform.

   The two sides of an exit test are worked out as real numbers, for arbitrary large values of the
   loop's variables, and again for what those are one iteration later.  If the distance between the
   sides shrinks by one factor, whichever way the branches go, the loop ends when that is less than
   1.  So `while (low < high)` of a binary search over n elements runs log2(n) + 1 times.  If one
   side grows by a factor and the other stays, it ends when they meet.

   Limit: it is an estimate, since constants that are added do not show. */
#include "analysis/making.h"

#include <math.h>

enum { MAX_VISITS = 400, PROBES = 4 };
static const double huge = 1e12, agreement = 1e-3, least_factor = 1.1;

typedef struct probe {
  const pm_nest *nest;
  const pm_loop *loop;
  int number; /* its last bit is the way of the branches */
  int visits;
} probe;

/* Returns the value of REF in an iteration or, if LATER, in the next; NaN if it needs data. */
static double value_at(probe *p, pm_ref ref, bool later) {
  const pm_node *node = &p->nest->nodes.at[ref];
  if (node->op == PM_OP_CONST)
    return (double)node->value;
  if (ref < p->loop->first || (node->op == PM_OP_LOAD && node->memvar))
    return 1;
  if (++p->visits > MAX_VISITS)
    return NAN;
  if (node->op == PM_OP_PHI)
    return later ? value_at(p, node->b, false)
                 : huge * (1 + (double)(pm_hash_mix(ref, (uint64_t)p->number) >> 11) * 0x1p-53);
  if (node->op == PM_OP_SELECT)
    return value_at(p, p->number & 1 ? node->b : node->c, later);
  double a = node->a ? value_at(p, node->a, later) : NAN;
  bool fixed = p->nest->nodes.at[node->b].op == PM_OP_CONST;
  double b = node->b ? value_at(p, node->b, later) : NAN;
  switch (node->op) {
  case PM_OP_CONVERT:
    return a;
  case PM_OP_ADD:
    return a + b;
  case PM_OP_SUB:
    return a - b;
  case PM_OP_MUL:
    return fixed ? a * b : NAN;
  case PM_OP_DIV:
    return fixed ? a / b : NAN;
  case PM_OP_SHL:
  case PM_OP_SHR:
    return fixed ? a * exp2(node->op == PM_OP_SHL ? b : -b) : NAN;
  default:
    return NAN;
  }
}

/* Returns the factor by which an iteration changes A - B, or NaN.  B may be 0 for none. */
static double factor_of(const pm_nest *nest, uint32_t loop, pm_ref a, pm_ref b) {
  double factor = NAN;
  for (int number = 0; number < PROBES; number++) {
    probe p = {nest, &nest->loops.at[loop], number, 0};
    double own = (value_at(&p, a, true) - (b ? value_at(&p, b, true) : 0)) /
                 (value_at(&p, a, false) - (b ? value_at(&p, b, false) : 0));
    factor = !number || fabs(own / factor - 1) < agreement ? own : NAN;
    if (!(factor > 0))
      return NAN;
  }
  return factor;
}

/* Returns what REF is in the first iteration of LOOP, or NULL.  A test at the bottom is passed by a
   value that has been scaled once, so that gives the one before. */
static const pm_poly *first_value(pm_values *values, uint32_t loop, pm_ref ref, int depth) {
  const pm_nest *nest = values->analysis->nest;
  const pm_node *node = &nest->nodes.at[ref];
  int around = values->analysis->loops[loop].parent;
  if (ref < nest->loops.at[loop].first || node->op == PM_OP_PHI)
    return pm_value_in(values, ref < nest->loops.at[loop].first ? ref : node->a, around);
  for (pm_ref phi = nest->loops.at[loop].first; nest->nodes.at[phi].op == PM_OP_PHI; phi++)
    if (nest->nodes.at[phi].b == ref)
      return pm_value_in(values, nest->nodes.at[phi].a, around);
  if (node->op == PM_OP_LOAD)
    return pm_value_in(values, ref, (int)loop);
  bool sum = node->op == PM_OP_ADD || node->op == PM_OP_SUB;
  if (depth > PM_MAX_DEPTH / 2 || !(sum || node->op == PM_OP_CONVERT))
    return NULL;
  const pm_poly *a = first_value(values, loop, node->a, depth + 1);
  const pm_poly *b = a && sum ? first_value(values, loop, node->b, depth + 1) : NULL;
  return !sum ? a : b ? pm_poly_add(values->algebra, a, node->op == PM_OP_ADD ? 1 : -1, b) : NULL;
}

static pm_scaling scaling_by(pm_values *values, uint32_t loop, const pm_node *test) {
  const pm_nest *nest = values->analysis->nest;
  double shrinks = 1 / factor_of(nest, loop, test->a, test->b);
  double left = factor_of(nest, loop, test->a, 0), right = factor_of(nest, loop, test->b, 0);
  bool grows = (left > least_factor && right == 1) || (right > least_factor && left == 1);
  if (!grows && !(shrinks > least_factor))
    return (pm_scaling){0};
  const pm_poly *a = first_value(values, loop, test->a, 0);
  const pm_poly *b = first_value(values, loop, test->b, 0);
  if (!a || !b)
    return (pm_scaling){0};
  if (!grows)
    return (pm_scaling){pm_poly_add(values->algebra, a, -1, b),
                        pm_poly_constant(values->algebra, 1), shrinks};
  return (pm_scaling){
      pm_poly_offset(values->algebra, left == 1 ? a : b, test->op == PM_OP_LE ? 0 : -1),
      left == 1 ? b : a, left * right};
}

pm_scaling pm_scaling_of(pm_values *values, uint32_t loop) {
  const pm_node *nodes = values->analysis->nest->nodes.at;
  pm_scaling found = {0};
  PM_EACH_NODE(ref, values->analysis->nest->loops.at[loop]) {
    if (found.large || nodes[ref].op != PM_OP_EXIT || values->nodes.at[ref].loop != (int)loop)
      continue;
    const pm_node *test = &nodes[nodes[ref].a];
    test = test->op == PM_OP_NOT ? &nodes[test->a] : test;
    if (test->op >= PM_OP_LT && test->op <= PM_OP_NE && pm_integral_p(&nodes[test->a]))
      found = scaling_by(values, loop, test);
  }
  return found;
}
