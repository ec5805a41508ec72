/* The records of the section .note.perfmodel.  doc/note.md specifies them. */
#ifndef PM_NOTE_NOTE_H
#define PM_NOTE_NOTE_H

#include "cpu/inputs.h"
#include "cpu/prediction.h"
#include "note/codec.h"

#define PM_VERSION "0.1.0"
#define PM_NOTE_SECTION ".note.perfmodel"
#define PM_NOTE_OWNER "perfmodel"
enum { PM_NOTE_FORMAT = 1, PM_NOTE_CHECKSUM_BYTES = 4, PM_MAX_NOTE_BYTES = 16 << 20 };

/* ELF note types.  readelf has names of its own for the small numbers. */
typedef enum pm_note_type {
  PM_NOTE_UNIT = 0x706d0001,
  PM_NOTE_MACHINE,
  PM_NOTE_FUNCTION,
  PM_NOTE_EXTENTS, /* of the function whose note it follows: an array of pm_extent */
} pm_note_type;

/* How a translation unit was compiled. */
typedef struct pm_unit {
  int64_t id; /* a hash of the rest */
  const char *plugin_version, *compiler, *flags, *isa;
  const char *source; /* the main file */
  const char *machine;
  int64_t machine_hash;
  pm_inputs inputs;
  const char *gpu; /* NULL without gpu= */
  int64_t gpu_hash;
} pm_unit;

/* A machine that is not shipped. */
typedef struct pm_stored_machine {
  int64_t hash;
  const char *yaml;
} pm_stored_machine;

/* A function in the output, with the loops that it holds. */
typedef struct pm_record {
  int64_t unit;
  const char *symbol;
  bool local; /* the symbol is private to its unit */
  pm_predictions predictions;
  pm_function facts; /* no nests with note=summary */
} pm_record;

/* Where a machine loop lies in its function. */
typedef struct pm_extent {
  uint32_t nest;
  uint16_t version, loop;
  uint32_t offset, bytes;
} pm_extent;

extern const pm_schema pm_unit_schema, pm_stored_machine_schema, pm_record_schema;
extern const pm_schema pm_function_schema, pm_prediction_schema;

/* Returns the descriptor of a note of TYPE for RECORD, which is the matching struct. */
pm_text pm_note_write(pm_arena *arena, pm_note_type type, const void *record);

/* Reads and checks a descriptor.  The facts of a function are read only WITH_FACTS.  Strings in
   RECORD point into BYTES. */
bool pm_note_read(pm_arena *arena, pm_note_type type, const void *bytes, size_t size,
                  bool with_facts, void *record, pm_error *error);

/* Returns the hash that identifies the machine with this resolved YAML. */
int64_t pm_machine_hash(const char *yaml);

/* Sets the id of UNIT from its other fields. */
void pm_unit_identify(pm_arena *arena, pm_unit *unit);

#endif
