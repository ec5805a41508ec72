/* Prints every change of order that is called legal in the nests of an object, whether or not it
   would pay.  A line has these fields, with tabs between them and semicolons within them:

       SYMBOL  parallel     LOOP   LOOP    CONDITIONS  DERIVED  REDUCTIONS  LAST_VALUES  PRIVATES
       SYMBOL  interchange  OUTER  INNER   CONDITIONS  DERIVED
       SYMBOL  block        OUTER  INNER   CONDITIONS  DERIVED
       SYMBOL  fuse         FIRST  SECOND  CONDITIONS  DERIVED
       SYMBOL  distribute   OUTER  SPINE   CONDITIONS  DERIVED  [before|after[;backwards]]

   A loop is its line and the number of loops within it.  Conditions are in the words that a user
   would read.  The other lists are of names. */
#include "tool/binary/binary.h"
#include "tool/common/tool.h"

#include "dependence/orders/distribution.h"
#include "ir/join.h"

#include <stdio.h>

typedef struct subject {
  pm_arena *arena;
  const char *symbol;
  const pm_nest *nest;
  pm_dependences *tests;
} subject;

void pm_report(const char *format, ...) {
  fprintf(stderr, "%s\n", format);
}

static void print_list(const pm_strings *list) {
  printf("\t");
  PM_EACH(item, *list)
    printf("%s;", *item ? *item : "?");
}

static void print_start(const subject *s, const char *kind, uint32_t first, uint32_t second,
                        const pm_conditions *conditions, const pm_strings *derived) {
  pm_strings texts = pm_condition_texts(s->arena, s->tests, conditions);
  printf("%s\t%s", s->symbol, kind);
  for (uint32_t loops[] = {first, second}, i = 0; i < 2; i++)
    printf("\t%u;%u", s->nest->loops.at[loops[i]].place.line,
           pm_loop_subtree_end(s->nest, loops[i]) - loops[i] - 1);
  print_list(&texts);
  print_list(derived);
}

static void print_parallel(const subject *s, uint32_t loop) {
  const pm_parallelism *found = pm_parallelism_of(s->tests, loop);
  if (!found->parallel)
    return;
  pm_strings reductions = {0};
  pm_strings last_values = {0};
  pm_strings privates = {0};
  PM_EACH(reduction, found->reductions) {
    pm_strings *list = reduction->op == PM_OP_SELECT ? &last_values : &reductions;
    *PM_PUSH(s->arena, *list) =
        reduction->phi ? s->nest->nodes.at[reduction->phi].name : reduction->update->array;
  }
  PM_EACH(own, found->privates)
    *PM_PUSH(s->arena, privates) = own->store->array;
  print_start(s, "parallel", loop, loop, &found->conditions, &found->derived);
  print_list(&reductions);
  print_list(&last_values);
  print_list(&privates);
  printf("\n");
}

static void print_if_legal(const subject *s, const char *kind, uint32_t first, uint32_t second,
                           pm_legality answer) {
  if (!answer.legal)
    return;
  print_start(s, kind, first, second, &answer.conditions, &answer.derived);
  printf("\n");
}

static bool written_p(const pm_nest *nest, uint32_t loop) {
  return !(nest->loops.at[loop].flags & PM_LOOP_SYNTHETIC);
}

static void print_fusion(const subject *s, uint32_t loop) {
  print_if_legal(s, "fuse", loop, pm_loop_subtree_end(s->nest, loop), pm_may_fuse(s->tests, loop));
}

static void print_distributions(const subject *s, uint32_t loop) {
  static const char *const sides[] = {"", "before;", "after;"};
  for (uint32_t spine = loop + 1; spine < pm_loop_subtree_end(s->nest, loop);
       spine = pm_loop_subtree_end(s->nest, spine)) {
    pm_distribution plan = pm_may_distribute(s->tests, loop, spine);
    if (!plan.legality.legal)
      continue;
    print_start(s, "distribute", loop, spine, &plan.legality.conditions, &plan.legality.derived);
    printf("\t%s%s\n", sides[plan.kept], plan.reversed ? "backwards;" : "");
    if (!plan.kept)
      return;
  }
}

static void print_loop(const subject *s, uint32_t loop) {
  print_parallel(s, loop);
  print_fusion(s, loop);
  print_distributions(s, loop);
  if (pm_loop_subtree_end(s->nest, loop) > loop + 1)
    return;
  for (int outer = pm_loop_parent(s->nest, loop); outer >= 0;
       outer = pm_loop_parent(s->nest, (uint32_t)outer)) {
    uint32_t top = (uint32_t)outer;
    print_if_legal(s, "interchange", top, loop, pm_may_reorder(s->tests, top, loop, PM_SWAP_ENDS));
    print_if_legal(s, "block", top, loop, pm_may_reorder(s->tests, top, loop, PM_ANY_ORDER));
  }
}

static void print_nest(pm_arena *arena, const pm_record *record, uint32_t number) {
  const pm_nest *nest = &record->facts.nests.at[number];
  subject own = {arena, record->symbol, nest, pm_dependences_of(arena, nest)};
  for (uint32_t loop = 0; loop < nest->loops.count; loop++)
    if (written_p(nest, loop))
      print_loop(&own, loop);
  const pm_nest *both = pm_join_nests(arena, &record->facts, number);
  if (both)
    print_fusion(&(subject){arena, record->symbol, both, pm_dependences_of(arena, both)}, 1);
}

int main(int argc, char **argv) {
  pm_arena arena = {0};
  pm_binaries binaries = {.arena = &arena};
  for (int i = 1; i < argc; i++)
    pm_read_binary(&binaries, argv[i]);
  PM_EACH(stored, binaries.functions)
    for (uint32_t nest = 0; nest < stored->record.facts.nests.count; nest++)
      if (!stored->record.facts.nests.at[nest].skipped)
        print_nest(&arena, &stored->record, nest);
  pm_arena_release(&arena);
  return binaries.damaged;
}
