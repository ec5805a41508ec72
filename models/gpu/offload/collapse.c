/* Gives collapsed loops the form that analysis/ knows, in which the counters turn like an odometer.

   OpenACC counts all iterations through, and gets i = k / n and j = k % n.  With `simd`, OpenMP
   keeps a loop for the rows and one within a row, but lets the first and last row be partial.

   With n = 3, the k of 0 to 5 give (i, j) = (0, 0), (0, 1), (0, 2), (1, 0), (1, 1), (1, 2).  So
   does `j = j + 1 < n ? j + 1 : 0`, with i stepping when j starts again, which is what is built
   here.  Rows are made whole, as they are if one thread runs all the iterations. */
#include "gpu/offload/rewriter.h"

enum { MAX_SHIFT = 62 };

pm_ref pm_unconverted(const pm_nest *nest, pm_ref ref) {
  while (nest->nodes.at[ref].op == PM_OP_CONVERT)
    ref = nest->nodes.at[ref].a;
  return ref;
}

/* Whether NODE divides a counter of LOOP, or such a quotient, by a value from outside. */
static bool divides_p(const pm_nest *nest, const pm_loop *loop, const pm_node *node) {
  const pm_node *nodes = nest->nodes.at;
  if (node->b >= loop->first || !pm_integral_p(node) ||
      (node->op != PM_OP_DIV && node->op != PM_OP_MOD && node->op != PM_OP_SHR &&
       (node->op != PM_OP_AND || nodes[node->b].op != PM_OP_CONST)))
    return false;
  pm_ref from = pm_unconverted(nest, node->a);
  while (from >= loop->first && (nodes[from].op == PM_OP_DIV || nodes[from].op == PM_OP_SHR))
    from = pm_unconverted(nest, nodes[from].a);
  return from >= loop->first && nodes[from].op == PM_OP_PHI;
}

static pm_ref length_of(pm_rewriter *r, const pm_source *source, const pm_node *remainder) {
  int64_t mask = source->nest->nodes.at[remainder->b].value;
  return remainder->op == PM_OP_MOD ? source->copy.places[remainder->b]
         : mask > 0 && mask < (int64_t)1 << MAX_SHIFT
             ? pm_build_const(&r->builder, remainder->type, mask + 1)
             : 0;
}

pm_counters pm_start_counters(pm_rewriter *r, const pm_source *source, uint32_t index) {
  const pm_loop *loop = &source->nest->loops.at[index];
  const pm_node *nodes = source->nest->nodes.at;
  uint32_t wheels = pm_starts_with(loop->directive, "acc") ? pm_collapsed_loops(loop) - 1 : 0;
  pm_counters counters = {0};
  pm_ref values[PM_MAX_WHEELS + 1] = {0};
  uint32_t remainders = 0;
  uint32_t quotients = 0;
  if (!wheels || wheels > PM_MAX_WHEELS)
    return counters;
  PM_EACH_NODE(ref, *loop) {
    if (!divides_p(source->nest, loop, &nodes[ref]))
      continue;
    bool quotient = nodes[ref].op == PM_OP_DIV || nodes[ref].op == PM_OP_SHR;
    if (quotient && quotients++ < wheels)
      values[wheels] = ref;
    else if (!quotient && remainders < wheels &&
             (counters.lengths[remainders] = length_of(r, source, &nodes[ref])))
      values[remainders++] = ref;
  }
  for (; remainders == wheels && quotients && counters.count <= wheels; counters.count++) {
    pm_type type = nodes[values[counters.count]].type;
    pm_node phi = {.op = PM_OP_PHI, .type = type, .a = pm_build_const(&r->builder, type, 0)};
    counters.phis[counters.count] = source->copy.places[values[counters.count]] =
        pm_build_inside(&r->builder, &phi);
  }
  return counters;
}

/* A counter holds its value as soon as a faster one goes on. */
void pm_step_counters(pm_rewriter *r, const pm_counters *counters) {
  pm_builder *b = &r->builder;
  pm_ref goes_on[PM_MAX_WHEELS] = {0};
  for (uint32_t i = 0; i < counters->count; i++) {
    pm_ref phi = counters->phis[i];
    pm_node own = b->nest->nodes.at[phi];
    pm_ref next = pm_build_op(b, PM_OP_ADD, own.type, phi, pm_build_const(b, own.type, 1), 0);
    if (i + 1 < counters->count) {
      goes_on[i] = pm_build_op(b, PM_OP_LT, PM_BOOL_TYPE, next, counters->lengths[i], 0);
      next = pm_build_op(b, PM_OP_SELECT, own.type, goes_on[i], next, own.a);
    }
    for (uint32_t faster = i; faster-- > 0;)
      next = pm_build_op(b, PM_OP_SELECT, own.type, goes_on[faster], phi, next);
    b->nest->nodes.at[phi].b = next;
  }
}

/* Whether REF is a variable of LOOP that has one value from the second iteration on. */
static bool settles_p(const pm_node *nodes, const pm_loop *loop, pm_ref ref) {
  return ref >= loop->first && nodes[ref].op == PM_OP_PHI && nodes[ref].b < loop->first;
}

/* If the loop INDEX goes through rows, returns the node for the length of one: the lesser of the
   iterations that are left, and what is left of the row. */
static pm_ref row_length(const pm_nest *nest, uint32_t index) {
  const pm_node *nodes = nest->nodes.at;
  const pm_loop *loop = &nest->loops.at[index];
  if (!(loop->flags & PM_LOOP_SYNTHETIC) || pm_collapsed_loops(loop) < 2 ||
      pm_loop_subtree_end(nest, index) == index + 1)
    return 0;
  for (pm_ref ref = loop->first; ref < loop[1].first; ref++)
    if (nodes[ref].op == PM_OP_MIN && nodes[nodes[ref].a].op == PM_OP_PHI &&
        nodes[nodes[ref].b].op == PM_OP_PHI &&
        settles_p(nodes, loop, nodes[ref].a) != settles_p(nodes, loop, nodes[ref].b))
      return ref;
  return 0;
}

bool pm_straighten_rows(const pm_source *source, uint32_t index) {
  const pm_node *nodes = source->nest->nodes.at;
  const pm_loop *loop = &source->nest->loops.at[index];
  pm_ref length = row_length(source->nest, index);
  if (!length)
    return false;
  source->same_as[length] =
      settles_p(nodes, loop, nodes[length].a) ? nodes[length].a : nodes[length].b;
  for (pm_ref ref = loop->first; ref < loop[1].first; ref++)
    if (settles_p(nodes, loop, ref))
      source->same_as[ref] = nodes[ref].b;
  for (pm_ref ref = loop[1].end; pm_collapsed_loops(loop) == 3 && ref < loop->end; ref++)
    if (nodes[ref].op == PM_OP_EXIT)
      pm_decide(source, ref, PM_NEVER);
  return true;
}

/* With three loops collapsed, the end of a row runs `while (++i >= n) { i = 0; ++k ... }`. */
static bool carries_p(const pm_nest *nest, uint32_t index) {
  const pm_loop *loop = &nest->loops.at[index];
  int rows = pm_loop_parent(nest, index);
  return loop->flags == PM_LOOP_SYNTHETIC && rows >= 0 &&
         pm_collapsed_loops(&nest->loops.at[rows]) == 3 && row_length(nest, (uint32_t)rows) &&
         pm_loop_subtree_end(nest, index) == index + 1;
}

bool pm_copy_carry(pm_rewriter *r, const pm_source *source, uint32_t index) {
  const pm_node *nodes = source->nest->nodes.at;
  const pm_loop *loop = &source->nest->loops.at[index];
  pm_ref goes_on = 0;
  if (!carries_p(source->nest, index))
    return false;
  PM_EACH_NODE(ref, *loop)
    if (nodes[ref].op == PM_OP_EXIT) {
      goes_on = goes_on ? goes_on : source->copy.places[nodes[ref].a];
      pm_decide(source, ref, PM_NEVER);
    } else {
      source->same_as[ref] = nodes[ref].op == PM_OP_PHI ? nodes[ref].a : 0;
      source->copy.places[ref] = source->same_as[ref] ? source->copy.places[nodes[ref].a]
                                                      : pm_rewrite_node(r, source, ref);
    }
  for (pm_ref ref = loop->first; ref < loop->end && nodes[ref].op == PM_OP_PHI; ref++)
    source->copy.places[ref] =
        pm_build_op(&r->builder, PM_OP_SELECT, nodes[ref].type, goes_on, source->copy.places[ref],
                    source->copy.places[nodes[ref].b]);
  return true;
}

void pm_end_rows(pm_rewriter *r, const pm_source *source, uint32_t index) {
  const pm_nest *nest = source->nest;
  pm_ref length = row_length(nest, index);
  if (!length || pm_collapsed_loops(&nest->loops.at[index]) != 3)
    return;
  const pm_node *lesser = &nest->nodes.at[length];
  const pm_node *left =
      &nest->nodes.at[source->same_as[length] == lesser->a ? lesser->b : lesser->a];
  pm_ref done = pm_build_op(&r->builder, PM_OP_LE, PM_BOOL_TYPE, source->copy.places[left->b],
                            pm_build_const(&r->builder, left->type, 0), 0);
  pm_build_exit(&r->builder, done);
}

bool pm_tiles_p(const pm_loop *loop) {
  return loop->flags & PM_LOOP_SYNTHETIC && pm_starts_with(loop->directive, "acc");
}

/* Whether LOOP compares its counter with LIMIT. */
static bool limited_by_p(const pm_nest *nest, const pm_loop *loop, pm_ref limit) {
  PM_EACH_NODE(ref, *loop) {
    const pm_node *test = &nest->nodes.at[nest->nodes.at[ref].a];
    test = test->op == PM_OP_NOT ? &nest->nodes.at[test->a] : test;
    if (nest->nodes.at[ref].op == PM_OP_EXIT && (test->a == limit || test->b == limit))
      return true;
  }
  return false;
}

void pm_rule_out_empty_loops(const pm_source *source) {
  const pm_nest *nest = source->nest;
  PM_EACH(loop, nest->loops) {
    const pm_node *test = &nest->nodes.at[nest->nodes.at[loop->guard].a];
    test = test->op == PM_OP_NOT ? &nest->nodes.at[test->a] : test;
    if (loop->directive && (test->op == PM_OP_LT || test->op == PM_OP_LE) &&
        (limited_by_p(nest, loop, test->a) || limited_by_p(nest, loop, test->b)))
      source->truths[loop->guard] = PM_ALWAYS;
  }
}
