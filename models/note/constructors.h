/* Notes of format 1 may have GCC's inner names for constructors and destructors. */
#ifndef PM_NOTE_CONSTRUCTORS_H
#define PM_NOTE_CONSTRUCTORS_H

#include "note/note.h"

/* Gives those in RECORD, which has just been read, the names that the plugin writes. */
void pm_name_constructors(pm_arena *arena, pm_record *record);

#endif
