/* GCC writes the loop of a directive as `if (i < n) do { ... } while (++i < n)`, and the first test
   is often in another function.  Here it becomes `while (i < n) { ...; ++i; }` again, so that it
   may be empty.  What was computed last, as for `lastprivate`, is kept in a variable for that. */
#include "codegen/routine/turning.h"

#include "codegen/routine/routine.h"
#include "ir/builder.h"

typedef struct turner {
  pm_arena *arena;
  const pm_nest *from;
  const pm_dependences *dependences;
  pm_analysis *analysis;
  pm_builder builder;
  pm_ref *copy;
} turner;

/* The one test of a loop: it goes on while `test` is OUTCOME, which has the next value of PHI. */
typedef struct last_test {
  pm_ref exit, test, phi;
  bool outcome;
} last_test;

static const pm_type bool_type = PM_TYPE(PM_BOOL, 1);

static last_test find_test(const turner *t, uint32_t index) {
  const pm_loop *loop = &t->from->loops.at[index];
  const pm_node *nodes = t->from->nodes.at;
  last_test found = {0};
  for (pm_ref ref = loop->first; ref < loop->end; ref++)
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
  pm_ref limit = t->copy[test->a == next ? test->b : test->a];
  bool equality = test->op >= PM_OP_EQ;
  bool left = equality ? nodes[nodes[next].b].value >= 0 : test->a == next;
  pm_ref holds = pm_build_op(&t->builder, equality ? PM_OP_LT : (pm_op)test->op, bool_type,
                             left ? counter : limit, left ? limit : counter, 0);
  return equality || found->outcome ? pm_build_not(&t->builder, holds) : holds;
}

static pm_ref test_first(turner *t, const last_test *found) {
  pm_ref leaves = leaves_at(t, found, t->copy[found->phi]);
  return pm_build_inside(&t->builder, &(pm_node){.op = PM_OP_EXIT, .type = bool_type, .a = leaves});
}

/* The count of a directive's loop is trusted, but is wrong if an unsigned start has wrapped around
   to beyond the end.  So the loop INDEX is entered only after the test itself. */
static void test_start(turner *t, const last_test *found, uint32_t index) {
  const pm_node *phi = &t->from->nodes.at[found->phi];
  pm_ref start = t->copy[phi->a];
  if (PM_TYPE_KIND(phi->type) != PM_UINT || t->builder.nest->nodes.at[start].op == PM_OP_CONST)
    return;
  pm_ref *condition = index ? &t->builder.guard : &t->builder.nest->entered;
  pm_ref enters = pm_build_not(&t->builder, leaves_at(t, found, start));
  enters = pm_build_and(&t->builder, *condition, enters);
  t->builder.guard = 0;
  *condition = index
                   ? pm_build_inside(
                         &t->builder,
                         &(pm_node){.op = PM_OP_GUARD, .type = bool_type, .a = enters, .weight = 1})
                   : enters;
}

static pm_ref copy_node(turner *t, pm_ref ref) {
  pm_node node = t->from->nodes.at[ref];
  t->builder.guard = t->copy[node.guard];
  node.a = t->copy[node.a];
  node.b = node.op == PM_OP_PHI ? 0 : t->copy[node.b];
  node.c = t->copy[node.c];
  return (ref < t->from->loops.at[0].first ? pm_build_outside : pm_build_inside)(&t->builder,
                                                                                 &node);
}

/* Returns, for each node from FIRST of the loop INDEX, the variable that gets its value, if it is
   used after the loop. */
static pm_ref *add_keepers(turner *t, uint32_t index, bool turns) {
  const pm_loop *loop = &t->from->loops.at[index];
  pm_ref *keepers = PM_NEW(t->arena, pm_ref, loop->end - loop->first);
  for (pm_ref ref = loop->first; ref < loop->end && t->from->nodes.at[ref].op == PM_OP_PHI; ref++)
    if (t->from->nodes.at[ref].b >= loop->first && pm_loop_of(t->analysis, ref) == (int)index)
      keepers[t->from->nodes.at[ref].b - loop->first] = t->copy[ref];
  for (pm_ref ref = loop->first; ref < loop->end; ref++) {
    const pm_node *node = &t->from->nodes.at[ref];
    if (keepers[ref - loop->first] || node->op == PM_OP_EXIT ||
        !pm_outlives_p(t->dependences, ref, index) ||
        (!turns && pm_integral_p(node) && pm_induction_p(t->analysis, ref)))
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
  t->builder.guard = t->copy[loop->guard];
  pm_ref around = t->builder.guard;
  if (turns)
    test_start(t, &found, index);
  pm_ref guard = t->builder.guard;
  uint32_t made = pm_build_open_loop(&t->builder, loop->depth);
  nest->loops.at[made].place = loop->place;
  nest->loops.at[made].flags = loop->flags;
  nest->loops.at[made].directive = loop->directive;
  pm_ref ref = loop->first;
  for (;
       ref < loop->end && nodes[ref].op == PM_OP_PHI && pm_loop_of(t->analysis, ref) == (int)index;
       ref++)
    t->copy[ref] = copy_node(t, ref);
  pm_ref *keepers = found.exit && (turns || !index) ? add_keepers(t, index, turns) : NULL;
  if (turns)
    t->copy[found.exit] = test_first(t, &found);
  for (uint32_t inner = index + 1; ref < loop->end;)
    if (inner < t->analysis->loops[index].end && t->from->loops.at[inner].first <= ref) {
      copy_loop(t, inner);
      ref = t->from->loops.at[inner].end;
      inner = t->analysis->loops[inner].end;
    } else {
      t->copy[ref] = turns && ref == found.exit ? t->copy[ref] : copy_node(t, ref);
      ref++;
    }
  for (ref = loop->first; ref < loop->end; ref++) {
    if (nodes[ref].op == PM_OP_PHI && pm_loop_of(t->analysis, ref) == (int)index)
      nest->nodes.at[t->copy[ref]].b = t->copy[nodes[ref].b];
    if (keepers && keepers[ref - loop->first])
      nest->nodes.at[keepers[ref - loop->first]].b = t->copy[ref];
  }
  for (ref = loop->first; turns && ref < loop->end; ref++)
    t->copy[ref] = keepers[ref - loop->first] ? keepers[ref - loop->first] : t->copy[ref];
  pm_build_close_loop(&t->builder, made);
  t->builder.guard = around;
  for (ref = loop->first; turns && guard != around && ref < loop->end; ref++) {
    pm_ref kept = keepers[ref - loop->first];
    if (kept && pm_outlives_p(t->dependences, ref, index))
      t->copy[ref] = pm_build_op(&t->builder, PM_OP_SELECT, nodes[ref].type, guard, kept,
                                 nest->nodes.at[kept].a);
  }
}

const pm_nest *pm_turn_loops(pm_arena *arena, const pm_nest *nest) {
  turner t = {.arena = arena,
              .from = nest,
              .dependences = pm_dependences_of(arena, nest),
              .copy = PM_NEW(arena, pm_ref, nest->nodes.count)};
  t.analysis = pm_exact_analysis(t.dependences);
  pm_nest *to = PM_NEW(arena, pm_nest, 1);
  *to = (pm_nest){.fortran = nest->fortran, .surveyed = true};
  pm_build_start(&t.builder, arena, to);
  for (pm_ref ref = 1; ref < nest->loops.at[0].first; ref++)
    t.copy[ref] = copy_node(&t, ref);
  to->entered = t.copy[nest->entered];
  copy_loop(&t, 0);
  PM_EACH(own, nest->results)
    *PM_PUSH(arena, to->results) =
        (pm_result){own->name, own->variable, t.copy[own->exit], t.copy[own->value]};
  PM_EACH(own, nest->contents)
    *PM_PUSH(arena, to->contents) =
        (pm_content){t.copy[own->object], own->element, t.copy[own->value]};
  pm_build_finish(&t.builder);
  return pm_function_check(&(pm_function){.nests = {to, 1, 1}}, &(pm_error){{0}}) ? to : NULL;
}
