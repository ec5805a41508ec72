/* A form costs what the machine's table says.  One that the table lacks costs what is typical of
   its class, plus a load and a store where it has them.

   Where the machine file has measured times for a class, they are of the table's typical form, and
   all forms of the class are scaled alike: if the table gives `divpd` 5 cycles of the divider and
   4.5 were measured, every division takes 0.9 of the table's time there.

   With ideal scheduling, the time of the ports is the largest, over sets S of ports, of the work
   that only S can do, divided by the size of S.  Three adds for ports 0 or 1 and one shuffle for
   port 1 take max(1/1, 4/2) = 2 cycles. */
#include "core/costs.h"

#include "base/number.h"

#include <string.h>

double pm_port_bound(const pm_demand *demands, uint32_t count) {
  uint32_t sets[4 * PM_MAX_PORT_SETS];
  uint32_t set_count = 0;
  double bound = 0;
  for (; set_count < count && set_count < PM_MAX_PORT_SETS; set_count++)
    sets[set_count] = demands[set_count].ports;
  /* Only unions of overlapping sets can be the busiest. */
  for (uint32_t s = 0; s < set_count; s++) {
    double work = 0;
    for (uint32_t d = 0; d < count; d++) {
      uint32_t joined = sets[s] | demands[d].ports;
      if (joined == sets[s]) {
        work += demands[d].cycles;
      } else if (sets[s] & demands[d].ports && set_count < PM_COUNT_OF(sets)) {
        uint32_t known = 0;
        while (known < set_count && sets[known] != joined)
          known++;
        sets[known] = joined;
        set_count += known == set_count;
      }
    }
    bound = pm_max(bound, work / __builtin_popcount(sets[s]));
  }
  return bound;
}

void pm_add_demands(pm_pressure *total, const pm_cost *cost, double weight) {
  for (const pm_demand *demand = cost->demands; demand->ports; demand++) {
    uint32_t at = 0;
    while (at < total->count && total->demands[at].ports != demand->ports)
      at++;
    if (at == PM_MAX_PORT_SETS)
      continue;
    total->count += at == total->count;
    total->demands[at].ports = demand->ports;
    total->demands[at].cycles += (float)(weight * demand->cycles);
  }
}

static double own_interval(const pm_table *table, const pm_cost *cost, uint32_t *ports) {
  pm_demand own[PM_MAX_DEMANDS];
  uint32_t count = 0;
  *ports = 0;
  for (const pm_demand *demand = cost->demands; demand->ports; demand++)
    if (!(demand->ports & table->load_ports)) {
      own[count++] = *demand;
      *ports |= demand->ports;
    }
  return count ? pm_port_bound(own, count) : 0;
}

/* Scales COST as the TIMES that were measured stand to the cost TYPICAL of its class.  A class of
   MIXED instructions has its quickest as the typical one, which says little of the slower. */
static void apply_measurement(const pm_machine *machine, pm_class_times times, pm_cost typical,
                              bool mixed, pm_cost *cost) {
  double latency = pm_cycles(machine, times.latency);
  double interval = pm_cycles(machine, times.interval);
  if (latency > 0 && typical.latency > 0 && cost->latency > 0)
    cost->latency = (float)(mixed && cost->latency > typical.latency
                                ? pm_max(cost->latency, latency)
                                : cost->latency * latency / typical.latency);
  uint32_t ports = 0;
  double listed = interval > 0 ? own_interval(machine->table, &typical, &ports) : 0;
  for (pm_demand *demand = cost->demands; listed > 0 && demand->ports; demand++)
    if (demand->ports & ports && !(demand->ports & machine->table->load_ports))
      demand->cycles *= (float)(interval / listed);
}

/* Returns the class that FORM is timed with, and sets *TYPICAL to its form unless that is the
   table's. */
static uint32_t timed_class(const pm_machine *machine, const pm_form *form, const char **typical) {
  static const struct {
    pm_class kind;
    uint32_t timed;
    const char *typical;
  } x87[] = {{PM_CLASS_ADD, PM_CLASS_X87_ADD, "fadd st,st"},
             {PM_CLASS_MULTIPLY, PM_CLASS_X87_MULTIPLY, "fmul st,st"},
             {PM_CLASS_DIVIDE, PM_CLASS_X87_DIVIDE, "fdiv st,st"}};
  if (form->text[0] == 'f' && pm_x86_p(machine)) {
    for (size_t i = 0; i < PM_COUNT_OF(x87); i++)
      if (form->kind == x87[i].kind) {
        *typical = x87[i].typical;
        return x87[i].timed;
      }
    return PM_CLASS_MOVE; /* which is never measured */
  }
  const pm_class_times *wide = &machine->classes[PM_CLASS_WIDE_DIVIDE];
  if (form->kind != PM_CLASS_INTEGER_DIVIDE || !strstr(form->text, "divq") ||
      !(pm_cycles(machine, wide->interval) > 0))
    return form->kind;
  *typical = "divq r64";
  return PM_CLASS_WIDE_DIVIDE;
}

pm_form_cost pm_cost_of(const pm_machine *machine, const pm_form *form) {
  const pm_table *table = machine->table;
  const pm_cost *known = pm_table_find(table, form->text);
  bool transfers = form->kind == PM_CLASS_MOVE && (form->load_bytes | form->store_bytes);
  pm_form_cost found = {known       ? *known
                        : transfers ? (pm_cost){.slots = 1}
                                    : table->costs[table->typical[form->kind]],
                        !known};
  const char *own = NULL;
  uint32_t timed = timed_class(machine, form, &own);
  const pm_cost *typical = own ? pm_table_find(table, own) : &table->costs[table->typical[timed]];
  bool mixed = timed == PM_CLASS_INTEGER || timed == PM_CLASS_VECTOR || timed == PM_CLASS_SHUFFLE;
  if (typical)
    apply_measurement(machine, machine->classes[timed], *typical, mixed, &found.cost);
  return found;
}

void pm_charge_form(const pm_table *table, const pm_form *form, const pm_form_cost *cost,
                    double weight, pm_pressure *total) {
  pm_add_demands(total, &cost->cost, weight);
  if (cost->typical && form->load_bytes)
    pm_add_demands(total, &table->costs[table->typical[PM_TYPICAL_LOAD]], weight);
  if (cost->typical && form->store_bytes)
    pm_add_demands(total, &table->costs[table->typical[PM_TYPICAL_STORE]], weight);
}
