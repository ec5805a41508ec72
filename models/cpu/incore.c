/* In the steady state an out-of-order core is as slow as the slowest of three things.

   Ports: with ideal scheduling, the time is the largest, over sets S of ports, of the work that
   only S can do, divided by the size of S.
   Front end: issue slots over the issue width.
   Carried latency: the longest cycle of dependencies, per pass that it spans.

   `s += a[i]` in scalar code has one add of 3 cycles on a cycle, so it takes 3 cycles whatever the
   ports; vectorised by 4 with -ffast-math, 3 cycles cover 4 iterations.

   Limits: branches are predicted, the out-of-order window is unbounded, and an instruction under a
   condition counts with the share of the passes that run it. */
#include "cpu/incore.h"

#include "analysis/analysis.h"
#include "base/number.h"

#include <math.h>
#include <string.h>

enum {
  MAX_PORT_SETS = 64,
  /* Passes simulated before, and then while, the growth of the longest path is measured.  Cycles
     over 1, 2, 3, 4 or 6 passes come out exactly. */
  CHAIN_PASSES = 12,
};

typedef struct timed {
  double latency; /* from the register operands */
  double weight;
  bool loads;
} timed;

typedef struct pressure {
  pm_demand demands[MAX_PORT_SETS];
  uint32_t count;
} pressure;

double pm_port_bound(const pm_demand *demands, uint32_t count) {
  uint32_t sets[4 * MAX_PORT_SETS];
  uint32_t set_count = 0;
  double bound = 0;
  for (; set_count < count && set_count < MAX_PORT_SETS; set_count++)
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

static void add_demands(pressure *total, const pm_cost *cost, double weight) {
  for (const pm_demand *demand = cost->demands; demand->ports; demand++) {
    uint32_t at = 0;
    while (at < total->count && total->demands[at].ports != demand->ports)
      at++;
    if (at == MAX_PORT_SETS)
      continue;
    total->count += at == total->count;
    total->demands[at].ports = demand->ports;
    total->demands[at].cycles += (float)(weight * demand->cycles);
  }
}

/* Returns the port bound without the load ports, unless they are what limits the loop by more than
   the LOADS cycles that they are known to take. */
static double port_time(const pressure *total, uint32_t load_ports, double loads) {
  pressure others = {0};
  for (uint32_t i = 0; i < total->count; i++)
    if (!(total->demands[i].ports & load_ports))
      others.demands[others.count++] = total->demands[i];
  double all = pm_port_bound(total->demands, total->count);
  return all > loads * (1 + 1e-6) ? all : pm_port_bound(others.demands, others.count);
}

/* Returns the cycles by which the longest path through the dependencies grows per pass. */
static double chain_time(pm_arena *arena, const pm_version *version, const timed *insns,
                         double load_latency, double forwarding) {
  enum { KEPT = PM_MAX_EDGE_DISTANCE + 1 };
  uint32_t count = version->insns.count;
  double *done = PM_NEW(arena, double, (size_t)count *(KEPT + 1));
  double *halfway = done + (size_t)count * KEPT;
  double growth = 0;
  for (uint32_t pass = KEPT; pass < KEPT + 2 * CHAIN_PASSES; pass++)
    for (uint32_t i = 0; i < count; i++) {
      double start = 0;
      PM_EACH(edge, version->insns.at[i].edges) {
        pm_edge_kind kind = PM_EDGE_KIND(*edge);
        double delay = kind == PM_EDGE_MEMORY                      ? forwarding
                       : kind == PM_EDGE_ADDRESS && insns[i].loads ? load_latency
                                                                   : 0;
        size_t row = (pass - PM_EDGE_DISTANCE(*edge)) % KEPT;
        start =
            pm_max(start, done[row * count + PM_EDGE_PRODUCER(*edge)] + delay * insns[i].weight);
      }
      double end = done[(size_t)(pass % KEPT) * count + i] =
          start + insns[i].latency * insns[i].weight;
      if (pass + 1 == KEPT + CHAIN_PASSES)
        halfway[i] = end;
      else if (pass + 1 == KEPT + 2 * CHAIN_PASSES)
        growth = pm_max(growth, end - halfway[i]);
    }
  return growth / CHAIN_PASSES;
}

/* Whether some load takes its address from another load, directly or not. */
static bool loads_feed_addresses_p(pm_arena *arena, const pm_version *version, const timed *insns) {
  bool *loaded = PM_NEW(arena, bool, version->insns.count);
  for (int pass = 0; pass < 2; pass++)
    for (uint32_t i = 0; i < version->insns.count; i++) {
      PM_EACH(edge, version->insns.at[i].edges) {
        if (loaded[PM_EDGE_PRODUCER(*edge)] && insns[i].loads &&
            PM_EDGE_KIND(*edge) == PM_EDGE_ADDRESS)
          return true;
        loaded[i] |= loaded[PM_EDGE_PRODUCER(*edge)];
      }
      loaded[i] |= insns[i].loads;
    }
  return false;
}

static void add_call(pm_core_time *time, const pm_machine *machine, const pm_form *form,
                     double weight) {
  double cycles = form->callee ? pm_call_cycles(machine, form->callee) : NAN;
  if (!isnan(cycles))
    time->calls += weight * cycles;
  else if (weight >= PM_COLD_WEIGHT && !time->unknown_callee)
    time->unknown_callee = form->callee ? form->callee : "";
}

/* Adds the port demands of FORM to TOTAL and returns its cost.  An unknown form costs what its
   class does, plus a load and a store where it has them. */
static pm_cost add_form(const pm_table *table, const pm_form *form, double weight, pressure *total,
                        bool *typical) {
  const pm_cost *known = pm_table_find(table, form->text);
  if (known) {
    add_demands(total, known, weight);
    return *known;
  }
  *typical |= weight >= PM_COLD_WEIGHT;
  pm_cost cost = {.slots = 1};
  if (form->kind != PM_CLASS_MOVE || !(form->load_bytes | form->store_bytes))
    cost = table->costs[table->typical[form->kind]];
  add_demands(total, &cost, weight);
  if (form->load_bytes)
    add_demands(total, &table->costs[table->typical[PM_TYPICAL_LOAD]], weight);
  if (form->store_bytes)
    add_demands(total, &table->costs[table->typical[PM_TYPICAL_STORE]], weight);
  return cost;
}

/* Whether the branch at I issues together with the comparison or addition before it. */
static bool fused_branch_p(const pm_function *function, const pm_version *version, uint32_t i) {
  const pm_insn *insn = &version->insns.at[i];
  return i && function->forms.at[insn->form].kind == PM_CLASS_BRANCH && insn->edges.count == 1 &&
         insn->edges.at[0] == PM_EDGE(i - 1, 0U, PM_EDGE_DATA) &&
         function->forms.at[insn[-1].form].kind == PM_CLASS_INTEGER &&
         !function->forms.at[insn[-1].form].store_bytes;
}

/* A vector loop skips a masked store only if no lane needs it. */
static double run_share(const pm_version *version, double weight) {
  bool masked = version->lanes > 1 && weight >= PM_COLD_WEIGHT && weight < 1;
  return masked ? 1 - pow(1 - weight, version->lanes) : weight;
}

pm_core_time pm_core_time_of(pm_arena *arena, const pm_function *function,
                             const pm_version *version, const pm_machine *machine, bool innermost) {
  const pm_cache *l1 = &machine->caches[0];
  double widest_load = pm_bytes_per_cycle(machine, l1->load) / machine->loads_per_cycle;
  timed *insns = PM_NEW(arena, timed, version->insns.count);
  pm_core_time time = {0};
  pressure total = {0};
  pressure storing = {0};
  for (uint32_t i = 0; i < version->insns.count; i++) {
    const pm_form *form = &function->forms.at[version->insns.at[i].form];
    double weight = version->insns.at[i].weight;
    weight = innermost ? run_share(version, weight) : weight;
    insns[i] = (timed){.weight = pm_min(weight, 1), .loads = form->load_bytes > 0};
    time.flops += weight * form->flops;
    time.inline_asm |= form->kind == PM_CLASS_ASM;
    if (form->kind == PM_CLASS_CALL)
      add_call(&time, machine, form, weight);
    insns[i].latency = 1;
    if (form->kind == PM_CLASS_ASM || pm_equal(form->text, PM_WRITEBACK_FORM))
      continue;
    bool eliminated = machine->eliminates_moves && form->kind == PM_CLASS_MOVE &&
                      !(form->load_bytes | form->store_bytes);
    bool fused = i + 1 < version->insns.count && fused_branch_p(function, version, i + 1);
    bool portless = eliminated || (fused && !form->load_bytes);
    pm_cost cost = add_form(machine->table, form, portless ? 0 : weight, &total, &time.typical);
    insns[i].latency = eliminated ? 0 : cost.latency;
    if (form->store_bytes)
      add_demands(&storing, &machine->table->costs[machine->table->typical[PM_TYPICAL_STORE]],
                  weight);
    time.front_end += weight * pm_max(0, cost.slots - fused) / machine->issue_width;
    time.loads += weight * ceil(form->load_bytes / widest_load) / machine->loads_per_cycle;
    time.stores += weight * form->store_bytes / pm_bytes_per_cycle(machine, l1->store);
  }
  time.ports = port_time(&total, machine->table->load_ports, time.loads);
  time.store_ports = pm_port_bound(storing.demands, storing.count);
  if (!innermost)
    return time;
  double latency = pm_cycles(machine, l1->latency);
  double forwarding = pm_cycles(machine, machine->store_forwarding);
  time.chain = chain_time(arena, version, insns, latency, forwarding);
  time.latency_bound = time.chain > 1;
  if (loads_feed_addresses_p(arena, version, insns))
    time.chained_loads = chain_time(arena, version, insns, latency + 1, forwarding) - time.chain;
  return time;
}

double pm_overlapping_time(const pm_core_time *time) {
  return time->calls +
         pm_max(pm_max(time->ports, time->front_end), pm_max(time->chain, time->stores));
}
