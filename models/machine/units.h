/* Positive figures with units, such as "32 KiB" and "2.7GHz". */
#ifndef PM_MACHINE_UNITS_H
#define PM_MACHINE_UNITS_H

#include "base/text.h"

typedef enum pm_dimension {
  PM_COUNT,  /* a whole number */
  PM_AMOUNT, /* any number */
  PM_SHARE,
  PM_BYTES,
  PM_HERTZ,
  PM_BYTES_PER_SECOND,
  PM_BYTES_PER_CYCLE,
  PM_SECONDS,
  PM_CYCLES,
} pm_dimension;

#define PM_LARGEST_FIGURE 1e15
#define PM_A_COUNT "a positive whole number below 2^31"

/* Reads TEXT as a figure of DIMENSION in its base unit.  Leaves *VALUE alone on failure. */
bool pm_read_quantity(const char *text, pm_dimension dimension, double *value);
/* Returns VALUE as text that reads back the same. */
const char *pm_show_quantity(pm_arena *arena, double value, pm_dimension dimension);

#endif
