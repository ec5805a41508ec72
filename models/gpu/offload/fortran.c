/* What gfortran adds to a loop for cases that do not decide its speed.

   `a = b` first gives an allocatable A the shape of B.  Within a loop it has that shape already, so
   the test that leads to malloc or realloc is taken to fail.  MAXVAL and MINVAL go slowly until
   they meet an element that is no NaN; that is taken to be the first. */
#include "gpu/offload/rewriter.h"

#include <math.h>
#include <string.h>

enum { MAX_FLAG_CHOICES = 4 };

static pm_certainty from_operands(const pm_node *nodes, const pm_node *node,
                                  const uint8_t *truths) {
  if ((node->op == PM_OP_NE || node->op == PM_OP_EQ) && nodes[node->b].op == PM_OP_CONST &&
      !nodes[node->b].value)
    return node->op == PM_OP_NE ? truths[node->a] : pm_opposite(truths[node->a]);
  return pm_certainty_of(node, truths);
}

/* Returns the guard under which the branch that leads to REF is made, or 0. */
static pm_ref stem_of(const pm_node *nodes, pm_ref ref) {
  const pm_node *both = &nodes[nodes[ref].op == PM_OP_GUARD ? nodes[ref].a : ref];
  return both->op == PM_OP_AND && nodes[both->a].op == PM_OP_GUARD ? both->a : 0;
}

static void to_operands(const pm_node *nodes, const pm_node *node, uint8_t truth, uint8_t *truths) {
  if (node->op == PM_OP_GUARD || node->op == PM_OP_NOT)
    truths[node->a] = node->op == PM_OP_NOT ? pm_opposite(truth) : truth;
  if (node->type != PM_BOOL_TYPE || (node->op != PM_OP_AND && node->op != PM_OP_OR) ||
      truth != PM_NEVER)
    return;
  if (node->op == PM_OP_AND) {
    truths[node->b] = truths[node->a] == PM_NEVER ? truths[node->b] : PM_NEVER;
    return;
  }
  truths[node->a] = truths[node->b] = PM_NEVER;
  if (stem_of(nodes, node->a) == stem_of(nodes, node->b)) /* the two ways of one branch */
    truths[stem_of(nodes, node->a)] = PM_NEVER;
}

/* Returns the guard of the reallocation that CALL is part of, or 0.  Under that guard, a test for
   a null pointer chooses between malloc and realloc. */
static pm_ref reallocation_guard(const pm_node *nodes, const pm_node *call) {
  if (call->op != PM_OP_CALL || !pm_equal(call->name, "realloc") || !call->guard)
    return 0;
  pm_ref guard = call->guard;
  for (int level = 0; level < 2 && stem_of(nodes, guard); level++)
    guard = stem_of(nodes, guard);
  return guard;
}

static bool rule_out_reallocation(const pm_source *source) {
  const pm_nest *nest = source->nest;
  bool any = false;
  PM_EACH(node, nest->nodes) {
    pm_ref guard = reallocation_guard(nest->nodes.at, node);
    source->truths[guard] = PM_NEVER;
    any |= guard != 0;
  }
  for (pm_ref ref = nest->nodes.count; any && ref-- > 1;)
    if (source->truths[ref])
      to_operands(nest->nodes.at, &nest->nodes.at[ref], source->truths[ref], source->truths);
  source->truths[0] = PM_EITHER;
  return any;
}

static bool infinite_p(const pm_node *node) {
  return node->op == PM_OP_CONST && PM_TYPE_KIND(node->type) == PM_FLOAT &&
         isinf(pm_unpack_real(node->value));
}

/* Returns the value that the variable PHI, and those of the loops around, start from. */
static pm_ref start_of(const pm_node *nodes, pm_ref phi) {
  while (nodes[phi].op == PM_OP_PHI)
    phi = nodes[phi].a;
  return phi;
}

/* Whether REF only chooses among constants and the variable PHI. */
static bool flag_p(const pm_node *nodes, pm_ref ref, pm_ref phi, int depth) {
  return ref == phi || nodes[ref].op == PM_OP_CONST ||
         (nodes[ref].op == PM_OP_SELECT && depth < MAX_FLAG_CHOICES &&
          flag_p(nodes, nodes[ref].b, phi, depth + 1) &&
          flag_p(nodes, nodes[ref].c, phi, depth + 1));
}

/* The flags of MAXVAL follow its running maximum, which starts from an infinity. */
static void rule_out_nans(const pm_source *source) {
  const pm_node *nodes = source->nest->nodes.at;
  PM_EACH(loop, source->nest->loops) {
    bool extreme = false;
    pm_ref ref = loop->first;
    for (; ref < loop->end && nodes[ref].op == PM_OP_PHI; ref++)
      extreme |= !nodes[ref].name && infinite_p(&nodes[start_of(nodes, ref)]);
    while (extreme && ref-- > loop->first) {
      if (nodes[ref].name || !pm_integral_p(&nodes[ref]) || !flag_p(nodes, nodes[ref].b, ref, 0))
        continue;
      for (pm_ref phi = ref; nodes[phi].op == PM_OP_PHI; phi = nodes[phi].a)
        source->truths[phi] = PM_ALWAYS;
    }
  }
}

bool pm_seeks_number_p(const pm_nest *nest, uint32_t index) {
  const pm_node *nodes = nest->nodes.at;
  const pm_loop *loop = &nest->loops.at[index];
  for (pm_ref ref = loop->first; nest->fortran && ref < loop->end; ref++) {
    const pm_node *test = &nodes[nodes[ref].a];
    if (nodes[ref].op == PM_OP_EXIT && test->op == PM_OP_LE &&
        (infinite_p(&nodes[test->a]) || infinite_p(&nodes[test->b])))
      return pm_loop_subtree_end(nest, index) == index + 1;
  }
  return false;
}

bool pm_fortran_extras_p(const pm_nest *nest) {
  PM_EACH(node, nest->nodes)
    if (nest->fortran && (pm_equal(node->name, "realloc") || infinite_p(node)))
      return true;
  return false;
}

void pm_rule_out_fortran_extras(pm_rewriter *r, const pm_source *source) {
  const pm_nest *nest = source->nest;
  if (!pm_fortran_extras_p(nest))
    return;
  r->out.reallocates |= rule_out_reallocation(source);
  rule_out_nans(source);
  for (pm_ref ref = 1; ref < nest->nodes.count; ref++)
    if (!source->truths[ref])
      source->truths[ref] = from_operands(nest->nodes.at, &nest->nodes.at[ref], source->truths);
}

bool pm_lower_bound_p(const pm_node *symbol) {
  return symbol->name && strstr(symbol->name, ".lbound");
}
