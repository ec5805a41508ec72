/* An instruction table: the ports, latency and issue slots of each instruction form. */
#ifndef PM_MACHINE_TABLE_H
#define PM_MACHINE_TABLE_H

#include "ir/facts.h"

enum { PM_TABLE_FORMAT = 1, PM_MAX_PORTS = 32, PM_MAX_DEMANDS = 8 };

/* Cycles that any one of a set of ports must spend. */
typedef struct pm_demand {
  uint32_t ports;
  float cycles;
} pm_demand;

typedef struct pm_cost {
  float slots;   /* of the front end, after fusion */
  float latency; /* from the register operands; a load adds the cache's latency */
  pm_demand demands[PM_MAX_DEMANDS]; /* ended by one without ports */
} pm_cost;

/* Typical costs are kept for each class, and for the memory operand of an unknown form. */
enum { PM_TYPICAL_LOAD = PM_CLASS_COUNT, PM_TYPICAL_STORE, PM_TYPICAL_COSTS };

/* The arrays hold no pointers, so that embedding them costs no relocations at load time. */
typedef struct pm_table {
  const char *name, *isa;
  const char *port_names; /* from bit 0 up, separated by spaces */
  uint32_t lacks;         /* a bit for each pm_extension that the core cannot run */
  uint32_t load_ports;
  uint32_t form_count, cost_count;
  const uint64_t *form_hashes; /* ascending */
  const uint16_t *form_costs;
  const pm_cost *costs;
  uint16_t typical[PM_TYPICAL_COSTS];
} pm_table;

/* Returns the cost of FORM, or NULL. */
const pm_cost *pm_table_find(const pm_table *table, const char *form);

/* Whether the core cannot run FORM, an instruction of its own ISA.  That a table has no row for a
   form does not say so. */
bool pm_table_lacks_p(const pm_table *table, const char *form);

/* Reads the file PATH into TABLE, with its arrays in ARENA. */
bool pm_table_read(pm_arena *arena, const char *path, pm_table *table, pm_error *error);

#endif
