/* The parts of the advice that need no compiler. */
#include "../stencil.h"
#include "../test.h"

#include "advice/advice.h"
#include "note/note.h"

static pm_error error;

static pm_inputs inputs_of(const char *const *settings) {
  pm_inputs inputs = {0};
  for (; *settings; settings += 2)
    assert_true(pm_inputs_set(&arena, &inputs, settings[0], settings[1], &error));
  return inputs;
}

/* Returns the advice for the last loop of FACTS, having asked for all of them. */
static pm_advice_list advice_for(pm_arena *memory, const pm_function *facts,
                                 const pm_machine *machine, const pm_inputs *inputs) {
  pm_function at_o3 = *facts;
  at_o3.options =
      pm_options_of_note(memory, &(pm_unit){.compiler = "12.2.0", .flags = "-O3"}, facts);
  pm_studies *studies = pm_start_studies(memory, &at_o3, inputs);
  pm_predictions all = pm_predict(memory, studies, machine, inputs, NULL);
  pm_adviser adviser = {.request = {.studies = studies, .machine = machine, .inputs = inputs},
                        .arena = memory};
  pm_advice_list list = {0};
  const pm_prediction *next = all.at;
  for (uint32_t nest = 0; nest < facts->nests.count; nest++)
    for (uint32_t loop = 0; loop < facts->nests.at[nest].loops.count; loop++)
      if (!(facts->nests.at[nest].loops.at[loop].flags & PM_LOOP_SYNTHETIC))
        list = pm_advise(&adviser, nest, loop, next++);
  return list;
}

static double speedup_of(pm_advice_list list, pm_advice_id id) {
  PM_EACH(advice, list)
    if (advice->id == id)
      return advice->speedup;
  return 0;
}

/* On a saturated memory link the time follows the bytes.  With rows that fit no cache the stencil
   loads 32 and stores 8; in strips it loads 16, and with non-temporal stores 24. */
TEST(speedups_follow_the_layer_conditions) {
  pm_function facts = stencil_facts(&arena);
  pm_inputs inputs = inputs_of(
      (const char *[]){"size", "n=4000000", "size", "m=1000", "cores", "8", "traffic", "lc", NULL});
  pm_advice_list list = advice_for(&arena, &facts, shipped("sandybridge"), &inputs);
  assert_near(speedup_of(list, PM_ADVICE_BLOCK), 40.0 / 24, 0.05);
  assert_near(speedup_of(list, PM_ADVICE_NONTEMPORAL), 40.0 / 32, 0.05);
  assert_int_equal(list.at[0].id, PM_ADVICE_BLOCK);
  assert_true(list.at[list.count - 1].attained);
}

TEST(advice_can_be_switched_off) {
  pm_function facts = stencil_facts(&arena);
  pm_inputs inputs = inputs_of((const char *[]){"size", "n=4000000", "size", "m=1000", "no-advice",
                                                "offload,block-for-cache", NULL});
  pm_advice_list list = advice_for(&arena, &facts, shipped("sandybridge"), &inputs);
  assert_true(list.count > 0 && speedup_of(list, PM_ADVICE_BLOCK) == 0);
  assert_true(pm_read_advice_ids("all", &inputs.no_advice, &error));
  assert_int_equal(advice_for(&arena, &facts, shipped("sandybridge"), &inputs).count, 0);
}

TEST(a_bad_id_is_named) {
  uint32_t set = 0;
  assert_false(pm_read_advice_ids("offload,fuse-loop", &set, &error));
  assert_contains(error.message, "'fuse-loop'; did you mean 'fuse-loops'?");
  assert_false(pm_read_advice_ids("offload,", &set, &error));
  assert_contains(error.message, "expected all, interchange-loops");
  assert_false(pm_read_advice_ids(NULL, &set, &error));
}

/* The sanitisers judge the rest. */
TEST(damaged_facts_give_sound_advice_or_none) {
  pm_record record = {.symbol = "sweep", .facts = stencil_facts(&arena)};
  pm_text note = pm_note_write(&arena, PM_NOTE_FUNCTION, &record);
  pm_inputs inputs = inputs_of((const char *[]){"size", "n=4194304", "size", "m=64", NULL});
  const pm_machine *machine = shipped("haswell");
  int advised = 0;
  note.size -= PM_NOTE_CHECKSUM_BYTES;
  for (size_t bit = 8; bit < 8 * note.size; bit++) {
    pm_arena scratch = {0};
    pm_text copy = {.arena = &scratch};
    pm_text_append(&copy, note.bytes, note.size);
    copy.bytes[bit / 8] = (char)(copy.bytes[bit / 8] ^ 1 << bit % 8);
    pm_note_seal(&copy);
    pm_advice_list list = {0};
    if (pm_note_read(&scratch, PM_NOTE_FUNCTION, copy.bytes, copy.size, &record, &error))
      list = advice_for(&scratch, &record.facts, machine, &inputs);
    PM_EACH(advice, list)
      assert_true(advice->speedup >= 1.1 && isfinite(advice->speedup) && *advice->text);
    advised += list.count > 0;
    pm_arena_release(&scratch);
  }
  assert_true(advised > 0);
}

RUN(T(speedups_follow_the_layer_conditions), T(advice_can_be_switched_off), T(a_bad_id_is_named),
    T(damaged_facts_give_sound_advice_or_none))
