/* How many lines meet in one set of a cache, and whether it keeps them. */
#ifndef PM_MEMORY_SETS_H
#define PM_MEMORY_SETS_H

#include "workload/data/footprint.h"
#include "machine/machine.h"

/* Lines whose addresses agree modulo `period_bytes` form a class, which is spread at random over
   `colours` sets.  The load of a class is the number of its lines in use. */
typedef struct pm_sets {
  double period_bytes; /* 0 if no address can cause a conflict */
  double line_bytes, colours, ways;
  double sharers;    /* active cores */
  double held_lines; /* of each class, by the cache before a victim cache */
  bool approximate_lru;
} pm_sets;

pm_sets pm_sets_of(const pm_machine *machine, uint32_t level, double cores);

/* Returns the number of lines of RUNS, moved up by SHIFT bytes, in the class of ADDRESS. */
double pm_class_load(const pm_sets *sets, const pm_runs *runs, double shift, double address);

/* Returns the probability that a line stays if its class has this LOAD, itself included, and the
   classes have the load MEAN on average. */
double pm_survival(const pm_sets *sets, double load, double mean);

#endif
