/* Joins the cost records of loop-free functions to the loops that call them. */
#ifndef PM_TOOL_LOOPS_CALLEES_H
#define PM_TOOL_LOOPS_CALLEES_H

#include "tool/binary/binary.h"

#include "base/map.h"
#include "machine/machine.h"

typedef struct pm_callees {
  const pm_binaries *binaries;
  pm_map by_name; /* -> 1 + position in its entries */
} pm_callees;

pm_callees pm_index_callees(const pm_binaries *binaries);

/* Whether a loop of ENTRY is partial, and it calls a function that has a record. */
bool pm_joinable_p(const pm_callees *callees, const pm_entry *entry);

/* Returns MACHINE with the times of the functions that ENTRY calls among its own. */
const pm_machine *pm_join_callees(const pm_callees *callees, const pm_entry *entry,
                                  const pm_machine *machine);

#endif
