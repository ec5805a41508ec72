#include "note/note.h"

#include "base/map.h"

#include <math.h>
#include <string.h>

/* The fields of pm_record before its facts. */
enum { SUMMARY_FIELDS = 4 };

static const pm_schema *schema_of(pm_note_type type) {
  return type == PM_NOTE_UNIT      ? &pm_unit_schema
         : type == PM_NOTE_MACHINE ? &pm_stored_machine_schema
                                   : &pm_record_schema;
}

typedef struct checksum {
  unsigned char bytes[PM_NOTE_CHECKSUM_BYTES];
} checksum;

static checksum checksum_of(const void *bytes, size_t size) {
  uint64_t hash = pm_hash_bytes(PM_HASH_SEED, bytes, size);
  checksum sum;
  for (size_t i = 0; i < sizeof sum; i++)
    sum.bytes[i] = (unsigned char)(hash >> 8 * i);
  return sum;
}

pm_text pm_note_write(pm_arena *arena, pm_note_type type, const void *record) {
  pm_text descriptor = {.arena = arena};
  pm_text_append(&descriptor, &(unsigned char){PM_NOTE_FORMAT}, 1);
  pm_encode(&descriptor, schema_of(type), record);
  pm_text_append(&descriptor, checksum_of(descriptor.bytes, descriptor.size).bytes,
                 sizeof(checksum));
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
  return valid ? pm_function_check(&record->facts, error)
               : PM_FAIL(error, "a prediction is incomplete");
}

bool pm_note_read(pm_arena *arena, pm_note_type type, const void *bytes, size_t size,
                  bool with_facts, void *record, pm_error *error) {
  const unsigned char *format = bytes;
  if (size && *format > PM_NOTE_FORMAT)
    return PM_FAIL(error,
                   "it has format %u, and perfmodel " PM_VERSION
                   " reads up to format %d; use a newer perfmodel",
                   *format, PM_NOTE_FORMAT);
  uint32_t fields = type == PM_NOTE_FUNCTION && !with_facts ? SUMMARY_FIELDS : UINT32_MAX;
  size_t used = size && *format
                    ? 1 + pm_decode(arena, format + 1, size - 1, schema_of(type), fields, record)
                    : 0;
  if (used <= 1 || (used != size && used + sizeof(checksum) != size))
    return PM_FAIL(error, "it is cut short or corrupt");
  if (used != size && memcmp(format + used, checksum_of(bytes, used).bytes, sizeof(checksum)) != 0)
    return PM_FAIL(error, "it is corrupt, as its checksum shows");
  if (type == PM_NOTE_MACHINE)
    return check_machine(record, error);
  return type == PM_NOTE_UNIT ? check_unit(record, error) : check_record(record, error);
}

int64_t pm_machine_hash(const char *yaml) {
  return (int64_t)(pm_hash_string(yaml) >> 16);
}

void pm_unit_identify(pm_arena *arena, pm_unit *unit) {
  unit->id = 0;
  pm_text descriptor = pm_note_write(arena, PM_NOTE_UNIT, unit);
  unit->id = (int64_t)(pm_hash_bytes(PM_HASH_SEED, descriptor.bytes, descriptor.size) >> 16);
}
