/* The host's cores and caches, as hwloc finds them. */
#ifndef PM_TOOL_CALIBRATE_TOPOLOGY_H
#define PM_TOOL_CALIBRATE_TOPOLOGY_H

#include "machine/machine.h"

typedef struct pm_topology {
  const char *model; /* may be NULL */
  pm_indices cpus;   /* one of each core of this memory domain that we may use, ours first */
  bool caches_known;
} pm_topology;

/* Describes the socket that this thread runs on in MACHINE, which keeps what hwloc cannot tell. */
pm_topology pm_read_topology(pm_arena *arena, pm_machine *machine);

/* Keeps the calling thread on CPU, if the system allows it. */
void pm_bind_to(uint32_t cpu);

#endif
