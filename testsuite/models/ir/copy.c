/* Clones, copies and joins of nests. */
#include "../stencil.h"
#include "../test.h"

#include "ir/copy.h"
#include "ir/join.h"

static pm_ref find(const pm_nest *nest, pm_op op, uint32_t skipped) {
  for (pm_ref ref = 1; ref < nest->nodes.count; ref++)
    if (nest->nodes.at[ref].op == op && !skipped--)
      return ref;
  return 0;
}

static pm_ref guard(pm_builder *b, pm_ref value) {
  pm_ref test = pm_build_op(b, PM_OP_LT, PM_BOOL_TYPE, value, plus(b, value, 1), 0);
  return pm_build_inside(b, &(pm_node){.op = PM_OP_GUARD, .type = PM_BOOL_TYPE, .a = test});
}

/* Adds  if (0 < n) for (j...) { if (...) {}  if (...) for (i...) *p = i; }  with a result, a known
   element of ARRAY, interchange, and one instruction under the second guard. */
static pm_nest *add_nest(pm_function *function, const char *array) {
  pm_builder b;
  pm_build_start(&b, &arena, PM_PUSH(&arena, function->nests));
  pm_nest *nest = b.nest;
  pm_ref n = symbol(&b, "n", LONG);
  pm_ref p = pm_build_outside(
      &b, &(pm_node){.op = PM_OP_SYMBOL, .type = POINTER, .name = array, .flags = PM_NODE_KNOWN});
  pm_ref j = open_loop(&b, 0, n);
  guard(&b, j);
  b.guard = guard(&b, j);
  pm_ref i = open_loop(&b, 1, n);
  pm_build_inside(&b, &(pm_node){.op = PM_OP_STORE, .type = LONG, .a = p, .b = i, .memvar = 1});
  close_loop(&b, 1, i);
  b.guard = 0;
  close_loop(&b, 0, j);
  nest->entered = pm_build_op(&b, PM_OP_LT, PM_BOOL_TYPE, pm_build_const(&b, LONG, 0), n, 0);
  *PM_PUSH(&arena, nest->results) =
      (pm_result){.name = "j", .exit = find(nest, PM_OP_EXIT, 0), .value = j};
  *PM_PUSH(&arena, nest->contents) = (pm_content){p, 3, pm_build_const(&b, LONG, 7)};
  pm_build_finish(&b);
  nest->surveyed = nest->fortran = true;
  nest->setup_insns = 5;
  nest->loops.at[0].flags = PM_LOOP_ADJOINS;
  nest->loops.at[0].runs_as = 2;
  nest->loops.at[1].jam = 4;
  pm_version *version = PM_PUSH(&arena, nest->loops.at[1].versions);
  version->iterations_per_pass = 1;
  *PM_PUSH(&arena, version->insns) = (pm_insn){.weight = 1, .guard = 2};
  *PM_PUSH(&arena, function->forms) = (pm_form){.text = "nop"};
  return nest;
}

static pm_insn *insn_of(const pm_nest *nest, uint32_t loop) {
  return nest->loops.at[loop].versions.at[0].insns.at;
}

/* Copies NEST with the constant 1 for the node REPLACED, if any. */
static const pm_nest *copied(const pm_function *function, const pm_nest *nest, pm_ref replaced) {
  pm_builder builder;
  pm_start_like(&builder, &arena, nest);
  pm_copy copy = pm_copy_of(&builder, nest);
  for (pm_ref ref = 1; ref < nest->loops.at[0].first; ref++)
    pm_copy_node(&copy, ref);
  if (replaced)
    copy.places[replaced] = pm_build_const(&builder, LONG, 1);
  pm_copy_loop(&copy, 0, 0);
  pm_copy_code(&copy, 0);
  pm_copy_surroundings(&copy);
  return pm_finish_copy(&builder, function);
}

static void assert_same(const pm_nest *a, const pm_nest *b) {
  assert_int_equal(a->nodes.count, b->nodes.count);
  for (pm_ref ref = 0; ref < a->nodes.count; ref++) {
    const pm_node *x = &a->nodes.at[ref];
    const pm_node *y = &b->nodes.at[ref];
    assert_true(x->op == y->op && x->type == y->type && x->a == y->a && x->b == y->b &&
                x->c == y->c && x->guard == y->guard && x->value == y->value &&
                x->memvar == y->memvar && x->flags == y->flags && x->name == y->name);
  }
  assert_int_equal(a->loops.count, b->loops.count);
  for (uint32_t loop = 0; loop < a->loops.count; loop++) {
    const pm_loop *x = &a->loops.at[loop];
    const pm_loop *y = &b->loops.at[loop];
    assert_true(x->first == y->first && x->end == y->end && x->depth == y->depth &&
                x->guard == y->guard && x->flags == y->flags && x->runs_as == y->runs_as &&
                x->jam == y->jam && x->place.line == y->place.line);
  }
  assert_int_equal(insn_of(a, 1)->guard, insn_of(b, 1)->guard);
  assert_true(a->entered == b->entered && a->fortran == b->fortran && a->surveyed == b->surveyed);
  assert_true(a->results.count == 1 && b->results.count == 1);
  assert_true(a->results.at->exit == b->results.at->exit &&
              a->results.at->value == b->results.at->value);
  assert_true(a->contents.count == 1 && b->contents.count == 1);
  assert_memory_equal(a->contents.at, b->contents.at, sizeof(pm_content));
}

TEST(a_clone_is_edited_without_touching_the_original) {
  pm_function function = {0};
  pm_function twin = {0};
  const pm_nest *nest = add_nest(&function, "p");
  pm_nest *clone = pm_clone_nest(&arena, nest);
  assert_same(nest, clone);
  clone->nodes.at[1].op = PM_OP_NONE;
  clone->loops.at[1].jam = insn_of(clone, 1)->guard = clone->contents.at->element = 0;
  clone->results.count = 0;
  PM_PUSH(&arena, clone->results);
  assert_same(nest, add_nest(&twin, nest->nodes.at[nest->contents.at->object].name));
}

TEST(a_plain_copy_equals_its_original) {
  pm_function function = {0};
  const pm_nest *nest = add_nest(&function, "p");
  assert_same(nest, copied(&function, nest, 0));
}

TEST(users_follow_a_replaced_node) {
  pm_function function = {0};
  const pm_nest *nest = add_nest(&function, "p");
  const pm_nest *copy = copied(&function, nest, find(nest, PM_OP_PHI, 1));
  assert_false(find(copy, PM_OP_PHI, 1));
  assert_int_equal(copy->nodes.at[copy->nodes.at[find(copy, PM_OP_STORE, 0)].b].op, PM_OP_CONST);
}

TEST(instructions_follow_their_guard_when_an_earlier_one_goes) {
  pm_function function = {0};
  const pm_nest *nest = add_nest(&function, "p");
  const pm_nest *copy = copied(&function, nest, find(nest, PM_OP_GUARD, 0));
  assert_int_equal(insn_of(copy, 1)->guard, 1);
  assert_int_equal(copy->loops.at[1].guard, find(copy, PM_OP_GUARD, 0));
}

TEST(a_result_goes_with_its_exit) {
  pm_function function = {0};
  const pm_nest *nest = add_nest(&function, "p");
  assert_int_equal(copied(&function, nest, find(nest, PM_OP_EXIT, 0))->results.count, 0);
}

TEST(an_inconsistent_copy_is_refused) {
  pm_function function = {0};
  const pm_nest *nest = add_nest(&function, "p");
  assert_null(copied(&function, nest, find(nest, PM_OP_GUARD, 1)));
}

TEST(a_walk_takes_an_inner_loop_as_one_step) {
  pm_function function = {0};
  const pm_nest *nest = add_nest(&function, "p");
  const pm_loop *loops = nest->loops.at;
  pm_ref next = loops[0].first;
  uint32_t inner_loops = 0;
  for (pm_body_walk at = pm_walk_body(nest, 0); pm_walk_on(&at);) {
    assert_int_equal(at.inner ? loops[at.inner].first : at.ref, next);
    next = at.inner ? loops[at.inner].end : next + 1;
    inner_loops += at.inner != 0;
  }
  assert_true(next == loops[0].end && inner_loops == 1);
}

TEST(joined_nests_share_symbols_and_nothing_else) {
  pm_function function = {0};
  add_nest(&function, "p");
  add_nest(&function, "p");
  add_nest(&function, "q");
  const pm_nest *nest = pm_join_nests(&arena, &function, 0);
  assert_true(nest && nest->loops.count == 5 && nest->setup_insns == 10);
  const pm_node *first = &nest->nodes.at[find(nest, PM_OP_STORE, 0)];
  const pm_node *second = &nest->nodes.at[find(nest, PM_OP_STORE, 1)];
  assert_true(first->a == second->a && first->memvar != second->memvar);
  assert_true(nest->loops.at[1].runs_as == 3 && nest->loops.at[3].runs_as == 5);
  assert_true(insn_of(nest, 2)->guard == 2 && insn_of(nest, 4)->guard == 4);
  assert_null(pm_join_nests(&arena, &function, 1));
}

RUN(T(a_clone_is_edited_without_touching_the_original), T(a_plain_copy_equals_its_original),
    T(users_follow_a_replaced_node), T(instructions_follow_their_guard_when_an_earlier_one_goes),
    T(a_result_goes_with_its_exit), T(an_inconsistent_copy_is_refused),
    T(a_walk_takes_an_inner_loop_as_one_step), T(joined_nests_share_symbols_and_nothing_else))
