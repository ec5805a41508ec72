/* What a study holds is read only: no question changes a byte of it, or the answer to another. */
#include "../random_nests.h"

#include "advice/advice.h"
#include "cpu/nest.h"
#include "gpu/offload/kernels.h"
#include "gpu/stencil/stencil.h"

#include <malloc.h>

enum { NESTS = 60, MAX_LOOPS = 8 };

typedef struct asker {
  const pm_function *function;
  pm_study *study;
  pm_dependences *dependences; /* one for all its questions */
} asker;

static const pm_machine *machines[2];
static uint32_t advised, stencils;

/* Each chunk is a block of malloc's that starts with the address of the next. */
static uint64_t checksum(const pm_arena *memory) {
  uint64_t sum = pm_hash_bytes(PM_HASH_SEED, memory, sizeof *memory);
  for (void *chunk = memory->chunks; chunk; chunk = *(void **)chunk)
    sum = pm_hash_bytes(sum, chunk, malloc_usable_size(chunk));
  return sum;
}

static void ask_times(const asker *a, uint32_t loop, pm_text *answer) {
  for (size_t i = 0; i < PM_COUNT_OF(machines); i++) {
    pm_timed_nest timed = pm_time_cases(&arena, a->function, pm_estimate_of(a->study), machines[i],
                                        &(pm_inputs){0}, true);
    pm_text_format(answer, "%a ", timed.loops[loop].timing.by_level[pm_cache_count(machines[i])]);
  }
}

static void ask_advice(const asker *a, uint32_t loop, pm_text *answer) {
  pm_inputs inputs = {0};
  pm_studies *studies = pm_start_studies(&arena, a->function, &inputs);
  studies->by_nest[0] = a->study;
  pm_adviser adviser = {{studies, machines[0], .inputs = &inputs}, .arena = &arena};
  pm_predictions predictions =
      pm_predict(&arena, studies, machines[0], &inputs, &adviser.request.timed);
  pm_advice_list list = pm_advise(&adviser, 0, loop, &predictions.at[loop]);
  PM_EACH(advice, list)
    pm_text_add(answer, advice->text);
  advised += list.count;
}

static void ask_values(const asker *a, uint32_t loop, pm_text *answer) {
  const pm_nest *nest = a->study->nest;
  pm_values *values = pm_values_of(&arena, pm_estimate_of(a->study));
  for (pm_ref ref = 1; ref < nest->nodes.count; ref++) {
    pm_poly_print(values->algebra, pm_value_in(values, ref, (int)loop), answer);
    if (nest->nodes.at[ref].op == PM_OP_PHI)
      pm_text_format(answer, " %d ", pm_carried_by(values, ref).kind);
  }
}

static void add_conditions(const asker *a, const pm_conditions *conditions, pm_text *answer) {
  pm_text_add(answer, pm_join(&arena, pm_condition_texts(&arena, a->dependences, conditions), ","));
}

static void ask_parallelism(const asker *a, uint32_t loop, pm_text *answer) {
  const pm_parallelism *found = pm_parallelism_of(a->dependences, loop);
  pm_text_add(answer, found->parallel ? "parallel" : found->reason);
  add_conditions(a, &found->conditions, answer);
}

static void ask_orders(const asker *a, uint32_t loop, pm_text *answer) {
  pm_legality orders[] = {pm_may_fuse(a->dependences, loop),
                          pm_may_reorder(a->dependences, 0, loop, PM_ANY_ORDER)};
  for (size_t i = 0; i < PM_COUNT_OF(orders); i++) {
    pm_text_add(answer, orders[i].legal ? "legal" : "illegal");
    add_conditions(a, &orders[i].conditions, answer);
  }
}

static void ask_kernels(const asker *a, uint32_t loop, pm_text *answer) {
  const char *why;
  pm_offload_nest moved = pm_choose_kernels(&arena, a->study, loop, PM_MAP_BEST);
  PM_EACH(kernel, moved.kernels)
    pm_text_format(answer, "%u %x ", kernel->loop, kernel->threads);
  const pm_stencil *stencil = pm_find_stencil(pm_values_of(&arena, moved.analysis), loop, &why);
  pm_text_add(answer, stencil ? pm_describe_stencil(&arena, stencil) : why);
  stencils += stencil != NULL;
}

static void (*const questions[])(const asker *, uint32_t, pm_text *) = {
    ask_times, ask_advice, ask_values, ask_parallelism, ask_orders, ask_kernels};

static void ask_in_both_orders(const pm_function *function) {
  pm_arena held = {0};
  pm_study study = {.arena = &held, .nest = function->nests.at};
  const char *answers[MAX_LOOPS * PM_COUNT_OF(questions)];
  uint32_t count = study.nest->loops.count * PM_COUNT_OF(questions);
  assert_in_range(count, 1, PM_COUNT_OF(answers));
  pm_estimate_of(&study);
  pm_dependences_in(&arena, &study);
  uint64_t before = checksum(&held);
  for (int backwards = 0; backwards < 2; backwards++) {
    asker a = {function, &study, pm_dependences_in(&arena, &study)};
    for (uint32_t i = 0; i < count; i++) {
      uint32_t which = backwards ? count - 1 - i : i;
      pm_text answer = {.arena = &arena};
      questions[which % PM_COUNT_OF(questions)](&a, which / PM_COUNT_OF(questions), &answer);
      if (backwards)
        assert_string_equal(pm_text_string(&answer), answers[which]);
      answers[which] = pm_text_string(&answer);
    }
  }
  assert_true(checksum(&held) == before);
  pm_arena_release(&held);
}

TEST(questions_change_neither_the_study_nor_each_other) {
  machines[0] = shipped("haswell");
  machines[1] = shipped("znver3");
  pm_function stencil = stencil_facts(&arena);
  ask_in_both_orders(&stencil);
  for (uint64_t seed = 1; seed <= NESTS; seed++) {
    pm_nest nest = *random_nest(&arena, seed);
    pm_function function = {.nests = {&nest, 1, 1}, .forms = stencil.forms};
    PM_EACH(loop, nest.loops)
      loop->versions = stencil.nests.at->loops.at[1].versions;
    ask_in_both_orders(&function);
  }
  assert_true(advised > 0 && stencils > 0);
}

TEST(a_nest_is_analysed_once_and_only_if_asked_about) {
  pm_function stencil = stencil_facts(&arena);
  pm_inputs inputs = {0};
  pm_studies *studies = pm_start_studies(&arena, &stencil, &inputs);
  const pm_study *study = pm_study_of(studies, stencil.nests.at);
  assert_null(study->estimate);
  const pm_timed_nest *one, *other;
  pm_predict(&arena, studies, shipped("haswell"), &inputs, &one);
  pm_predict(&arena, studies, shipped("znver3"), &inputs, &other);
  assert_ptr_equal(one->workload.analysis, study->estimate);
  assert_ptr_equal(other->workload.analysis, study->estimate);
}

/* Each of these solves a pair, and together they are more than one question may. */
TEST(no_question_uses_up_what_the_next_needs) {
  pm_function stencil = stencil_facts(&arena);
  pm_dependences *dependences = pm_dependences_of(&arena, stencil.nests.at);
  for (int i = 0; i < 20001; i++)
    assert_true(pm_parallelism_across(dependences, 1, 1).parallel);
}

RUN(T(questions_change_neither_the_study_nor_each_other),
    T(a_nest_is_analysed_once_and_only_if_asked_about), T(no_question_uses_up_what_the_next_needs))
