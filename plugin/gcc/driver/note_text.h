/* ELF notes as assembler directives. */
#ifndef PM_GCC_DRIVER_NOTE_TEXT_H
#define PM_GCC_DRIVER_NOTE_TEXT_H

#include "gcc/common/gcc.h"

extern "C" {
#include "note/note.h"
}

/* Where a note goes. */
struct pm_note_home {
  bool with_debug_information; /* else in PM_NOTE_SECTION */
  const char *group;           /* or NULL */
  bool comdat;
};

/* Adds a note whose descriptor the DIRECTIVES give, in so many BYTES. */
void pm_add_raw_note(pm_text *out, const pm_note_home &home, pm_note_type type,
                     const pm_text &directives, size_t bytes);

/* Adds a note for RECORD, which is the struct of TYPE, and returns its descriptor. */
pm_text pm_add_note(pm_text *out, const pm_note_home &home, pm_note_type type, const void *record);

/* Returns the name that the IDENTIFIER of a symbol has in the output. */
const char *pm_symbol_name(tree identifier);

#endif
