/* The stored form of facts and predictions. */
#include "stencil.h"
#include "test.h"

#include "base/number.h"
#include "cpu/predict.h"
#include "note/note.h"

static pm_error error;

static pm_text sample_note(void) {
  pm_record record = {.unit = 7, .symbol = "sweep", .facts = stencil_facts(&arena)};
  record.predictions = pm_predict(&arena, &record.facts, shipped("haswell"), &(pm_inputs){0});
  return pm_note_write(&arena, PM_NOTE_FUNCTION, &record);
}

TEST(a_record_reads_back_the_same) {
  pm_text note = sample_note();
  pm_record record;
  assert_true(pm_note_read(&arena, PM_NOTE_FUNCTION, note.bytes, note.size, true, &record, &error));
  assert_int_equal(record.facts.nests.at[0].loops.count, 2);
  pm_text again = pm_note_write(&arena, PM_NOTE_FUNCTION, &record);
  assert_int_equal(again.size, note.size);
  assert_memory_equal(again.bytes, note.bytes, note.size);
}

TEST(numbers_keep_four_digits_or_all) {
  static const double cases[][2] = {{1.23456, 1.235},
                                    {123456789012, 123456789012},
                                    {-0.000012344, -0.00001234},
                                    {1e30, 1e30},
                                    {12345.6, 12350},
                                    {0, 0}};
  for (size_t i = 0; i < PM_COUNT_OF(cases); i++) {
    pm_unit unit = {.machine = "m", .isa = "i", .source = "s"};
    *PM_PUSH(&arena, unit.inputs.sizes) = (pm_size_input){.symbol = "n", .value = cases[i][0]};
    pm_text note = pm_note_write(&arena, PM_NOTE_UNIT, &unit);
    assert_true(pm_note_read(&arena, PM_NOTE_UNIT, note.bytes, note.size, true, &unit, &error));
    assert_true(fabs(unit.inputs.sizes.at[0].value - cases[i][1]) <= 1e-15 * fabs(cases[i][1]));
    assert_true(unit.inputs.sizes.at[0].value == pm_stored_value(cases[i][0]));
  }
}

TEST(unknown_fields_are_skipped) {
  /* Format 1; one string; a record of 4 bytes with fields 0, 1 and 2, of which two are known. */
  static const unsigned char newer[] = {1, 1, 'y', 0, 4, 7, 10, 0, 99};
  pm_stored_machine machine;
  assert_true(pm_note_read(&arena, PM_NOTE_MACHINE, newer, sizeof newer, true, &machine, &error));
  assert_int_equal(machine.hash, 5);
  assert_string_equal(machine.yaml, "y");
}

TEST(a_newer_format_is_named) {
  pm_unit unit;
  assert_false(pm_note_read(&arena, PM_NOTE_UNIT, "\x09", 1, true, &unit, &error));
  assert_contains(error.message, "format 9");
}

TEST(every_truncation_is_refused) {
  pm_text note = sample_note();
  pm_record record;
  for (size_t size = 0; size < note.size; size++)
    assert_int_equal(pm_note_read(&arena, PM_NOTE_FUNCTION, pm_copy_bytes(&arena, note.bytes, size),
                                  size, true, &record, &error),
                     size == note.size - PM_NOTE_CHECKSUM_BYTES);
}

TEST(every_flipped_bit_is_refused) {
  pm_text note = sample_note();
  for (size_t bit = 0; bit < 8 * note.size; bit++) {
    pm_arena scratch = {0};
    unsigned char *copy = (unsigned char *)pm_copy_bytes(&scratch, note.bytes, note.size);
    copy[bit / 8] ^= 1U << bit % 8;
    assert_false(
        pm_note_read(&scratch, PM_NOTE_FUNCTION, copy, note.size, false, &(pm_record){0}, &error));
    pm_arena_release(&scratch);
  }
}

/* Whatever passes the checks must be safe to give to the models; the sanitisers judge that. */
TEST(damaged_facts_are_refused_or_harmless) {
  pm_text note = sample_note();
  note.size -= PM_NOTE_CHECKSUM_BYTES;
  const pm_machine *machine = shipped("znver3");
  int accepted = 0;
  for (size_t at = 1; at < note.size; at++)
    for (int bit = 0; bit < 8; bit++) {
      pm_arena scratch = {0};
      char *copy = pm_copy_bytes(&scratch, note.bytes, note.size);
      pm_record record;
      copy[at] = (char)(copy[at] ^ 1 << bit);
      if (pm_note_read(&scratch, PM_NOTE_FUNCTION, copy, note.size, true, &record, &error)) {
        pm_predictions all = pm_predict(&scratch, &record.facts, machine, &(pm_inputs){0});
        PM_EACH(prediction, all)
          assert_true(pm_prediction_valid_p(prediction));
        accepted++;
      }
      pm_arena_release(&scratch);
    }
  assert_in_range(accepted, 1, 8 * note.size - 1);
}

TEST(a_skipped_nest_with_a_nameless_operation_is_refused) {
  pm_record record = {.unit = 7, .symbol = "sweep", .facts = stencil_facts(&arena)};
  pm_nest *nest = record.facts.nests.at;
  nest->skipped = "it is too large";
  record.predictions = pm_predict(&arena, &record.facts, shipped("haswell"), &(pm_inputs){0});
  for (uint32_t op = PM_OP_COUNT - 1; op <= PM_OP_COUNT; op++) {
    nest->nodes.at[1].op = op;
    pm_text note = pm_note_write(&arena, PM_NOTE_FUNCTION, &record);
    pm_record read;
    assert_int_equal(
        pm_note_read(&arena, PM_NOTE_FUNCTION, note.bytes, note.size, true, &read, &error),
        op < PM_OP_COUNT);
  }
}

RUN(T(a_skipped_nest_with_a_nameless_operation_is_refused), T(a_record_reads_back_the_same),
    T(numbers_keep_four_digits_or_all), T(unknown_fields_are_skipped), T(a_newer_format_is_named),
    T(every_truncation_is_refused), T(every_flipped_bit_is_refused),
    T(damaged_facts_are_refused_or_harmless))
