/* In the steady state an out-of-order core is as slow as the slowest of three things: its ports
   (costs.c), its front end, and the latency carried from pass to pass (chains.c).  The front end
   takes issue slots over the issue width, and at least a fixed time for each branch that is taken.

   `s += a[i]` in scalar code has one add of 3 cycles on a cycle, so it takes 3 cycles whatever the
   ports; vectorised by 4 with -ffast-math, 3 cycles cover 4 iterations.

   Threads that share a core take turns at its ports, front end and L1, and split its window and
   scheduler; each has chains of its own.  So two threads of that sum still take 3 cycles each.

   Limits: the threads run the same loop; branches in the body are predicted, and taken half the
   time; an instruction under a condition counts with the share of the passes that run it. */
#include "core/incore.h"

#include "analysis/analysis.h"
#include "analysis/weights.h"
#include "base/number.h"
#include "core/chains.h"
#include "core/costs.h"
#include "ir/calls.h"

#include <math.h>
#include <string.h>

/* The totals of a version, as its instructions are added. */
typedef struct tally {
  const pm_machine *machine;
  pm_core_time time;
  pm_pressure all, storing;
  double jumps, integer_loads, allocations, releases;
} tally;

/* Returns the port bound without the load ports, unless they are what limits the loop by more than
   the LOADS cycles that they are known to take. */
static double port_time(const pm_pressure *total, uint32_t load_ports, double loads) {
  double all = pm_port_bound(total->demands, total->count);
  if (all > loads * (1 + 1e-6))
    return all;
  pm_demand others[PM_MAX_PORT_SETS];
  uint32_t count = 0;
  for (uint32_t i = 0; i < total->count; i++)
    if (!(total->demands[i].ports & load_ports))
      others[count++] = total->demands[i];
  return count ? pm_port_bound(others, count) : 0;
}

static bool heap_call_p(const char *callee) {
  return pm_equal(callee, "malloc") || pm_equal(callee, "free");
}

double pm_loop_call_cycles(const pm_machine *machine, const char *callee) {
  double listed = pm_call_cycles(machine, callee);
  return pm_atomic_update_p(callee) || pm_lock_call_p(callee)
             ? pm_cycles(machine, machine->library.lock)
         : pm_team_call_p(callee)               ? 0 /* cpu/teams.c has those */
         : isnan(listed) && heap_call_p(callee) ? pm_cycles(machine, machine->library.small_block)
                                                : listed;
}

/* A block that a pass frees again, such as an array temporary, is the next one that it gets.  Any
   other may have fresh pages, whose cost is unknown. */
static void settle_heap(tally *t) {
  const pm_library_costs *library = &t->machine->library;
  if (t->allocations > 0 && t->releases > 0)
    t->time.slower_calls +=
        (t->allocations + t->releases) * pm_max(0, pm_cycles(t->machine, library->large_block) -
                                                       pm_cycles(t->machine, library->small_block));
  else if (t->allocations + t->releases >= PM_COLD_WEIGHT && !t->time.unknown_callee)
    t->time.unknown_callee = t->allocations > 0 ? "malloc" : "free";
}

/* Returns the latency of the call beyond the time that it is charged. */
static double add_call(tally *t, const char *callee, double weight) {
  const pm_machine *machine = t->machine;
  pm_core_time *time = &t->time;
  double cycles = pm_loop_call_cycles(machine, callee);
  if (heap_call_p(callee) && isnan(pm_call_cycles(machine, callee)))
    *(pm_equal(callee, "free") ? &t->releases : &t->allocations) += weight;
  if (isnan(cycles)) {
    if (weight >= PM_COLD_WEIGHT && !time->unknown_callee)
      time->unknown_callee = callee ? callee : "";
    return 0;
  }
  time->calls += weight * cycles;
  time->optional_calls += weight < 1 ? weight * cycles : 0;
  time->slower_calls +=
      weight * fmax(0, pm_listed_cycles(machine, &machine->slowest_calls, callee) - cycles);
  return fmax(0, pm_listed_cycles(machine, &machine->call_latencies, callee) - cycles);
}

static void add_memory(tally *t, const pm_form *form, bool integer, double weight) {
  const pm_machine *machine = t->machine;
  const pm_cache *l1 = &machine->caches[0];
  double widest_load = pm_bytes_per_cycle(machine, l1->load) / machine->loads_per_cycle;
  if (form->store_bytes) {
    pm_add_demands(&t->storing, &machine->table->costs[machine->table->typical[PM_TYPICAL_STORE]],
                   weight);
    t->time.stores += weight * form->store_bytes / pm_bytes_per_cycle(machine, l1->store);
  }
  double loads =
      form->load_bytes > widest_load ? ceil(form->load_bytes / widest_load) : form->load_bytes > 0;
  t->time.loads += weight * loads / machine->loads_per_cycle;
  t->integer_loads += integer ? weight * loads : 0;
  t->time.load_bytes += weight * form->load_bytes;
  t->time.store_bytes += weight * form->store_bytes;
  uint32_t bytes = form->load_bytes > form->store_bytes ? form->load_bytes : form->store_bytes;
  if (bytes <= sizeof(double))
    return;
  t->time.vector_load_bytes += weight * form->load_bytes;
  t->time.vector_store_bytes += weight * form->store_bytes;
  t->time.vector_bytes = bytes > t->time.vector_bytes ? bytes : t->time.vector_bytes;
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

/* Whether FORM names a general register or a constant, and no other kind of register. */
static bool integer_form_p(const pm_form *form) {
  const char *operands = strchr(form->text, ' ');
  return operands && !strstr(operands, "xmm") && !strstr(operands, "ymm") &&
         !strstr(operands, "zmm") &&
         (strchr(operands, 'r') || pm_starts_with(operands, " imm,mem") ||
          form->kind == PM_CLASS_INTEGER || strstr(operands, " x,") || strstr(operands, " w,"));
}

/* What a form comes to on the machine.  The last few are kept, since most are met many times. */
enum { KEPT_FORMS = 32 };
typedef struct known_form {
  pm_form_cost costs;
  bool integer;
  bool special;  /* it is inline assembly, or part of another instruction */
  double serial; /* the cycles of one that nothing runs beside, and that no table has */
} known_form;

static bool string_p(const pm_form *form) {
  return pm_starts_with(form->text, "rep") &&
         (strstr(form->text, "stos") || strstr(form->text, "movs") || strstr(form->text, "cmps") ||
          strstr(form->text, "scas"));
}

bool pm_atomic_form_p(const pm_machine *machine, const pm_form *form) {
  return form->load_bytes && form->store_bytes &&
         (pm_x86_p(machine)
              ? pm_starts_with(form->text, "lock ") || pm_starts_with(form->text, "xchg")
              : !pm_starts_with(form->text, "st"));
}

static double serial_cycles(const pm_machine *machine, const pm_form *form) {
  if (string_p(form))
    return pm_cycles(machine, machine->string_start);
  return pm_atomic_form_p(machine, form) ? pm_cycles(machine, machine->library.lock) : 0;
}

static known_form look_up(tally *t, const pm_form *form) {
  known_form known = {.special =
                          form->kind == PM_CLASS_ASM || pm_equal(form->text, PM_WRITEBACK_FORM),
                      .integer = (form->load_bytes | form->store_bytes) && integer_form_p(form)};
  known.serial = serial_cycles(t->machine, form);
  known.special |= known.serial > 0;
  if (!known.special)
    known.costs = pm_cost_of(t->machine, form);
  t->time.inline_asm |= form->kind == PM_CLASS_ASM;
  t->time.predicated |= pm_starts_with(form->text, "while");
  t->time.foreign |= known.costs.typical && pm_table_lacks_p(t->machine->table, form->text);
  return known;
}

/* Adds the instruction FORM and returns its latency.  FUSED says that it issues with the next. */
static double add_insn(tally *t, const pm_form *form, const known_form *known, double weight,
                       bool fused) {
  const pm_machine *machine = t->machine;
  pm_core_time *time = &t->time;
  time->flops += weight * form->flops;
  double waiting = form->kind == PM_CLASS_CALL ? add_call(t, form->callee, weight) : 0;
  time->calls += weight * known->serial;
  /* Longer strings take another way through the microcode: on a Zen 5, of 50 cycles for 17. */
  time->slower_calls += known->serial > 0 && string_p(form) ? 2 * weight * known->serial : 0;
  if (known->special)
    return 1;
  if (form->kind == PM_CLASS_BRANCH)
    *(pm_equal(form->text, "jmp") || pm_equal(form->text, "b") ? &t->jumps : &time->branches) +=
        weight;
  bool eliminated = machine->eliminates_moves && form->kind == PM_CLASS_MOVE &&
                    !(form->load_bytes | form->store_bytes);
  bool portless = eliminated || (fused && !form->load_bytes);
  double slots = known->costs.cost.slots;
  pm_charge_form(machine->table, form, &known->costs, portless ? 0 : weight, &t->all);
  time->unknown += known->costs.typical && weight >= PM_COLD_WEIGHT ? weight : 0;
  time->slots += weight * pm_max(0, slots - fused);
  if (weight >= PM_COLD_WEIGHT && weight < 1) {
    time->optional_slots += weight * slots;
    time->skipped_slots += (1 - weight) * slots;
  }
  if (form->load_bytes | form->store_bytes)
    add_memory(t, form, known->integer, weight);
  return eliminated ? 0 : pm_max(known->costs.cost.latency, waiting);
}

/* Each cycle fetches from one aligned block.  Where the loop's address is not known, it is taken to
   span no more blocks than it must. */
static double fetch_time(const pm_version *version, const pm_machine *machine, double slots) {
  double cycles = machine->fetch_width > 0 ? ceil(slots / machine->fetch_width - 1e-6) : 0;
  double block = machine->fetch_block_bytes;
  if (block == 0 || !version->code_bytes)
    return cycles;
  return pm_max(cycles,
                ceil((fmod((double)version->address, block) + version->code_bytes) / block));
}

/* Returns how much later than its factors FORM, of this LATENCY, needs its addend. */
static double addend_slack(const pm_machine *machine, const pm_form *form, double latency) {
  double step = pm_cycles(machine, form->kind == PM_CLASS_FMA ? machine->accumulation
                                                              : machine->integer_accumulation);
  return step > 0 && form->kind != PM_CLASS_INTEGER ? pm_max(0, latency - step) : 0;
}

static pm_core_cause cause_of(const pm_core_time *time) {
  const double parts[] = {[PM_CAUSE_PORTS] = time->ports,
                          [PM_CAUSE_FRONT_END] = time->front_end,
                          [PM_CAUSE_LOADS] = time->loads,
                          [PM_CAUSE_STORES] = time->stores,
                          [PM_CAUSE_CALLS] = time->calls};
  pm_core_cause cause = PM_CAUSE_PORTS;
  for (pm_core_cause part = 0; part < PM_COUNT_OF(parts); part++)
    cause = parts[part] > parts[cause] ? part : cause;
  return time->latency_bound && time->chain >= pm_busy_time(time) ? PM_CAUSE_CHAIN : cause;
}

pm_core_time pm_core_time_of(pm_arena *arena, const pm_function *function,
                             const pm_version *version, const pm_machine *machine, pm_core_use use,
                             pm_core_trace *trace) {
  double threads = pm_threads_of(machine, use);
  double load_cycles = pm_cycles(machine, machine->caches[0].latency);
  uint32_t loads = 0;
  pm_link_cost *links = pm_reserve(arena, version->insns.count, sizeof *links);
  if (trace)
    *trace = (pm_core_trace){links, PM_NEW(arena, pm_pressure, version->insns.count)};
  tally t = {.machine = machine};
  known_form kept[KEPT_FORMS];
  uint32_t numbers[KEPT_FORMS] = {0}; /* 1 + the form of each */
  for (uint32_t i = 0; i < version->insns.count; i++) {
    uint32_t number = version->insns.at[i].form;
    const pm_form *form = &function->forms.at[number];
    known_form *known = &kept[number % KEPT_FORMS];
    if (numbers[number % KEPT_FORMS] != number + 1)
      *known = look_up(&t, form);
    numbers[number % KEPT_FORMS] = number + 1;
    double weight = version->insns.at[i].weight;
    weight = use.innermost ? run_share(version, weight) : weight;
    bool fused = i + 1 < version->insns.count && fused_branch_p(function, version, i + 1);
    double before = t.time.slots, called = t.time.calls;
    double latency = add_insn(&t, form, known, weight, fused);
    if (trace)
      trace->so_far[i] = t.all;
    if (form->load_bytes && loads < use.load_cycles.count)
      load_cycles = use.load_cycles.at[loads++];
    links[i] = (pm_link_cost){
        .latency = latency,
        .load_cycles = form->load_bytes ? load_cycles : 0,
        .apart = weight > 0 ? (t.time.calls - called) / weight : 0,
        .early = version->insns.at[i].addend ? addend_slack(machine, form, latency) : 0,
        .addend = version->insns.at[i].addend,
        .kind = form->kind,
        .slots = weight > 0 ? (t.time.slots - before) / weight : 0,
        .operates = form->kind != PM_CLASS_MOVE || form->store_bytes,
        .weight = pm_min(weight, 1),
        .loads = form->load_bytes > 0,
        .stores = form->store_bytes > 0,
        .branches = form->kind == PM_CLASS_BRANCH,
        .integer = known->integer,
        .moves = form->kind == PM_CLASS_MOVE,
        .adds = form->kind == PM_CLASS_ADD,
        .fences = known->serial > 0};
  }
  settle_heap(&t);
  pm_core_time time = t.time;
  double back_edge = pm_min(1, time.branches);
  time.branches -= back_edge;
  time.front_end =
      threads *
      pm_max(time.slots / machine->issue_width,
             (back_edge + pm_max(t.jumps, time.optional_slots > 0 ? time.branches / 2 : 0)) *
                 pm_cycles(machine, machine->taken_branch));
  if (machine->integer_loads_per_cycle > machine->loads_per_cycle)
    time.loads = pm_max(time.loads - t.integer_loads / machine->loads_per_cycle,
                        time.loads * machine->loads_per_cycle / machine->integer_loads_per_cycle);
  time.loads =
      pm_max(time.loads, time.load_bytes / pm_bytes_per_cycle(machine, machine->caches[0].load));
  time.ports = threads * port_time(&t.all, machine->table->load_ports, time.loads);
  time.store_ports = threads * pm_port_bound(t.storing.demands, t.storing.count);
  time.loads *= threads;
  time.stores *= threads;
  time.calls *= threads;
  time.optional_calls *= threads;
  if (use.innermost) {
    pm_chain chain = pm_longest_chain(arena, version, links, machine, threads);
    time.chain = chain.cycles;
    time.chained_loads = chain.loads;
    time.round_trip = chain.round_trip;
    time.failed_trip = chain.failed_trip;
    time.reloads = chain.reloads;
    time.branch_depth = chain.branch_depth;
    time.waiting = chain.waiting;
    time.crowding = chain.crowding;
    time.fetch = threads * fetch_time(version, machine, time.slots);
    time.worst_fetch = machine->fetch_block_bytes > 0 && !version->code_bytes ? 2 * threads : 0;
    time.latency_bound = time.chain > 1;
  }
  time.cause = cause_of(&time);
  return time;
}

double pm_overlapping_time(const pm_core_time *time) {
  return time->calls +
         pm_max(pm_max(time->ports, time->front_end), pm_max(time->chain, time->stores));
}

double pm_busy_time(const pm_core_time *time) {
  return time->calls +
         pm_max(pm_max(time->ports, time->front_end), pm_max(time->loads, time->stores));
}

void pm_core_time_add(pm_core_time *sum, double scale, const pm_core_time *part) {
  sum->ports += scale * part->ports;
  sum->front_end += scale * part->front_end;
  sum->chain += scale * part->chain;
  sum->loads += scale * part->loads;
  sum->stores += scale * part->stores;
  sum->store_ports += scale * part->store_ports;
  sum->calls += scale * part->calls;
  sum->optional_calls += scale * part->optional_calls;
  sum->slower_calls += scale * part->slower_calls;
  sum->unknown += scale * part->unknown;
  sum->chained_loads += scale * part->chained_loads;
  sum->crowding += scale * part->crowding;
  sum->worst_fetch += scale * part->worst_fetch;
  sum->fetch += scale * part->fetch;
  sum->flops += scale * part->flops;
  sum->slots += scale * part->slots;
  sum->optional_slots += scale * part->optional_slots;
  sum->skipped_slots += scale * part->skipped_slots;
  sum->waiting += scale * part->waiting;
  sum->branches += scale * part->branches;
  sum->branch_depth = pm_max(sum->branch_depth, part->branch_depth);
  sum->round_trip = pm_max(sum->round_trip, part->round_trip);
  sum->failed_trip = pm_max(sum->failed_trip, part->failed_trip);
  sum->load_bytes += scale * part->load_bytes;
  sum->store_bytes += scale * part->store_bytes;
  sum->vector_load_bytes += scale * part->vector_load_bytes;
  sum->vector_store_bytes += scale * part->vector_store_bytes;
  sum->vector_bytes =
      part->vector_bytes > sum->vector_bytes ? part->vector_bytes : sum->vector_bytes;
  sum->latency_bound |= part->latency_bound;
  sum->reloads |= part->reloads;
  sum->foreign |= part->foreign;
  sum->predicated |= part->predicated;
  sum->inline_asm |= part->inline_asm;
  sum->unknown_callee = sum->unknown_callee ? sum->unknown_callee : part->unknown_callee;
  sum->cause = cause_of(sum);
}
