#include "note/note.h"

#include "base/map.h"

#include <math.h>
#include <string.h>

static const pm_schema *schema_of(pm_note_type type) {
  return type == PM_NOTE_UNIT        ? &pm_unit_schema
         : type == PM_NOTE_MACHINE   ? &pm_stored_machine_schema
         : type == PM_NOTE_VARIABLES ? &pm_packed_variables_schema
                                     : &pm_record_schema;
}

void pm_note_seal(pm_text *descriptor) {
  uint64_t hash = pm_hash_bytes(PM_HASH_SEED, descriptor->bytes, descriptor->size);
  for (int i = 0; i < PM_NOTE_CHECKSUM_BYTES; i++)
    pm_text_append(descriptor, &(unsigned char){(unsigned char)(hash >> 8 * i)}, 1);
}

uint32_t pm_note_checksum(const void *bytes, size_t size) {
  uint32_t sum = 0;
  for (size_t i = 1; i <= PM_NOTE_CHECKSUM_BYTES; i++)
    sum = sum << 8 | ((const unsigned char *)bytes)[size - i];
  return sum;
}

pm_text pm_note_write(pm_arena *arena, pm_note_type type, const void *record) {
  pm_text descriptor = {.arena = arena};
  pm_text_append(&descriptor, &(unsigned char){PM_NOTE_FORMAT}, 1);
  pm_encode(&descriptor, schema_of(type), record);
  pm_note_seal(&descriptor);
  return descriptor;
}

static bool check_unit(const pm_unit *unit, pm_error *error) {
  bool valid = unit->machine && unit->isa && unit->source &&
               unit->inputs.traffic <= PM_TRAFFIC_LC && unit->inputs.start <= PM_START_COLD &&
               unit->inputs.placement <= PM_PLACEMENT_STAGGERED;
  PM_EACH(size, unit->inputs.sizes) {
    valid &= size->symbol && !isnan(size->value);
    PM_EACH(value, size->values)
      valid &= !isnan(*value);
  }
  return valid || PM_FAIL(error, "the description of a translation unit is incomplete");
}

static bool check_machine(const pm_stored_machine *machine, pm_error *error) {
  return machine->yaml || PM_FAIL(error, "its machine is missing");
}

static bool check_record(const pm_record *record, pm_error *error) {
  bool valid = record->symbol != NULL;
  PM_EACH(prediction, record->predictions)
    valid &= pm_prediction_valid_p(prediction);
  uint64_t held = 0;
  PM_EACH(holder, record->holders)
    held += holder->loops;
  valid &= !record->holders.count || held == record->predictions.count;
  return valid ? pm_function_check(&record->facts, error)
               : PM_FAIL(error, "a prediction is incomplete");
}

bool pm_note_read(pm_arena *arena, pm_note_type type, const void *bytes, size_t size, void *record,
                  pm_error *error) {
  const unsigned char *format = bytes;
  if (size && *format > PM_NOTE_FORMAT)
    return PM_FAIL(error,
                   "it has format %u, and perfmodel " PM_VERSION
                   " reads up to format %d; use a newer perfmodel",
                   *format, PM_NOTE_FORMAT);
  size_t used =
      size && *format ? 1 + pm_decode(arena, format + 1, size - 1, schema_of(type), record) : 0;
  if (used <= 1 || used + PM_NOTE_CHECKSUM_BYTES != size)
    return PM_FAIL(error, "it is cut short or corrupt");
  if (pm_note_checksum(bytes, size) != (uint32_t)pm_hash_bytes(PM_HASH_SEED, bytes, used))
    return PM_FAIL(error, "it is corrupt, as its checksum shows");
  if (type == PM_NOTE_VARIABLES)
    return true;
  if (type == PM_NOTE_MACHINE)
    return check_machine(record, error);
  return type == PM_NOTE_UNIT ? check_unit(record, error) : check_record(record, error);
}

void pm_unit_identify(pm_arena *arena, pm_unit *unit, const pm_predictions *first) {
  unit->id = 0;
  pm_text descriptor = pm_note_write(arena, PM_NOTE_UNIT, unit);
  uint64_t hash = pm_hash_bytes(PM_HASH_SEED, descriptor.bytes, descriptor.size);
  PM_EACH(loop, *first) {
    double figures[] = {loop->place.line, loop->place.column, loop->cycles, loop->trip_count,
                        loop->flops};
    hash = pm_hash_bytes(hash, figures, sizeof figures);
  }
  unit->id = (int64_t)(hash >> 16);
}
