/* Strings are left out by their kind, not by their name, so a field that is added to a prediction
   cannot leak.  Those few that are known to be our own words are then put back. */
#include "note/brief.h"

#include "note/fields.h"

#include "base/map.h"
#include "machine/gpu.h"

#include <string.h>

static const char unshipped_name[] = "custom";

static bool holds_strings_p(const pm_field *field) {
  if (field->kind == PM_FIELD_RECORD)
    for (const pm_field *inner = field->schema->fields; inner->name; inner++)
      if (holds_strings_p(inner))
        return true;
  return field->kind == PM_FIELD_STRING || field->kind == PM_FIELD_BYTES;
}

/* Copies the fields of FROM that hold no string to TO, which is zeroed. */
static void copy_figures(pm_arena *arena, const pm_schema *schema, const void *from, void *to) {
  for (const pm_field *field = schema->fields; field->name; field++) {
    if (holds_strings_p(field))
      continue;
    size_t size = pm_field_size(field);
    char *value = (char *)to + field->offset;
    pm_any_array items = {(char *)from + field->offset, 1, 0};
    if (field->list) {
      memcpy(&items, (const char *)from + field->offset, sizeof items);
      pm_any_array copy = {pm_alloc(arena, items.count, size), items.count, items.count};
      memcpy(value, &copy, sizeof copy);
      value = copy.at;
    }
    for (size_t at = 0; at < items.count * size; at += size)
      if (field->kind == PM_FIELD_RECORD)
        copy_figures(arena, field->schema, (const char *)items.at + at, value + at);
      else
        memcpy(value + at, (const char *)items.at + at, size);
  }
}

static const char *withheld(const char *text) {
  return text ? PM_WITHHELD : NULL;
}

static const char *public_gpu_name(pm_arena *arena, const char *name) {
  return pm_catalogue_find_gpu(&pm_shipped, name) ? pm_copy_string(arena, name) : unshipped_name;
}

static pm_offload_verdict brief_verdict(pm_arena *arena, const pm_offload_verdict *verdict) {
  pm_offload_verdict brief = {.gpu = public_gpu_name(arena, verdict->gpu),
                              .reason = withheld(verdict->reason),
                              .bound = pm_copy_string(arena, verdict->bound),
                              .conditions = withheld(verdict->conditions),
                              .ghost = pm_copy_string(arena, verdict->ghost)};
  copy_figures(arena, &pm_verdict_schema, verdict, &brief);
  /* This is a constant of the program. */
  brief.promoting_literal = 0;
  brief.promotion_line = 0;
  return brief;
}

pm_prediction pm_brief_prediction(pm_arena *arena, const pm_prediction *prediction) {
  pm_prediction brief = {
      .place = {.file = pm_copy_string(arena, pm_base_name(prediction->place.file)),
                .function = PM_WITHHELD},
      .reason = withheld(prediction->reason),
      .library = pm_copy_string(arena, prediction->library)};
  copy_figures(arena, &pm_place_schema, &prediction->place, &brief.place);
  copy_figures(arena, &pm_prediction_schema, prediction, &brief);
  brief.memory_above = 0; /* it means nothing without the names of the sizes */
  PM_EACH(verdict, prediction->offload)
    *PM_PUSH(arena, brief.offload) = brief_verdict(arena, verdict);
  return brief;
}

void pm_name_brief_loop(pm_prediction *loop, const char *function) {
  static const char stripped[] = "(stripped)";
  loop->place.function = function;
  loop->reason = loop->reason ? stripped : NULL;
  PM_EACH(verdict, loop->offload) {
    verdict->reason = verdict->reason ? stripped : NULL;
    verdict->conditions = verdict->conditions ? stripped : NULL;
  }
}

pm_unit pm_brief_unit(pm_arena *arena, const pm_unit *unit) {
  bool shipped = pm_catalogue_find(&pm_shipped, unit->machine) != NULL;
  pm_inputs inputs = unit->inputs;
  inputs.sizes = (pm_size_inputs){0};
  return (pm_unit){.id = unit->id,
                   .inputs = inputs,
                   .isa = pm_copy_string(arena, unit->isa),
                   .source = "",
                   .machine = shipped ? pm_copy_string(arena, unit->machine) : unshipped_name,
                   .brief = true};
}

uint32_t pm_symbol_tag(const char *symbol) {
  return (uint32_t)(pm_hash_string(symbol) >> 32) | 1;
}
