/* The time of a call to a function that has no skeleton. */
#ifndef PM_PROGRAM_TIME_LIBRARIES_H
#define PM_PROGRAM_TIME_LIBRARIES_H

#include "base/map.h"
#include "program/time/pages.h"

typedef struct pm_libraries {
  pm_arena *arena;
  const pm_machine *machine;
  const pm_trace *trace;
  const pm_paging *paging; /* of that trace */
  pm_map kinds;            /* starts empty; remembers what each name is */
} pm_libraries;

enum { PM_LEVEL_BY_SIZE = -1 };

/* How a call is made. */
typedef struct pm_library_use {
  /* The cache that holds its data: 0 for L1, and pm_cache_count for memory.  Data that is too large
     for it comes from further away, which alone decides with PM_LEVEL_BY_SIZE. */
  int level;
  uint32_t threads; /* of the team that makes such calls at the same time; 1 outside any */
} pm_library_use;

typedef struct pm_library_cost {
  double cycles; /* for the thread that calls; NaN if that is unknown */
  /* If so: it is a routine of the language's own libraries that seldom takes long.  Any other may
     take any time. */
  bool small;
  bool rough;         /* CYCLES may be off by a factor of two or more */
  const char *remark; /* why it is unknown, or what it assumes; may be NULL */
} pm_library_cost;

/* Page faults are not part of it.  A time that the machine's `calls` give has precedence, and for a
   routine that moves bytes it is that of moving none. */
pm_library_cost pm_cost_of_call(pm_libraries *libraries, const pm_library_call *call,
                                pm_library_use use);

#endif
