/* The units in which a time can be shown.  This is the only place that converts between them. */
#ifndef PM_EXPLAIN_RATES_H
#define PM_EXPLAIN_RATES_H

#include "result/prediction.h"
#include "machine/machine.h"

#define PM_RATE_CHOICES "cy/it|cy/CL|it/s|flop/s"
typedef enum pm_rate_unit {
  PM_CYCLES_PER_ITERATION,
  PM_CYCLES_PER_LINE,
  PM_ITERATIONS_PER_SECOND,
  PM_FLOPS_PER_SECOND,
  PM_RATE_UNITS
} pm_rate_unit;

extern const char *const pm_rate_names[PM_RATE_UNITS];

typedef struct pm_rate {
  pm_rate_unit unit;
  double iterations_per_line, clock_hertz, flops_per_iteration;
} pm_rate;

/* An outer loop has no cache line of work, so it gets cy/it in place of cy/CL. */
pm_rate pm_rate_for(pm_rate_unit unit, const pm_prediction *prediction, const pm_machine *machine);

/* Returns the rate for times that are added up, which speeds cannot be. */
pm_rate pm_additive_rate(pm_rate rate);

/* Converts CYCLES per iteration.  No time at all gives an infinite speed. */
double pm_convert_rate(const pm_rate *rate, double cycles);

#endif
