/* One pass of a machine loop, instruction by instruction.

   The load of each port is that of ideal scheduling.  Each demand in turn is taken back and poured
   again over its ports, the idlest first, which converges on the most even spread; its busiest port
   is the bound of core/costs.c.  Two cycles for ports 0 or 1 and one for port 1 give 1.5 each.

   An instruction is on the critical chain if making it slightly slower makes the chain slower. */
#include "explain/explain.h"

#include "base/number.h"

#include <ctype.h>
#include <math.h>
#include <string.h>

enum { POURING_ROUNDS = 100, MAX_CHAIN_INSNS = 500 };

static const double nudge_cycles = 1e-3;
/* A chain may span several passes, and so grow by only a part of a nudge in each. */
static const double least_response = 0.5 / (PM_MAX_EDGE_DISTANCE + 1);
static const double same_load_cycles = 0.005;

/* Returns the length of NAME without the number at its end. */
static int stem_length(const char *name) {
  int length = (int)strlen(name);
  while (length && isdigit((unsigned char)name[length - 1]))
    length--;
  return length;
}

/* Writes the set PORTS as "Port{0,1}", with SEPARATOR between ports of different names. */
static void add_ports(pm_text *text, const pm_strings *names, uint32_t ports,
                      const char *separator) {
  for (const char *before = ""; ports; before = separator) {
    const char *first = names->at[__builtin_ctz(ports)];
    int stem = stem_length(first);
    uint32_t alike = ports & -ports;
    for (int port = 0; port < PM_MAX_PORTS && first[stem]; port++)
      if (ports >> port & 1 && stem_length(names->at[port]) == stem && names->at[port][stem] &&
          strncmp(first, names->at[port], (size_t)stem) == 0)
        alike |= 1U << port;
    ports &= ~alike;
    bool several = alike & (alike - 1);
    pm_text_format(text, "%s%.*s%s", before, stem, first, several ? "{" : "");
    for (; alike; alike &= alike - 1)
      pm_text_format(text, "%s%s", names->at[__builtin_ctz(alike)] + stem,
                     alike & (alike - 1) ? ","
                     : several           ? "}"
                                         : "");
  }
}

/* Lists what AFTER demands beyond BEFORE. */
static const char *demands_text(pm_arena *arena, const pm_strings *names, const pm_pressure *before,
                                const pm_pressure *after) {
  pm_text text = {.arena = arena};
  for (uint32_t i = 0; i < after->count; i++) {
    double cycles = after->demands[i].cycles - (i < before->count ? before->demands[i].cycles : 0);
    if (cycles < same_load_cycles)
      continue;
    pm_text_separate(&text, " ");
    if (fabs(cycles - 1) >= same_load_cycles)
      pm_text_format(&text, "%s*", pm_show_number(arena, cycles));
    add_ports(&text, names, after->demands[i].ports, "/");
  }
  return pm_text_string(&text);
}

/* Returns the load to which DEMAND raises the idlest of its ports. */
static double water_level(const pm_demand *demand, const double *loads) {
  double level = INFINITY;
  for (int last = PM_MAX_PORTS + 1, count = 0;; last = count, count = 0) {
    double sum = demand->cycles;
    for (int port = 0; port < PM_MAX_PORTS; port++)
      if (demand->ports >> port & 1 && loads[port] < level) {
        sum += loads[port];
        count++;
      }
    if (!count || count >= last)
      return level;
    level = sum / count;
  }
}

static void spread(const pm_pressure *pressure, double *loads) {
  double given[PM_MAX_PORT_SETS][PM_MAX_PORTS] = {{0}};
  for (int round = 0; round < POURING_ROUNDS; round++)
    for (uint32_t d = 0; d < pressure->count; d++) {
      const pm_demand *demand = &pressure->demands[d];
      for (int port = 0; port < PM_MAX_PORTS; port++)
        loads[port] -= given[d][port];
      double level = water_level(demand, loads);
      for (int port = 0; port < PM_MAX_PORTS; port++) {
        given[d][port] = demand->ports >> port & 1 ? pm_max(0, level - loads[port]) : 0;
        loads[port] += given[d][port];
      }
    }
}

static void add_port_loads(pm_arena *arena, const pm_strings *names, const pm_pressure *pressure,
                           pm_pass *pass) {
  double loads[PM_MAX_PORTS] = {0};
  spread(pressure, loads);
  for (int listed = 0; listed < PM_MAX_PORTS; listed++) {
    double most = 0;
    uint32_t ports = 0;
    for (int port = 0; port < PM_MAX_PORTS; port++)
      most = pm_max(most, loads[port]);
    if (most < 2 * same_load_cycles)
      return;
    for (int port = 0; port < PM_MAX_PORTS; port++)
      if (loads[port] >= most - same_load_cycles) {
        ports |= 1U << port;
        loads[port] = 0;
      }
    pm_text text = {.arena = arena};
    add_ports(&text, names, ports, " ");
    *PM_PUSH(arena, pass->ports) = (pm_port_load){pm_text_string(&text), most};
  }
}

static void mark_chain(const pm_arena *arena, const pm_version *version, pm_link_cost *links,
                       const pm_machine *machine, pm_pass *pass) {
  for (uint32_t i = 0; i < version->insns.count; i++) {
    pm_arena scratch = pm_arena_scratch(arena);
    double latency = links[i].latency;
    links[i].latency += nudge_cycles;
    double growth =
        pm_longest_chain(&scratch, version, links, machine, 1).cycles - pass->time.chain;
    links[i].latency = latency;
    pass->insns.at[i].critical =
        links[i].weight > 0 && growth > least_response * nudge_cycles * links[i].weight;
    pm_arena_release(&scratch);
  }
}

pm_pass pm_explain_pass(pm_arena *arena, const pm_function *function, const pm_version *version,
                        const pm_machine *machine, bool innermost) {
  static const pm_pressure none;
  pm_arena scratch = pm_arena_scratch(arena);
  pm_strings names = pm_split(&scratch, machine->table->port_names);
  while (names.count < PM_MAX_PORTS)
    *PM_PUSH(&scratch, names) = "?";
  uint32_t count = version->insns.count;
  pm_core_trace trace;
  pm_pass pass = {.time = pm_core_time_of(&scratch, function, version, machine,
                                          (pm_core_use){.innermost = innermost}, &trace),
                  .chain_marked = innermost && count <= MAX_CHAIN_INSNS};
  for (uint32_t i = 0; i < count; i++)
    *PM_PUSH(arena, pass.insns) = (pm_costed_insn){
        .form = function->forms.at[version->insns.at[i].form].text,
        .ports = demands_text(arena, &names, i ? &trace.so_far[i - 1] : &none, &trace.so_far[i]),
        .weight = version->insns.at[i].weight,
        .slots = trace.links[i].slots,
        .latency_cycles = trace.links[i].latency};
  add_port_loads(arena, &names, count ? &trace.so_far[count - 1] : &none, &pass);
  if (pass.chain_marked)
    mark_chain(arena, version, trace.links, machine, &pass);
  pm_arena_release(&scratch);
  return pass;
}
