/* Reads what the processes of a counting program have left (ir/probes.h), and adds them up. */
#ifndef PM_PROGRAM_RECORD_DUMPS_H
#define PM_PROGRAM_RECORD_DUMPS_H

#include "base/arrays.h"
#include "ir/probes.h"
#include "program/record/bursts.h"

/* A function when it is called from one site, in all threads and processes. */
typedef struct pm_counted {
  pm_plan_head plan;
  uint64_t site;
  pm_probe *probes;
  uint64_t *words;
} pm_counted;

/* A function, from wherever it is called. */
typedef struct pm_sampled {
  pm_burst_sums *sums; /* by probe */
  uint32_t probes;
  uint32_t threads; /* the most that have run it in one process */
  uint32_t dump, thread, threads_in_dump;
} pm_sampled;

/* A zeroed one is empty. */
typedef struct pm_dumps {
  PM_KEYED(pm_counted) contexts;
  PM_KEYED(pm_sampled) functions; /* by the id of the plan */
  pm_strings modules;             /* the executables and libraries that have counted */
  pm_indices started;             /* by module: its processes that are no forks */
  uint32_t count, threads, ranks;
} pm_dumps;

typedef enum pm_dump_fault {
  PM_DUMP_WHOLE,
  PM_DUMP_UNFINISHED,
  PM_DUMP_FOREIGN, /* of another release, or damaged */
} pm_dump_fault;

pm_dump_fault pm_add_dump(pm_arena *arena, pm_dumps *dumps, const char *bytes, size_t size);

#endif
