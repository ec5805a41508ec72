/* Finds the loops that a LOOP operand names: FILE:LINE, FILE:LINE:COLUMN or a function. */
#ifndef PM_TOOL_LOOPS_SELECT_H
#define PM_TOOL_LOOPS_SELECT_H

#include "tool/loops/rows.h"

#include "program/link/names.h"

typedef struct pm_selected {
  const pm_row *row;    /* with its facts, machine and inputs */
  uint32_t inner_loops; /* whose rows follow it */
  bool top;             /* no loop around it is selected */
  /* Inlining, cloning and overloading make several copies of the named code.  Copy 0 is the one
     that the user most likely means: modelled, with a size that was given, taking the most of the
     run, and inlined least. */
  uint32_t copy;
} pm_selected;

typedef struct pm_selection {
  pm_binaries binaries;
  PM_ARRAY(pm_selected) loops; /* by copy; within one, each loop before its inner loops */
  uint32_t copies;
  const pm_program_run *run; /* that the predictions draw on, or NULL */
  bool by_function; /* all the loops of a function; else those at one line, without inner ones */
} pm_selection;

/* Reads BINARY and selects LOOP, with predictions for the options of COMMAND, and IN_PROGRAM
   for its run too.  Returns PM_EXIT_DONE with at least one loop, or the exit status after reporting
   why there is none. */
int pm_select(const pm_command *command, const char *binary, const char *loop, bool in_program,
              pm_selection *selection);

/* Returns how many frames of the inline stack of PLACE, in STORED, lie outside the function that
   the user calls WANTED; -1 if PLACE is not in that function. */
int pm_frames_outside(pm_arena *arena, const char *wanted, const pm_stored_function *stored,
                      const pm_place *place);

#endif
