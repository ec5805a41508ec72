/* A loop that is rebuilt from its facts, so that its prediction can be compared with a clock. */
#ifndef PM_COMPARE_SPECIMEN_H
#define PM_COMPARE_SPECIMEN_H

#include "codegen/routine/bench.h"
#include "cpu/nest.h"
#include "listing/rows.h"

/* A loop, and the nest that is rebuilt to time it. */
typedef struct pm_specimen {
  pm_arena *arena;
  const pm_row *row;
  uint32_t top;                /* the outermost loop that is rebuilt */
  const pm_analysis *analysis; /* of the row's nest */
  pm_routine *routine;
  pm_bench bench;
  const char *problem; /* why nothing could be */
} pm_specimen;

/* One setting of the sizes: what the model says, and then what the clock does. */
typedef struct pm_measurement {
  pm_workload workload;
  double swept; /* the value of the size that has a range */
  double *integers;
  PM_ARRAY(pm_size) sizes;
  uint32_t unit;           /* the loop whose iterations the figures are for */
  double model_iterations; /* of that loop in one run of the top */
  double predicted;        /* cycles for each */
  pm_bottleneck bound;
  double iterations, measured, spread;
  double seconds, clock_hertz, data_bytes; /* of one run */
  bool undisturbed;
} pm_measurement;

/* Rebuilds as much of the nest around the loop of ROW as decides its time. */
pm_specimen pm_rebuild(pm_arena *arena, const pm_row *row);
/* Fills in the model's side for INPUTS.  Assumed sizes shrink until a run is short. */
pm_measurement pm_predict_specimen(const pm_specimen *specimen, const pm_inputs *inputs);

#endif
