/* perfmodel facts: each stored field under its own name, and beside each loop what the analysis
   derives from them. */
#include "tool/binary/binary.h"
#include "tool/common/json.h"
#include "tool/common/tool.h"

#include "analysis/analysis.h"

#include <string.h>

static json_t *record_json(const pm_schema *schema, const char *record);

static json_t *value_json(const pm_field *field, const void *value) {
  switch (field->kind) {
  case PM_FIELD_BOOL:
    return json_boolean(*(const bool *)value);
  case PM_FIELD_UINT:
    return field->names ? pm_json_string(field->names[*(const uint32_t *)value])
                        : json_integer(*(const uint32_t *)value);
  case PM_FIELD_INT:
    return json_integer(*(const int64_t *)value);
  case PM_FIELD_NUMBER:
    return pm_json_number(*(const double *)value);
  case PM_FIELD_STRING:
    return pm_json_string(*(const char *const *)value);
  default:
    return record_json(field->schema, value);
  }
}

static json_t *record_json(const pm_schema *schema, const char *record) {
  json_t *object = json_object();
  for (const pm_field *field = schema->fields; field->name; field++) {
    const char *value = record + field->offset;
    if (!field->list) {
      json_object_set_new(object, field->name, value_json(field, value));
      continue;
    }
    pm_any_array array;
    memcpy(&array, value, sizeof array);
    json_t *items = json_array();
    for (uint32_t i = 0; i < array.count; i++)
      json_array_append_new(items,
                            value_json(field, (const char *)array.at + i * pm_field_size(field)));
    json_object_set_new(object, field->name, items);
  }
  return object;
}

static json_t *formula_json(pm_analysis *analysis, const pm_poly *poly) {
  pm_text text = {.arena = analysis->algebra.arena};
  if (poly)
    pm_poly_print(&analysis->algebra, poly, &text);
  return pm_json_string(text.bytes);
}

static json_t *accesses_json(pm_analysis *analysis, const pm_loop_info *loop) {
  json_t *accesses = json_array();
  PM_EACH(access, loop->accesses) {
    json_t *strides = json_array();
    for (uint32_t level = 0; level <= loop->level; level++)
      json_array_append_new(strides,
                            formula_json(analysis, pm_access_stride(analysis, access, level)));
    json_array_append_new(accesses,
                          json_pack("{so sb si so so so}", "array", pm_json_string(access->array),
                                    "write", access->write, "bytes", (int)access->bytes, "weight",
                                    pm_json_number(access->weight), "address",
                                    formula_json(analysis, access->address), "strides", strides));
  }
  return accesses;
}

static json_t *carried_json(pm_analysis *analysis, uint32_t index) {
  static const char *const kinds[] = {"induction", "reduction", "swap", "recurrence"};
  const pm_loop *loop = &analysis->nest->loops.at[index];
  json_t *carried = json_array();
  for (pm_ref ref = loop->first; ref < loop->end; ref++) {
    if (analysis->nest->nodes.at[ref].op != PM_OP_PHI || pm_loop_of(analysis, ref) != (int)index)
      continue;
    pm_op op;
    pm_carried_kind kind = pm_classify_carried(analysis, ref, &op);
    json_array_append_new(carried, json_pack("{si ss so}", "node", (int)ref, "kind", kinds[kind],
                                             "op", pm_json_string(op ? pm_op_names[op] : NULL)));
  }
  return carried;
}

static void add_derived(pm_arena *arena, const pm_nest *nest, const json_t *loops) {
  pm_arena scratch = pm_arena_scratch(arena);
  pm_analysis *analysis = pm_analyse(&scratch, nest);
  for (uint32_t index = 0; index < nest->loops.count; index++) {
    const pm_loop_info *info = &analysis->loops[index];
    json_t *loop = json_array_get(loops, index);
    json_object_set_new(loop, "trips", formula_json(analysis, info->trips));
    json_object_set_new(loop, "early_exit", json_boolean(info->early_exit));
    json_object_set_new(loop, "accesses", accesses_json(analysis, info));
    json_object_set_new(loop, "carried", carried_json(analysis, index));
  }
  pm_arena_release(&scratch);
}

static int show_facts(const pm_command *command) {
  pm_binaries binaries = {.arena = command->arena, .with_facts = true};
  PM_EACH(path, command->operands)
    pm_read_binary(&binaries, *path);
  bool stripped = pm_report_stripped(&binaries);
  bool first = true;
  pm_json_begin("functions");
  PM_EACH(entry, binaries.entries) {
    if (entry->stripped)
      continue;
    const pm_function *facts = &entry->record.facts;
    json_t *function = json_pack("{so so}", "symbol", pm_json_string(entry->record.symbol), "unit",
                                 record_json(&pm_unit_schema, (const char *)entry->unit));
    json_object_update_new(function, record_json(&pm_function_schema, (const char *)facts));
    for (uint32_t i = 0; i < facts->nests.count; i++)
      if (!facts->nests.at[i].skipped)
        add_derived(
            command->arena, &facts->nests.at[i],
            json_object_get(json_array_get(json_object_get(function, "nests"), i), "loops"));
    pm_json_item(function, first);
    first = false;
  }
  pm_json_end();
  return stripped ? PM_EXIT_BAD_INPUT : pm_reading_status(&binaries);
}

const pm_subcommand pm_facts_command = {
    .name = "facts",
    .usage = "BINARY...",
    .purpose = "print the stored facts, and what follows from them, as JSON",
    .run = show_facts,
    .least_operands = 1,
    .most_operands = PM_ANY_NUMBER};
