/* Stores what is known of a function in the output. */
#ifndef PM_GCC_DRIVER_NOTES_H
#define PM_GCC_DRIVER_NOTES_H

#include "gcc/common/gcc.h"

extern "C" {
#include "note/note.h"
}

/* note_text.cc */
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

/* briefs.cc */
/* Whether a stripped file may still have the symbol of DECL. */
bool pm_exportable_p(const_tree decl);

/* Adds to OUT the directives for the brief of UNIT. */
void pm_add_brief_unit(pm_text *out, const pm_unit &unit);

/* Takes the figures of the current function, whose note is RECORD and whose COMDAT group is GROUP.
   Adds to OUT the directives for what cannot wait until the end. */
void pm_add_brief(pm_text *out, const pm_record &record, const char *group);

/* Writes the rest, at the end of the unit. */
void pm_write_briefs();

/* notes.cc */
/* Returns the directives for the current function's notes, and for its unit's if it is the first.
 */
pm_text pm_note_directives(const pm_predictions &predictions);

/* Returns the directives for the variables of the unit, at its end. */
const char *pm_variable_directives();

#endif
