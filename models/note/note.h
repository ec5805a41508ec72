/* The records that the plugin stores in a binary.  doc/note.md specifies them. */
#ifndef PM_NOTE_NOTE_H
#define PM_NOTE_NOTE_H

#include "ir/code_options.h"
#include "ir/skeleton.h"
#include "workload/given/inputs.h"
#include "result/prediction.h"
#include "note/codec.h"

#define PM_VERSION "0.1.0"
#define PM_NOTE_SECTION ".note.perfmodel"
/* Tools know debug information by the start of this name.  dwz refuses any ".debug_" that it does
   not know. */
#define PM_DEBUG_SECTION ".debug.perfmodel"
#define PM_NOTE_OWNER "perfmodel"
enum { PM_NOTE_FORMAT = 1, PM_NOTE_CHECKSUM_BYTES = 4, PM_MAX_NOTE_BYTES = 16 << 20 };

/* ELF note types.  readelf has names of its own for the small numbers. */
typedef enum pm_note_type {
  PM_NOTE_UNIT = 0x706d0001,
  PM_NOTE_MACHINE,
  PM_NOTE_FUNCTION,
  PM_NOTE_EXTENTS, /* of the function whose note it follows: an array of pm_extent */
  PM_NOTE_ANCHOR,  /* a pm_anchor */
  PM_NOTE_VARIABLES,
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
  bool brief; /* see brief.h */
  /* Units with the same one are parts of one object file, and share their private symbols. */
  int64_t object;
  bool from_runs; /* it was compiled with recorded runs */
} pm_unit;

/* A machine that is not shipped. */
typedef struct pm_stored_machine {
  int64_t hash;
  const char *yaml;
} pm_stored_machine;

/* In a brief, a function that holds the next few of its loops. */
typedef struct pm_holder {
  uint32_t loops;
  uint32_t tag; /* pm_symbol_tag of a function that can be exported, or 0 */
  bool part;    /* it was split off or copied from the function that has the tag */
} pm_holder;

/* A function in the output, with the loops that it holds; in a brief, several. */
typedef struct pm_record {
  int64_t unit;
  const char *symbol;
  bool local; /* the symbol is private to its unit */
  pm_predictions predictions;
  pm_function facts; /* no nests with note=summary */
  PM_ARRAY(pm_holder) holders;
  pm_bytes skeleton; /* for pm_read_skeleton */
  uint32_t outside_insns;
} pm_record;

/* Some of the variables that a unit defines. */
typedef struct pm_packed_variables {
  int64_t unit;
  pm_bytes variables; /* for pm_unpack_variables */
} pm_packed_variables;

/* Where a machine loop lies in its function. */
typedef struct pm_extent {
  uint32_t nest;
  uint16_t version, loop;
  uint32_t offset, bytes;
} pm_extent;

/* Where the linker has put the function whose note has this checksum and size. */
typedef struct pm_anchor {
  uint32_t checksum, bytes;
  uint64_t address;
  uint64_t section; /* the address of its input section, or its own again */
} pm_anchor;

/* A pragma on its way from the compiler to a link-time optimisation. */
typedef struct pm_pragma {
  const char *size;     /* NAME=VALUE; NULL for `ignore` */
  const char *function; /* NULL outside one */
  const char *file, *main_file;
  uint32_t line;
} pm_pragma;

extern const pm_schema pm_pragma_schema;
extern const pm_schema pm_unit_schema, pm_stored_machine_schema, pm_record_schema;
extern const pm_schema pm_function_schema, pm_prediction_schema, pm_packed_variables_schema;

/* Returns the descriptor of a note of TYPE for RECORD, which is the matching struct. */
pm_text pm_note_write(pm_arena *arena, pm_note_type type, const void *record);

/* Appends the checksum of DESCRIPTOR to it. */
void pm_note_seal(pm_text *descriptor);
/* Returns the checksum that ends a descriptor. */
uint32_t pm_note_checksum(const void *bytes, size_t size);

/* Reads and checks a descriptor.  Strings in RECORD point into BYTES. */
bool pm_note_read(pm_arena *arena, pm_note_type type, const void *bytes, size_t size, void *record,
                  pm_error *error);

static inline bool pm_has_skeleton_p(const pm_record *record) {
  return record->skeleton.size > 0;
}

/* Decodes and checks the skeleton of RECORD.  Its strings point into the note. */
bool pm_read_skeleton(pm_arena *arena, const pm_record *record, pm_skeleton *skeleton,
                      pm_error *error);

/* Returns the options that the flags of UNIT and the instructions of FUNCTION suggest, for a note
   that has none of its own. */
pm_code_options pm_options_of_note(pm_arena *arena, const pm_unit *unit,
                                   const pm_function *function);

/* Sets the id of UNIT from its other fields and the figures of its FIRST function, which tell apart
   files of one name. */
void pm_unit_identify(pm_arena *arena, pm_unit *unit, const pm_predictions *first);

#endif
