/* The stored form of facts and predictions. */
#include "../stencil.h"
#include "../test.h"

#include "base/number.h"
#include "cpu/predict.h"
#include "note/brief.h"

static pm_error error;

static pm_predictions predict(pm_arena *memory, const pm_function *facts, const pm_machine *cpu) {
  pm_inputs inputs = {0};
  return pm_predict(memory, pm_start_studies(memory, facts, &inputs), cpu, &inputs, NULL);
}

static pm_text sample_note(void) {
  pm_record record = {.unit = 7, .symbol = "sweep", .facts = stencil_facts(&arena)};
  record.predictions = predict(&arena, &record.facts, shipped("haswell"));
  return pm_note_write(&arena, PM_NOTE_FUNCTION, &record);
}

TEST(a_record_reads_back_the_same) {
  pm_text note = sample_note();
  pm_record record;
  assert_true(pm_note_read(&arena, PM_NOTE_FUNCTION, note.bytes, note.size, &record, &error));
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
    assert_true(pm_note_read(&arena, PM_NOTE_UNIT, note.bytes, note.size, &unit, &error));
    assert_true(fabs(unit.inputs.sizes.at[0].value - cases[i][1]) <= 1e-15 * fabs(cases[i][1]));
    assert_true(unit.inputs.sizes.at[0].value == pm_stored_value(cases[i][0]));
  }
}

TEST(unknown_fields_are_skipped) {
  /* Format 1; one string; a record of 4 bytes with fields 0, 1 and 2, of which two are known. */
  static const unsigned char newer[] = {1, 1, 'y', 0, 4, 7, 10, 0, 99};
  pm_stored_machine machine;
  pm_text note = {.arena = &arena};
  pm_text_append(&note, newer, sizeof newer);
  pm_note_seal(&note);
  assert_true(pm_note_read(&arena, PM_NOTE_MACHINE, note.bytes, note.size, &machine, &error));
  assert_int_equal(machine.hash, 5);
  assert_string_equal(machine.yaml, "y");
}

TEST(a_newer_format_is_named) {
  pm_unit unit;
  assert_false(pm_note_read(&arena, PM_NOTE_UNIT, "\x09", 1, &unit, &error));
  assert_contains(error.message, "format 9");
}

TEST(every_truncation_is_refused) {
  pm_text note = sample_note();
  pm_record record;
  for (size_t size = 0; size < note.size; size++)
    assert_false(pm_note_read(&arena, PM_NOTE_FUNCTION, pm_copy_bytes(&arena, note.bytes, size),
                              size, &record, &error));
}

TEST(every_flipped_bit_is_refused) {
  pm_text note = sample_note();
  for (size_t bit = 0; bit < 8 * note.size; bit++) {
    pm_arena scratch = {0};
    unsigned char *copy = (unsigned char *)pm_copy_bytes(&scratch, note.bytes, note.size);
    copy[bit / 8] ^= 1U << bit % 8;
    assert_false(
        pm_note_read(&scratch, PM_NOTE_FUNCTION, copy, note.size, &(pm_record){0}, &error));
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
      pm_text copy = {.arena = &scratch};
      pm_record record;
      pm_text_append(&copy, note.bytes, note.size);
      copy.bytes[at] = (char)(copy.bytes[at] ^ 1 << bit);
      pm_note_seal(&copy);
      if (pm_note_read(&scratch, PM_NOTE_FUNCTION, copy.bytes, copy.size, &record, &error)) {
        pm_predictions all = predict(&scratch, &record.facts, machine);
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
  record.predictions = predict(&arena, &record.facts, shipped("haswell"));
  for (uint32_t op = PM_OP_COUNT - 1; op <= PM_OP_COUNT; op++) {
    nest->nodes.at[1].op = op;
    pm_text note = pm_note_write(&arena, PM_NOTE_FUNCTION, &record);
    pm_record read;
    assert_int_equal(pm_note_read(&arena, PM_NOTE_FUNCTION, note.bytes, note.size, &read, &error),
                     op < PM_OP_COUNT);
  }
}

/* Sets every string of RECORD, with one item more in each list of records. */
static void fill_with_secrets(const pm_schema *schema, char *record) {
  for (const pm_field *field = schema->fields; field->name; field++) {
    if (field->kind != PM_FIELD_STRING && field->kind != PM_FIELD_RECORD)
      continue;
    void *value = record + field->offset;
    value = field->list ? pm_array_push(&arena, value, pm_field_size(field)) : value;
    if (field->kind == PM_FIELD_STRING)
      *(const char **)value = "secret";
    else
      fill_with_secrets(field->schema, value);
  }
}

TEST(a_brief_has_the_figures_and_no_string_of_the_program) {
  pm_prediction whole = {.place.line = 7, .cycles = 2.5};
  fill_with_secrets(&pm_prediction_schema, (char *)&whole);
  whole.place.file = "/secret/sweep.c";
  whole.library = "memcpy";
  whole.links.count = 0;
  PM_PUSH(&arena, whole.links)->load_bytes = 24;
  PM_EACH(verdict, whole.offload) {
    verdict->bound = "memory";
    verdict->ghost = "fixed";
    verdict->promoting_literal = 1.0734;
  }
  pm_prediction brief = pm_brief_prediction(&arena, &whole);
  pm_unit unit = {0};
  fill_with_secrets(&pm_unit_schema, (char *)&unit);
  unit.isa = "x86-64";
  unit = pm_brief_unit(&arena, &unit);
  pm_text bytes = {.arena = &arena};
  pm_encode(&bytes, &pm_prediction_schema, &brief);
  pm_encode(&bytes, &pm_unit_schema, &unit);
  assert_null(memmem(bytes.bytes, bytes.size, "secret", strlen("secret")));
  assert_string_equal(brief.place.file, "sweep.c");
  assert_true(brief.place.line == 7 && brief.cycles == 2.5 && brief.links.at->load_bytes == 24);
  assert_true(brief.offload.at->promoting_literal == 0 && brief.offload.at->conditions);
}

TEST(holders_must_account_for_the_loops_of_a_brief) {
  pm_record record = {.symbol = PM_WITHHELD};
  pm_function facts = stencil_facts(&arena);
  record.predictions = predict(&arena, &facts, shipped("haswell"));
  pm_holder *holder = PM_PUSH(&arena, record.holders);
  for (holder->loops = 1; holder->loops <= 3; holder->loops++) {
    pm_text note = pm_note_write(&arena, PM_NOTE_FUNCTION, &record);
    assert_int_equal(
        pm_note_read(&arena, PM_NOTE_FUNCTION, note.bytes, note.size, &(pm_record){0}, &error),
        holder->loops == 2);
  }
}

RUN(T(a_brief_has_the_figures_and_no_string_of_the_program),
    T(holders_must_account_for_the_loops_of_a_brief),
    T(a_skipped_nest_with_a_nameless_operation_is_refused), T(a_record_reads_back_the_same),
    T(numbers_keep_four_digits_or_all), T(unknown_fields_are_skipped), T(a_newer_format_is_named),
    T(every_truncation_is_refused), T(every_flipped_bit_is_refused),
    T(damaged_facts_are_refused_or_harmless))
