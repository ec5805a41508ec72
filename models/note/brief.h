/* What is left of the notes in a stripped file: figures, under base file names and lines. */
#ifndef PM_NOTE_BRIEF_H
#define PM_NOTE_BRIEF_H

#include "note/note.h"

/* Stands for a name or a text that is not stored. */
#define PM_WITHHELD "?"

/* Return copies that hold no folder, option, size or name of the program.  They share nothing with
   the originals, which may be released. */
pm_unit pm_brief_unit(pm_arena *arena, const pm_unit *unit);
pm_prediction pm_brief_prediction(pm_arena *arena, const pm_prediction *prediction);

/* Makes a brief LOOP fit to be shown, as one of FUNCTION. */
void pm_name_brief_loop(pm_prediction *loop, const char *function);

/* Returns the number by which a brief finds the function SYMBOL in a symbol table; never 0. */
uint32_t pm_symbol_tag(const char *symbol);

#endif
