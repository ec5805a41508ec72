/* Where a program's objects lie, and what the kernel takes to give them pages. */
#ifndef PM_PROGRAM_TIME_PAGES_H
#define PM_PROGRAM_TIME_PAGES_H

#include "machine/machine.h"
#include "program/count/trace.h"

/* An object that is allocated again and again is described as it is the last time. */
typedef struct pm_home {
  double address;     /* right within a page, and relative to its neighbours; NaN if unknown */
  double pitch;       /* from one of its blocks to the next */
  bool mapped;        /* each block has a mapping of its own */
  double moved_bytes; /* that calloc clears or realloc copies, for one block */
} pm_home;

typedef struct pm_paging {
  double seconds; /* wall time, of faults and of mapping and releasing memory */
  double faults;
  const pm_home *homes; /* by object */
} pm_paging;

/* Follows all of TRACE, with teams of THREADS.  The result lives in ARENA. */
pm_paging pm_page_program(pm_arena *arena, const pm_trace *trace, const pm_machine *machine,
                          uint32_t threads);
/* Likewise if malloc asks for huge pages of HEAP_PAGE_BYTES, unless that is 0. */
pm_paging pm_page_program_with(pm_arena *arena, const pm_trace *trace, const pm_machine *machine,
                               uint32_t threads, double heap_page_bytes);

#endif
