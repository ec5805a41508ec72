/* The parts of `perfmodel measure`. */
#ifndef PM_TOOL_MEASURE_MEASURE_H
#define PM_TOOL_MEASURE_MEASURE_H

#include "tool/common/json.h"
#include "tool/common/process.h"
#include "tool/loops/select.h"

#include "compare/specimen.h"

typedef struct pm_recipe {
  pm_strings flags;    /* that the rebuilt loop is compiled with */
  pm_strings left_out; /* recorded ones that may matter, but are not on the list */
} pm_recipe;

/* Returns what the optimiser has done to TOP and the loops inside it (flags.c). */
uint32_t pm_transforms_within(const pm_nest *nest, uint32_t top);
/* Picks from the flags that the note of ROW records (flags.c). */
pm_recipe pm_recipe_of(pm_arena *arena, const pm_row *row);

typedef struct pm_built {
  const char *library, *compiler;
  bool vectorised;
} pm_built;

/* Compiles PROGRAM, whose timed loop ends at LAST_LINE.  COMPILER is NULL for the GCC of the note,
   or else any.  Returns false after a report (running.c). */
bool pm_build_program(const pm_workshop *shop, const char *program, uint32_t last_line,
                      const pm_row *row, const char *compiler, pm_built *built);
/* Fills in the clock's side of RESULT in about SECONDS.  Returns why it cannot, or NULL. */
const char *pm_time_specimen(const pm_specimen *specimen, const pm_built *built, double seconds,
                             pm_measurement *result);

/* All about one loop, for printing (results.c). */
typedef struct pm_findings {
  const pm_specimen *specimen;
  pm_built built;
  const char *swept; /* the name of that size, or NULL */
  PM_ARRAY(pm_measurement) points;
} pm_findings;

/* JSON is added to LIST. */
void pm_print_findings(const pm_findings *findings, pm_output_format format, pm_json *list,
                       bool first);

#endif
