/* GCC writes the loop of a directive as `if (i < n) do { ... } while (++i < n)`, and the first test
   is often in another function.  Here it becomes `while (i < n) { ...; ++i; }` again, so that it
   may be empty.  What was computed last, as for `lastprivate`, is kept in a variable for that. */
#include "codegen/routine/isolator.h"

typedef struct turner {
  pm_arena *arena;
  const pm_nest *from;
  pm_dependences *dependences;
  const pm_analysis *analysis;
  pm_builder builder;
  pm_copy copy;
} turner;

/* The one test of a loop: it goes on while `test` is OUTCOME, which has the next value of PHI. */
typedef struct last_test {
  pm_ref exit, test, phi;
  bool outcome;
} last_test;

static last_test find_test(const turner *t, uint32_t index) {
  const pm_loop *loop = &t->from->loops.at[index];
  const pm_node *nodes = t->from->nodes.at;
  last_test found = {0};
  PM_EACH_NODE(ref, *loop)
    if (nodes[ref].op == PM_OP_EXIT && pm_loop_of(t->analysis, ref) == (int)index) {
      if (found.exit)
        return (last_test){0};
      found.exit = ref;
    }
  found.outcome = nodes[nodes[found.exit].a].op == PM_OP_NOT;
  found.test = found.outcome ? nodes[nodes[found.exit].a].a : nodes[found.exit].a;
  const pm_node *test = &nodes[found.test];
  for (pm_ref ref = loop->first; ref < loop->end && nodes[ref].op == PM_OP_PHI; ref++)
    if (test->op >= PM_OP_LT && test->op <= PM_OP_NE && nodes[nodes[ref].b].op == PM_OP_ADD &&
        nodes[nodes[ref].b].a == ref &&
        ((nodes[ref].b == test->a && test->b < loop->first) ||
         (nodes[ref].b == test->b && test->a < loop->first)))
      found.phi = ref;
  return found;
}

/* Returns whether the loop of FOUND is left if its variable is COUNTER.  GCC may have made a test
   for equality of it, knowing that the loop is not empty. */
static pm_ref leaves_at(turner *t, const last_test *found, pm_ref counter) {
  const pm_node *nodes = t->from->nodes.at;
  const pm_node *test = &nodes[found->test];
  pm_ref next = nodes[found->phi].b;
  pm_ref limit = t->copy.places[test->a == next ? test->b : test->a];
  bool equality = test->op >= PM_OP_EQ;
  bool left = equality ? nodes[nodes[next].b].value >= 0 : test->a == next;
  pm_ref holds = pm_build_op(&t->builder, equality ? PM_OP_LT : (pm_op)test->op, PM_BOOL_TYPE,
                             left ? counter : limit, left ? limit : counter, 0);
  return equality || found->outcome ? pm_build_not(&t->builder, holds) : holds;
}

/* The count of a directive's loop is trusted, but is wrong if an unsigned start has wrapped around
   to beyond the end.  So the loop INDEX is entered only after the test itself. */
static void test_start(turner *t, const last_test *found, uint32_t index) {
  const pm_node *phi = &t->from->nodes.at[found->phi];
  pm_ref start = t->copy.places[phi->a];
  if (PM_TYPE_KIND(phi->type) != PM_UINT || t->builder.nest->nodes.at[start].op == PM_OP_CONST)
    return;
  pm_ref *condition = index ? &t->builder.guard : &t->builder.nest->entered;
  pm_ref enters = pm_build_not(&t->builder, leaves_at(t, found, start));
  enters = pm_build_and(&t->builder, *condition, enters);
  t->builder.guard = 0;
  *condition =
      index ? pm_build_inside(
                  &t->builder,
                  &(pm_node){.op = PM_OP_GUARD, .type = PM_BOOL_TYPE, .a = enters, .weight = 1})
            : enters;
}

/* Returns, for each node from FIRST of the loop INDEX, the variable that gets its value, if it is
   used after the loop. */
static pm_ref *add_keepers(turner *t, uint32_t index, bool turns) {
  const pm_loop *loop = &t->from->loops.at[index];
  pm_ref *keepers = PM_NEW(t->arena, pm_ref, loop->end - loop->first);
  const pm_node *nodes = t->from->nodes.at;
  for (pm_ref ref = loop->first; ref < loop->end && nodes[ref].op == PM_OP_PHI; ref++)
    /* A collapsed loop passes a value on by a choice between equal arms. */
    for (pm_ref next = nodes[ref].b;
         next >= loop->first && pm_loop_of(t->analysis, ref) == (int)index;
         next = nodes[next].op == PM_OP_SELECT && nodes[next].b == nodes[next].c &&
                        nodes[next].b != ref
                    ? nodes[next].b
                    : 0)
      keepers[next - loop->first] = t->copy.places[ref];
  PM_EACH_NODE(ref, *loop) {
    const pm_node *node = &nodes[ref];
    if (keepers[ref - loop->first] || node->op == PM_OP_EXIT ||
        !pm_outlives_p(t->dependences, ref, index) ||
        (!turns && pm_integral_p(node) && pm_induction_phi_p(pm_exact_values(t->dependences), ref)))
      continue;
    pm_ref zero = pm_build_const(&t->builder, node->type, 0);
    keepers[ref - loop->first] = pm_build_inside(
        &t->builder,
        &(pm_node){.op = PM_OP_PHI, .type = node->type, .a = zero, .value = PM_KEEPS_LAST});
  }
  return keepers;
}

static void copy_loop(turner *t, uint32_t index) {
  const pm_loop *loop = &t->from->loops.at[index];
  const pm_node *nodes = t->from->nodes.at;
  pm_nest *nest = t->builder.nest;
  last_test found = t->analysis->loops[index].tests_first ? (last_test){0} : find_test(t, index);
  bool turns = found.phi && loop->directive && !(loop->flags & PM_LOOP_SYNTHETIC);
  t->builder.guard = t->copy.places[loop->guard];
  pm_ref around = t->builder.guard;
  if (turns)
    test_start(t, &found, index);
  pm_ref guard = t->builder.guard;
  pm_open_copy(&t->copy, index, loop->depth);
  pm_body_walk at = pm_walk_body(t->from, index);
  bool more = pm_walk_on(&at);
  for (; more && !at.inner && nodes[at.ref].op == PM_OP_PHI; more = pm_walk_on(&at))
    pm_copy_node(&t->copy, at.ref);
  pm_ref *keepers = found.exit && (turns || !index) ? add_keepers(t, index, turns) : NULL;
  if (turns)
    t->copy.places[found.exit] =
        pm_build_exit(&t->builder, leaves_at(t, &found, t->copy.places[found.phi]));
  for (; more; more = pm_walk_on(&at))
    if (at.inner)
      copy_loop(t, at.inner);
    else if (!t->copy.places[at.ref])
      pm_copy_node(&t->copy, at.ref);
  pm_close_copy(&t->copy, index);
  t->builder.guard = around;
  for (pm_ref ref = loop->first; keepers && ref < loop->end; ref++) {
    pm_ref kept = keepers[ref - loop->first];
    if (!kept)
      continue;
    nest->nodes.at[kept].b = t->copy.places[ref];
    if (turns)
      t->copy.places[ref] = guard != around && pm_outlives_p(t->dependences, ref, index)
                                ? pm_build_op(&t->builder, PM_OP_SELECT, nodes[ref].type, guard,
                                              kept, nest->nodes.at[kept].a)
                                : kept;
  }
}

const pm_nest *pm_turn_loops(pm_study *study) {
  pm_arena *arena = study->arena;
  const pm_nest *nest = study->nest;
  turner t = {.arena = arena, .from = nest, .dependences = pm_dependences_in(arena, study)};
  t.analysis = pm_exact_values(t.dependences)->analysis;
  pm_start_like(&t.builder, arena, nest);
  t.copy = pm_copy_of(&t.builder, nest);
  for (pm_ref ref = 1; ref < nest->loops.at[0].first; ref++)
    pm_copy_node(&t.copy, ref);
  copy_loop(&t, 0);
  pm_copy_surroundings(&t.copy);
  return pm_finish_copy(&t.builder, NULL);
}
