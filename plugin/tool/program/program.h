/* The parts of `perfmodel program`. */
#ifndef PM_TOOL_PROGRAM_PROGRAM_H
#define PM_TOOL_PROGRAM_PROGRAM_H

#include "tool/common/terminal.h"
#include "tool/loops/totals.h"
#include "tool/loops/whole.h"

#include "advice/program/ranking.h"
#include "program/measured/measured.h"

enum { PM_SCREEN_COLUMNS = 100 };

/* ---- needed.c ---- */

/* Adds to BINARIES the shared libraries with notes that they need, where those can be found.
   Returns the names of the others, but for the runtimes of the languages. */
pm_strings pm_read_needed(const pm_command *command, pm_binaries *binaries);

/* ---- faults.c ---- */

/* Says why the files have no entry, as ERROR has it, and which functions could be one. */
void pm_report_no_entry(const pm_binaries *binaries, pm_linkage *linkage, const pm_error *error);
/* If TIME lacks the cost of some code, says which files and ABSENT libraries may hold that. */
void pm_report_absent_code(const pm_binaries *binaries, pm_linkage *linkage, pm_strings absent,
                           const pm_program_time *time);
/* Warns of the sizes on the command line that have decided nothing in TIME. */
void pm_report_unused(const pm_binaries *binaries, const pm_whole *whole,
                      const pm_program_time *time);

/* ---- screen.c ---- */

/* Returns "12%", "0.3%" or "-". */
const char *pm_share_text(pm_arena *arena, double share);
/* Returns TEXT, or as much of its end as fits in COLUMNS after "...". */
const char *pm_fit_end(pm_arena *arena, const char *text, size_t columns);
/* Returns "flux.c:12". */
const char *pm_loop_label(pm_arena *arena, const pm_place *place);
/* Prints the words of TEXT in lines that fit the screen.  The first follows HEAD, and the others
   INDENT spaces. */
void pm_print_wrapped(pm_arena *arena, const char *head, int indent, const char *text);

/* Prints the PARAMETERS, but for the one called SWEPT, which may be NULL. */
void pm_print_parameters(pm_arena *arena, pm_parameters parameters, const char *swept);
/* Prints the total and the parameters. */
void pm_print_total(pm_arena *arena, const pm_program_time *time);
/* Names the recorded runs, if there are any. */
void pm_print_recorded(const pm_command *command);
/* Prints what is unknown, in so many LINES; with 0, the few things that matter most. */
void pm_print_unknown(pm_arena *arena, const pm_program_time *time, uint32_t lines);

/* ---- tree.c ---- */

/* Prints the call tree in at most so many LINES, or until it holds the share GOAL of the time. */
void pm_print_tree(pm_arena *arena, const pm_program_time *time, uint32_t lines, double goal);

/* ---- beside.c ---- */

/* Prints measured beside predicted times, for the MOST notable functions, loops and routines;
   SMALL_TOO, or only for those with a hundredth of the time. */
void pm_print_beside(pm_arena *arena, const pm_program_time *time, const pm_measured_run *run,
                     uint32_t most, bool small_too);

/* ---- changes.c ---- */

/* Prints what holds the hot loops back, and then the changes: so many LINES of each, or with 0 the
   few that matter most. */
void pm_print_advice(pm_arena *arena, const pm_program_time *time, const pm_program_advice *advice,
                     uint32_t lines);
/* Adds the keys "advice" and "followups" to ROOT. */
void pm_put_program_advice(pm_arena *arena, pm_json *root, const pm_program_advice *advice);
/* Adds where the LOOP at that position stands to its ITEM. */
void pm_put_hot_loop(pm_json *item, const pm_program_advice *advice, uint32_t loop);

/* ---- as_json.c ---- */

/* RUN and PORT may be NULL. */
void pm_print_program_json(pm_arena *arena, const pm_program_time *time, const pm_measured_run *run,
                           const pm_port *port, const pm_program_advice *advice);

/* ---- sweep.c ---- */

typedef enum pm_swept { PM_SWEPT_SIZE, PM_SWEPT_CORES, PM_SWEPT_RANKS } pm_swept;

typedef struct pm_program_sweep {
  const char *name;
  pm_swept kind;
  uint32_t position; /* of a size among those of the command line */
  pm_numbers values; /* none without a sweep */
} pm_program_sweep;

/* Reads --sweep, or the range of a -D.  A size is added to COMMAND, with its first value.  Returns
   false after reporting a fault. */
bool pm_read_program_sweep(pm_command *command, pm_program_sweep *sweep);

/* Prints the total for each value.  Sets *LAST to the time for the last one, with `used` for all.
   Returns false after reporting a value that cannot be. */
bool pm_sweep_program(const pm_command *command, const pm_whole *whole,
                      const pm_program_sweep *sweep, pm_program_time *last);

#endif
