/* The loops of some binaries, each with its prediction for the options given. */
#ifndef PM_TOOL_LOOPS_ROWS_H
#define PM_TOOL_LOOPS_ROWS_H

#include "tool/loops/run.h"

#include "listing/rows.h"

pm_binaries pm_read_operands(const pm_command *command);

/* Lists the loops of the WANTED functions, or of all for NULL, as the options of COMMAND say and
   with what RUN tells, unless that is NULL.  Returns false after reporting why it cannot. */
bool pm_list_rows(const pm_command *command, pm_binaries *binaries, const pm_program_run *run,
                  const bool *wanted, pm_rows *rows);

/* Returns COMMAND with VALUE for the size that it sweeps. */
pm_command pm_command_at(const pm_command *command, double value);
/* Likewise the inputs of ROW, taken alone.  COMMAND has recorded runs. */
const pm_inputs *pm_recorded_inputs_at(const pm_command *command, const pm_row *row, double value);

/* Returns the GPU called NAME, or without a NAME the one that STORED was compiled for; else NULL
   with ERROR set. */
const pm_gpu *pm_gpu_of(const pm_binaries *binaries, const pm_stored_function *stored,
                        const char *name, pm_error *error);

#endif
