/* Prints every change of order that is called legal in the nests of an object, whether or not it
   would pay.  A line has the symbol of the function and these fields, with tabs between them and
   semicolons within them:

       parallel     LOOP  LOOP   CONDITIONS  REDUCTIONS  LAST VALUES  PRIVATE ARRAYS
       interchange  OUTER INNER  CONDITIONS
       block        OUTER INNER  CONDITIONS
       fuse         FIRST SECOND CONDITIONS  DEPTH

   A loop is its line and the number of loops within it.  Conditions are in the words that a user
   would read. */
#include "../../plugin/tool/binary.h"
#include "../../plugin/tool/tool.h"

/* What these call legal is private to them. */
#include "advice/advice.c" // NOLINT(bugprone-suspicious-include)
#include "advice/fusion.c" // NOLINT(bugprone-suspicious-include)

#include <stdio.h>

void pm_report(const char *format, ...) {
  fprintf(stderr, "%s\n", format);
}

static void print_list(const pm_strings *list) {
  printf("\t");
  PM_EACH(item, *list)
    printf("%s%s", item > list->at ? ";" : "", *item ? *item : "?");
}

static const char *symbol; /* of the function that is being printed */

static void print_start(const char *kind, const pm_nest *nest, uint32_t first, uint32_t second,
                        const pm_strings *conditions) {
  printf("%s\t%s", symbol, kind);
  for (uint32_t loops[] = {first, second}, i = 0; i < 2; i++)
    printf("\t%u;%u", nest->loops.at[loops[i]].place.line,
           pm_loop_subtree_end(nest, loops[i]) - loops[i] - 1);
  print_list(conditions);
}

static void print_parallel(const pm_subject *subject) {
  pm_arena *arena = subject->arena;
  const pm_nest *nest = subject->model->nest;
  const pm_algebra *algebra;
  const pm_parallelism *found =
      pm_parallelism_of(pm_subject_dependences(subject, &algebra), subject->loop);
  if (!found->parallel || nest->loops.at[subject->loop].flags & PM_LOOP_SYNTHETIC)
    return;
  pm_strings conditions = pm_condition_texts(arena, algebra, &found->conditions);
  pm_strings reductions = {0};
  pm_strings last_values = {0};
  pm_strings privates = {0};
  PM_EACH(reduction, found->reductions) {
    pm_strings *list = reduction->op == PM_OP_SELECT ? &last_values : &reductions;
    *PM_PUSH(arena, *list) =
        reduction->phi ? nest->nodes.at[reduction->phi].name : reduction->update->array;
  }
  PM_EACH(store, found->privates)
    *PM_PUSH(arena, privates) = (*store)->array;
  print_start("parallel", nest, subject->loop, subject->loop, &conditions);
  print_list(&reductions);
  print_list(&last_values);
  print_list(&privates);
  printf("\n");
}

static void print_bands(const pm_subject *subject) {
  pm_band band = pm_band_of(subject);
  for (uint32_t i = 1; i < band.count; i++)
    for (int blocks = 0; blocks <= 1; blocks++) {
      uint32_t top = band.loops[i];
      pm_proposal proposal = {0};
      if (pm_may_reorder_p(subject, top,
                           blocks || *pm_bounds_words(&band, top) ? PM_ANY_ORDER : PM_SWAP_ENDS,
                           &proposal)) {
        print_start(blocks ? "block" : "interchange", subject->model->nest, top, subject->loop,
                    &proposal.conditions);
        printf("\n");
      }
    }
}

static void print_fusion(const pm_subject *subject) {
  const pm_loop_info *loops = subject->model->analysis->loops;
  uint32_t top = subject->loop;
  while (top && loops[top].parent == (int)top - 1 && loops[top - 1].end == subject->loop + 1)
    top--;
  pair p = {subject->model, top, subject->loop + 1, subject->loop + 1 - top};
  pm_model joined = *subject->model;
  if (!top) {
    joined.arena = subject->arena;
    joined.nest = pm_join_nests(subject->arena, subject->request->function, subject->nest);
    if (!joined.nest)
      return;
    joined = pm_model_run_cases(joined);
    p = (pair){&joined, 1, 1 + p.depth, p.depth};
  }
  pm_proposal proposal = {0};
  if (alike_p(&p) && adjacent_p(&p) && legal_p(subject->arena, &p, &proposal)) {
    print_start("fuse", p.model->nest, p.first, p.second, &proposal.conditions);
    printf("\t%u\n", p.depth);
  }
}

static void print_nest(pm_adviser *adviser, uint32_t nest) {
  cache *kept = cache_for(adviser, nest);
  pm_subject subject = {.arena = adviser->arena,
                        .request = &adviser->request,
                        .nest = nest,
                        .toolchain = &kept->toolchain,
                        .model = &kept->model,
                        .cache = kept};
  for (; subject.loop < kept->model.nest->loops.count; subject.loop++) {
    print_parallel(&subject);
    if (pm_leaf_p(&subject)) {
      print_bands(&subject);
      print_fusion(&subject);
    }
  }
}

int main(int argc, char **argv) {
  pm_arena arena = {0};
  pm_binaries binaries = {.arena = &arena, .with_facts = true};
  pm_error error;
  const pm_machine *machine = pm_machine_load(&arena, &pm_shipped, "generic-x86-64", NULL, &error);
  pm_inputs inputs = {0};
  for (int i = 1; i < argc; i++)
    pm_read_binary(&binaries, argv[i]);
  PM_EACH(entry, binaries.entries) {
    symbol = entry->record.symbol;
    pm_adviser adviser = {{&entry->record.facts, machine, &inputs, NULL, NULL, NULL}, &arena, NULL};
    for (uint32_t nest = 0; nest < entry->record.facts.nests.count; nest++)
      if (!entry->record.facts.nests.at[nest].skipped)
        print_nest(&adviser, nest);
    pm_adviser_release(&adviser);
  }
  pm_arena_release(&arena);
  return binaries.damaged;
}
