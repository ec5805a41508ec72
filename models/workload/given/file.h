/* The parts of a sizes file, and adding to one that a person has edited. */
#ifndef PM_WORKLOAD_GIVEN_FILE_H
#define PM_WORKLOAD_GIVEN_FILE_H

#include "workload/given/input.h"

struct pm_document;

typedef enum pm_section {
  PM_SECTION_SIZES,
  PM_SECTION_SAME,
  PM_SECTION_BRANCHES,
  PM_SECTION_LOCALITY,
  PM_SECTION_PATTERNS,
  PM_SECTIONS
} pm_section;

/* The names go on with the other top-level keys. */
enum { PM_TOP_KEYS = PM_SECTIONS + 3 };
extern const char *const pm_section_names[PM_TOP_KEYS];
extern const char *const pm_section_prefixes[PM_SECTIONS];

/* Reads the KEY of an entry of SECTION into INPUT. */
bool pm_read_entry_name(pm_arena *arena, pm_section section, const char *key, pm_size_input *input,
                        pm_error *error);
/* Adds the statements of the open DOCUMENT to INPUTS. */
bool pm_read_sizes(struct pm_document *document, pm_size_inputs *inputs);

/* What a file is to have (extend.c). */
typedef struct pm_size_entry {
  pm_size_input input;
  const char *remark; /* one line about a size that has no value; NULL if INPUT has one */
} pm_size_entry;

typedef PM_ARRAY(pm_size_entry) pm_size_entries;

/* Returns TEXT, which is that of the sizes file PATH or NULL for a new one, with ENTRIES added; or
   NULL with ERROR set.  The result can be read, and has all that TEXT has, in its place.  So an
   entry is left out if it has a value there, if its name cannot be written, or if the file is full;
   the user is warned where that loses something. */
const char *pm_extend_sizes_file(pm_arena *arena, const char *path, const char *text,
                                 const pm_size_entries *entries, pm_error *error);

#endif
