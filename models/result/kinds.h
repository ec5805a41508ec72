/* Kinds of loop, by what their time mostly rests on.  The models are far better at some than at
   others, so each has a range of its own. */
#ifndef PM_RESULT_KINDS_H
#define PM_RESULT_KINDS_H

#include "result/prediction.h"

/* Each has a constant, a name, and the factors of the prediction that 1 measurement in 20 lies
   below and above, on a calibrated machine.  doc/accuracy.md derives them. */
#define PM_ALL_KINDS(X)                                                                            \
  X(CHAIN, "chain", 0.9, 1.24)                                                                     \
  X(CORE, "core", 0.76, 1.24)                                                                      \
  X(CACHE, "cache streams", 0.76, 1.24)                                                            \
  X(MEMORY, "memory streams", 0.8, 1.24)                                                           \
  X(MIXED, "mixed streams", 0.77, 1.4)                                                             \
  X(SHORT, "short rows", 0.75, 1.6)                                                                \
  X(TINY, "tiny inner loop", 0.45, 2)                                                              \
  X(MISSES, "scattered misses", 0.69, 1.9)                                                         \
  X(BRANCHES, "missed branches", 0.7, 1.4)                                                         \
  X(THREADS, "shared by threads", 0.5, 2)

#define PM_KIND_CONSTANT(id, ...) PM_KIND_##id,
typedef enum pm_loop_kind { PM_ALL_KINDS(PM_KIND_CONSTANT) PM_LOOP_KINDS } pm_loop_kind;

extern const char *const pm_loop_kind_names[PM_LOOP_KINDS];

/* The share of its time from which a cause decides the kind of a loop. */
#define PM_DECISIVE_SHARE 0.2
/* The core's window holds a shorter entry together with the code around it. */
#define PM_TINY_ENTRY_CYCLES 60

/* PREDICTION must not be skipped. */
pm_loop_kind pm_loop_kind_of(const pm_prediction *prediction);

/* The tolerance of the machines that those factors are for. */
#define PM_CALIBRATED_TOLERANCE 0.1

typedef struct pm_factors {
  double least, most;
} pm_factors;

/* Returns the factors of KIND on a machine with this TOLERANCE. */
pm_factors pm_factors_of_kind(pm_loop_kind kind, double tolerance);
/* Likewise for any OWN factors of a calibrated machine. */
pm_factors pm_factors_at(pm_factors own, double tolerance);

#endif
