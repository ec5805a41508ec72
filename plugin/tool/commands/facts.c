/* perfmodel facts: each stored field under its own name, and beside each loop what the analysis
   derives from them. */
#include "tool/commands/skeletons.h"
#include "tool/common/json.h"
#include "tool/loops/rows.h"

#include "analysis/values.h"
#include "analysis/weights.h"
#include "dependence/study.h"

#include <inttypes.h>
#include <string.h>

static void put_formula(pm_json *out, const char *key, const pm_values *values,
                        const pm_poly *poly) {
  pm_text text = {.arena = values->algebra->arena};
  if (poly)
    pm_poly_print(values->algebra, poly, &text);
  pm_put_string(out, key, text.bytes);
}

static void put_accesses(pm_json *list, pm_values *values, const pm_loop_info *loop) {
  PM_EACH(access, loop->accesses) {
    pm_json *out = pm_put_object(list, NULL);
    pm_put_string(out, "array", access->array);
    pm_put_bool(out, "write", access->write);
    pm_put_number(out, "bytes", access->bytes);
    pm_put_number(out, "weight", pm_access_weight(values->analysis->nest, access));
    put_formula(out, "address", values, access->address);
    pm_json *strides = pm_put_array(out, "strides");
    for (uint32_t level = 0; level <= loop->level; level++)
      put_formula(strides, NULL, values, pm_stride_at(values->algebra, access, level));
  }
}

static void put_carried(pm_json *list, pm_values *values, uint32_t index) {
  static const char *const kinds[] = {"induction", "reduction", "swap", "recurrence"};
  const pm_analysis *analysis = values->analysis;
  const pm_loop *loop = &analysis->nest->loops.at[index];
  for (pm_ref ref = loop->first; ref < loop->end; ref++) {
    if (analysis->nest->nodes.at[ref].op != PM_OP_PHI || pm_loop_of(analysis, ref) != (int)index)
      continue;
    pm_carried carried = pm_carried_by(values, ref);
    pm_json *out = pm_put_object(list, NULL);
    pm_put_number(out, "node", ref);
    pm_put_string(out, "kind", kinds[carried.kind]);
    pm_put_string(out, "op", carried.op ? pm_op_names[carried.op] : NULL);
  }
}

static void put_record(pm_arena *arena, pm_json *out, const pm_schema *schema, const void *record);

static void put_loops(pm_arena *arena, pm_json *list, const pm_schema *schema,
                      const pm_nest *nest) {
  pm_arena scratch = pm_arena_scratch(arena);
  pm_study study = {.arena = &scratch, .nest = nest};
  pm_values *values = nest->skipped ? NULL : pm_values_of(&scratch, pm_estimate_of(&study));
  for (uint32_t index = 0; index < nest->loops.count; index++) {
    pm_json *loop = pm_put_object(list, NULL);
    put_record(&scratch, loop, schema, &nest->loops.at[index]);
    if (!values)
      continue;
    const pm_loop_info *info = &values->analysis->loops[index];
    put_formula(loop, "trips", values, info->trips);
    pm_put_bool(loop, "early_exit", info->early_exit);
    put_accesses(pm_put_array(loop, "accesses"), values, info);
    put_carried(pm_put_array(loop, "carried"), values, index);
  }
  pm_arena_release(&scratch);
}

static void put_value(pm_arena *arena, pm_json *out, const char *key, const pm_field *field,
                      const void *value) {
  if (field->kind == PM_FIELD_BOOL)
    pm_put_bool(out, key, *(const bool *)value);
  else if (field->kind == PM_FIELD_UINT && field->names)
    pm_put_string(out, key, field->names[*(const uint32_t *)value]);
  else if (field->kind == PM_FIELD_UINT)
    pm_put_number(out, key, *(const uint32_t *)value);
  else if (field->kind == PM_FIELD_INT)
    pm_put_literal(out, key, pm_format(arena, "%" PRId64, *(const int64_t *)value));
  else if (field->kind == PM_FIELD_NUMBER)
    pm_put_number(out, key, *(const double *)value);
  else if (field->kind == PM_FIELD_STRING)
    pm_put_string(out, key, *(const char *const *)value);
  else
    put_record(arena, pm_put_object(out, key), field->schema, value);
}

static void put_record(pm_arena *arena, pm_json *out, const pm_schema *schema, const void *record) {
  for (const pm_field *field = schema->fields; field->name; field++) {
    const char *value = (const char *)record + field->offset;
    if (!field->list) {
      put_value(arena, out, field->name, field, value);
      continue;
    }
    pm_any_array array;
    memcpy(&array, value, sizeof array);
    pm_json *items = pm_put_array(out, field->name);
    if (pm_equal(field->name, "loops")) /* of a nest */
      put_loops(arena, items, field->schema, record);
    else
      for (uint32_t i = 0; i < array.count; i++)
        put_value(arena, items, NULL, field, (const char *)array.at + i * pm_field_size(field));
  }
}

static int show_facts(const pm_command *command) {
  pm_binaries binaries = pm_read_operands(command);
  bool stripped = pm_report_stripped(&binaries);
  if (pm_option_value(command, "skeleton")) {
    int status = pm_print_skeletons(&binaries);
    return stripped ? PM_EXIT_BAD_INPUT : status;
  }
  pm_json *list = pm_json_start_list("functions");
  PM_EACH(stored, binaries.functions) {
    const pm_record *record = &stored->record;
    if (stored->stripped ||
        !(record->predictions.count || record->facts.nests.count || record->facts.name))
      continue;
    pm_arena scratch = pm_arena_scratch(command->arena);
    pm_json *function = pm_put_object(list, NULL);
    pm_put_string(function, "symbol", stored->record.symbol);
    put_record(&scratch, pm_put_object(function, "unit"), &pm_unit_schema, stored->unit);
    put_record(&scratch, function, &pm_function_schema, &stored->record.facts);
    pm_arena_release(&scratch);
  }
  pm_json_end();
  return stripped ? PM_EXIT_BAD_INPUT : pm_reading_status(&binaries);
}

const pm_subcommand pm_facts_command = {
    .name = "facts",
    .usage = "BINARY...",
    .purpose = "print the stored facts, and what follows from them, as JSON",
    .run = show_facts,
    .options =
        (const pm_option[]){
            {"skeleton", NULL, "print the skeletons and variables instead, as text"}, {0}},
    .least_operands = 1,
    .most_operands = PM_ANY_NUMBER};
