/* The ways in which `perfmodel show` prints. */
#ifndef PM_TOOL_SHOW_SHOW_H
#define PM_TOOL_SHOW_SHOW_H

#include "tool/common/json.h"
#include "tool/show/listing.h"

void pm_print_table(pm_arena *arena, const pm_listing *listing);
void pm_print_csv(pm_arena *arena, const pm_listing *listing);
void pm_print_json(pm_arena *arena, const pm_listing *listing);
void pm_print_sarif(pm_arena *arena, const pm_listing *listing);

/* Returns a sentence about the total of RUN or, if that is unknown, about what the shares mean. */
const char *pm_run_text(pm_arena *arena, const pm_program_time *run);
/* Returns a SHARE of RUN as a percentage, marked if it rests on an assumption. */
const char *pm_part_text(pm_arena *arena, const pm_program_time *run, double share);

/* Adds the key "program" to the document, after its list.  RUN may be NULL. */
void pm_put_run(pm_arena *arena, const pm_program_time *run);
/* Adds the keys of ROW. */
void pm_put_row(pm_arena *arena, pm_json *out, const pm_row *row);
void pm_put_advice(pm_json *out, const char *key, const pm_row *row);
/* Lists those of the COUNT NAMES whose bit is set in BITS. */
void pm_put_names(pm_json *out, const char *key, uint32_t bits, const char *const *names,
                  int count);
/* Adds the keys that `perfmodel gpu --format json` starts with, and returns "break_even". */
pm_json *pm_put_offload(pm_json *out, const pm_offload_verdict *verdict);

/* ---- show_places.c ---- */

/* Set `command`, and zero the rest. */
typedef struct pm_places {
  const pm_command *command;
  pm_strings bases; /* of relative paths: real paths with a last slash, or NULL if unknown */
  PM_KEYED(struct pm_placed_file) files;
} pm_places;

typedef struct pm_editor_place {
  uint32_t base;   /* 1 + position in bases; 0 if the path is absolute */
  uint32_t column; /* in characters, from 1; 0 if the source does not tell */
} pm_editor_place;

pm_editor_place pm_editor_place_of(pm_places *places, const pm_row *row);

#endif
