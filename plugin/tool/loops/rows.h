/* The loops of some binaries, each with its prediction for the options given. */
#ifndef PM_TOOL_LOOPS_ROWS_H
#define PM_TOOL_LOOPS_ROWS_H

#include "tool/binary/binary.h"
#include "tool/common/tool.h"

#include "advice/advice.h"

/* What a profile says of a loop.  Its own samples are those outside its inner loops. */
typedef struct pm_measured {
  bool known;
  double samples, share, seconds;
  double own_samples, own_share;
} pm_measured;

typedef struct pm_row {
  const pm_entry *entry;
  const pm_prediction *loop;
  const char *machine;
  const pm_prediction *outer;   /* the loop around it, or NULL */
  const pm_advice_list *advice; /* NULL if none was looked for */
  pm_measured measured;
  /* The rest is set if the binary has facts; else the pointers are NULL. */
  const pm_nest *nest;
  uint32_t index;           /* of the loop in its nest */
  const pm_machine *cpu;    /* with the times of the functions that the loop calls */
  const pm_inputs *inputs;  /* those of its unit, with the command line's over them */
  const struct pm_gpu *gpu; /* NULL if neither its unit nor the command line names one */
} pm_row;

typedef PM_ARRAY(pm_row) pm_rows;

/* Reads the operands of COMMAND into BINARIES, and lists their loops as its options say.  Returns
   false after reporting why it cannot. */
bool pm_load_rows(const pm_command *command, pm_binaries *binaries, pm_rows *rows);

/* Its two steps.  WANTED marks the entries to list; NULL means all. */
void pm_read_operands(const pm_command *command, pm_binaries *binaries);
bool pm_list_rows(const pm_command *command, pm_binaries *binaries, const bool *wanted,
                  pm_rows *rows);

/* Names the link beyond cache LEVEL, such as "L3-memory". */
const char *pm_link_name(pm_arena *arena, uint32_t level, uint32_t caches);
/* Returns the bytes per iteration between the last cache and memory, or NaN. */
double pm_memory_bytes(const pm_prediction *loop);
/* Returns the cycles per iteration by the Roofline model, or NaN. */
double pm_roofline_cycles(const pm_prediction *loop);

#endif
