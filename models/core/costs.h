/* What one instruction costs on a machine. */
#ifndef PM_CORE_COSTS_H
#define PM_CORE_COSTS_H

#include "machine/machine.h"

enum { PM_MAX_PORT_SETS = 64 };

/* The cycles asked of each set of ports. */
typedef struct pm_pressure {
  pm_demand demands[PM_MAX_PORT_SETS];
  uint32_t count;
} pm_pressure;

typedef struct pm_form_cost {
  pm_cost cost;
  bool typical; /* the table lacks the form, so this is the cost of its class */
} pm_form_cost;

pm_form_cost pm_cost_of(const pm_machine *machine, const pm_form *form);
/* Adds WEIGHT times the demands of FORM, which has this COST, to TOTAL. */
void pm_charge_form(const pm_table *table, const pm_form *form, const pm_form_cost *cost,
                    double weight, pm_pressure *total);
void pm_add_demands(pm_pressure *total, const pm_cost *cost, double weight);

/* Returns the least time in which ports can meet the COUNT DEMANDS, if each may use any port of
   its set. */
double pm_port_bound(const pm_demand *demands, uint32_t count);

#endif
