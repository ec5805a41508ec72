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

/* Gathers the directives for a row of notes. */
class pm_note_writer {
public:
  explicit pm_note_writer(pm_arena *arena)
      : arena(arena), out{arena, nullptr, 0, 0}, waiting{arena, nullptr, 0, 0} {}

  /* Adds a note for RECORD, which is the struct of TYPE, and returns its descriptor. */
  pm_text add(const pm_note_home &where, pm_note_type type, const void *record);
  /* Starts one whose descriptor has so many BYTES, a multiple of 4, which the next two give. */
  void open(const pm_note_home &where, pm_note_type type, size_t bytes);
  void add_word(uint32_t word);
  void add_directives(const char *text);
  const char *finish();

  pm_arena *const arena;

private:
  void flush();
  void leave();
  void enter(const pm_note_home &next);

  pm_text out;
  pm_text waiting; /* bytes that are in no directive yet */
  pm_note_home home = {};
  bool entered = false;
};

/* briefs.cc */
/* Whether a stripped file may still have the symbol of DECL. */
bool pm_exportable_p(const_tree decl);

/* Adds to OUT the directives for the brief of UNIT. */
void pm_add_brief_unit(pm_note_writer *out, const pm_unit &unit);

/* Takes the figures of the current function, whose note is RECORD and whose COMDAT group is GROUP.
   Adds to OUT the directives for what cannot wait until the end. */
void pm_add_brief(pm_note_writer *out, const pm_record &record, const char *group);

/* Writes the rest, at the end of the unit. */
void pm_write_briefs();

/* notes.cc */
/* Returns the directives for the current function's notes, and for its unit's if it is the first.
 */
const char *pm_note_directives(const pm_predictions &predictions);

/* Returns the directives for the variables of the unit, at its end. */
const char *pm_variable_directives();

#endif
