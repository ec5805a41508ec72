/* The parts of `perfmodel gpu` and `perfmodel gpu-train`. */
#ifndef PM_TOOL_GPU_GPU_H
#define PM_TOOL_GPU_GPU_H

#include "tool/loops/select.h"

#include "gpu/offload/answer.h"
#include "gpu/offload/roles.h"

enum { PM_GPU_DIGITS = 6 }; /* of a fraction in JSON */

/* Studies the first copy in SELECTION, with the regions that it launches, at its sizes.  GPU is as
   for pm_gpu_of; if there is none, returns NULL with ERROR set. */
pm_offload *pm_offload_of(const pm_selection *selection, const char *gpu, pm_mapping_style style,
                          pm_error *error);

/* Adds to CONSTRAINTS what the options of COMMAND fix.  Returns false after reporting a bad one. */
bool pm_read_plan_options(const pm_command *command, const pm_gpu_program *program,
                          pm_gpu_constraints *constraints);
/* Reads the plans in the file PATH; what one leaves open is as in BASE.  Reports a fault. */
bool pm_read_candidates(pm_arena *arena, const char *path, const pm_gpu_program *program,
                        const pm_gpu_plan *base, pm_gpu_plans *plans);

/* SUBJECT is the LOOP operand. */
void pm_print_gpu_text(const pm_gpu_answer *answer, const char *subject);
void pm_print_gpu_json(const pm_gpu_answer *answer);

/* ---- timings.c ---- */

/* Those from BLOCK to before SECONDS describe the plan. */
typedef enum pm_timing_column {
  PM_TIMING_KERNEL,
  PM_TIMING_BINARY,
  PM_TIMING_LOOP,
  PM_TIMING_GPU,
  PM_TIMING_SIZES,
  PM_TIMING_BLOCK,
  PM_TIMING_REGISTERS,
  PM_TIMING_CELLS,
  PM_TIMING_DEPTH,
  PM_TIMING_GHOST,
  PM_TIMING_STORAGE,
  PM_TIMING_SECONDS,
  PM_TIMING_COLUMNS
} pm_timing_column;

extern const char *const pm_timing_column_names[PM_TIMING_COLUMNS];

typedef struct pm_timed_row {
  uint32_t line;
  const char *fields[PM_TIMING_COLUMNS]; /* NULL if absent or empty */
  double seconds;
} pm_timed_row;

typedef PM_ARRAY(pm_timed_row) pm_timed_rows;

/* Reads the CSV file PATH.  Every row has a binary, a loop, a block and a positive time. */
bool pm_read_timings(pm_arena *arena, const char *path, pm_timed_rows *timings, pm_error *error);

#endif
