/* The effects are applied one after another, from the core outwards, and each is charged what it
   adds to the time so far.  One that hides behind a longer term costs nothing, and ECM's time and
   the penalties sum to the prediction.

   The core's are worked out in entries.c and splits.c.  Of the others:
   - One core has too few misses in flight to use all of the memory's bandwidth.
   - A line that is not prefetched, since it follows a long stride or was lost in a conflict, takes
     its level's `scattered` time in place of a streamed line's.
     From memory, each takes a whole latency if the window does not reach the next; but along a
     constant stride, only the first of a run does.  On a Zen 3, columns of 1000 rows with 20
     instructions to an element took 6 to 12 cycles, where a latency for each window gives 42.
   - Misses in one set of L1 queue, and page walks add to the transfers (strides.c).
   - Work and a stream from memory overlap, but not perfectly: a window that is full of work holds
     few misses, and has to fill again after each stall.
   - Loads that wait for each other take a latency each, not a transfer time. */
#include "cpu/penalties.h"

#include "base/number.h"

#include <math.h>
#include <string.h>

typedef struct ledger {
  const pm_machine *machine;
  double terms[PM_TERMS];
  double time;
  double *penalties;
} ledger;

static void settle(ledger *book, pm_penalty_kind kind, double time) {
  book->penalties[kind] = time - book->time;
  book->time = time;
}

static void raise_to(ledger *book, pm_penalty_kind kind, double least) {
  settle(book, kind, pm_max(book->time, least));
}

/* Charges KIND with the change of the in-core times to CORE, plus EXTRA cycles of work. */
static void rework(ledger *book, pm_penalty_kind kind, const pm_core_time *core, double extra) {
  pm_core_time unchained = *core;
  unchained.chain = 0;
  book->terms[PM_TERM_OL] =
      pm_max(pm_overlapping_time(core), pm_overlapping_time(&unchained) + extra);
  book->terms[PM_TERM_NOL] = core->loads + extra;
  settle(book, kind, pm_overlap_apply(&book->machine->overlap, book->terms));
}

static void add_core_penalties(ledger *book, const pm_work *work) {
  const pm_entry_costs *entry = &work->entry;
  pm_core_time core = work->core;
  core.chain -= entry->hidden_chain;
  rework(book, PM_PENALTY_SHORT_CHAINS, &core, 0);
  core.front_end = pm_max(core.front_end, core.fetch);
  rework(book, PM_PENALTY_FETCH, &core, 0);
  if (core.crowding > 0) /* waits for a port come on top of those for operands */
    core.ports = hypot(pm_busy_time(&work->core) - core.calls, core.crowding);
  rework(book, PM_PENALTY_SCHEDULER, &core, 0);
  core.loads += work->splits.loads;
  core.stores = work->splits.stores > 0
                    ? pm_max(core.stores, core.store_ports) + work->splits.stores
                    : core.stores;
  rework(book, PM_PENALTY_SPLITS, &core, 0);
  rework(book, PM_PENALTY_REMAINDER, &core, entry->remainder);
  rework(book, PM_PENALTY_SETUP, &core, entry->remainder + entry->setup);
  rework(book, PM_PENALTY_EXIT, &core, entry->remainder + entry->setup + entry->exit);
  /* Nothing overlaps with a restart. */
  book->terms[PM_TERM_OL] += entry->mispredictions;
  book->terms[PM_TERM_NOL] += entry->mispredictions;
  settle(book, PM_PENALTY_BRANCHES, pm_overlap_apply(&book->machine->overlap, book->terms));
}

/* Returns the time of the transfers alone if the data is at LEVEL. */
static double transfer_time(const pm_machine *machine, const pm_traffic *traffic, uint32_t level) {
  double terms[PM_TERMS] = {0};
  for (uint32_t link = 0; link < level; link++)
    pm_link_time(machine, traffic, link, terms);
  return pm_max(pm_overlap_apply(&machine->overlap, terms),
                level == pm_cache_count(machine) ? pm_single_core_time(machine, traffic) : 0);
}

/* Returns what a line from SOURCE takes longer if it is not prefetched. */
static double scattering_cost(const pm_machine *machine, uint32_t source) {
  pm_traffic line = {0};
  for (uint32_t link = 0; link < source; link++) {
    line.load[link] = machine->line_bytes;
    line.streams[link] = 1;
  }
  pm_duration scattered = source < pm_cache_count(machine) ? machine->caches[source].scattered
                                                           : machine->memory_scattered;
  return pm_max(0, pm_cycles(machine, scattered) - transfer_time(machine, &line, source));
}

/* Returns what the bytes MISSED by each cache add, if none is prefetched. */
static double unprefetched_time(const pm_machine *machine, const double *missed, uint32_t level) {
  double time = 0;
  for (uint32_t source = 1; source <= level; source++) {
    double served = missed[source - 1] - (source < level ? missed[source] : 0);
    if (served > 0)
      time += served / machine->line_bytes * scattering_cost(machine, source);
  }
  return time;
}

/* Returns the time that lines from memory take if only the window brings their misses together. */
static double exposed_latency(const pm_work *work, const pm_machine *machine) {
  double misses = work->traffic.scattered[pm_cache_count(machine) - 1] / machine->line_bytes;
  if (machine->window == 0)
    return 0;
  if (work->regular_run > 0)
    misses = pm_min(misses, 1 / work->regular_run);
  return pm_min(misses, work->core.slots / machine->window) *
         pm_cycles(machine, machine->memory_latency);
}

/* Returns the time of the dependency chain if the data is at LEVEL. */
static double chasing_time(const pm_work *work, const pm_machine *machine, uint32_t level) {
  uint32_t caches = pm_cache_count(machine);
  double time = work->core.chain - work->entry.hidden_chain;
  double before = pm_cycles(machine, machine->caches[0].latency);
  for (uint32_t link = 0; link < level; link++) {
    double latency = pm_cycles(machine, link + 1 < caches ? machine->caches[link + 1].latency
                                                          : machine->memory_latency);
    double bytes = work->traffic.load[link];
    if (link + 1 < caches && machine->caches[link + 1].victim)
      bytes += work->traffic.load[link + 1];
    double lines = pm_min(work->core.chained_loads, bytes / machine->line_bytes);
    time +=
        (work->chased_lines > 0 ? pm_min(lines, work->chased_lines) : lines) * (latency - before);
    before = latency;
  }
  return time;
}

double pm_penalised_time(const pm_work *work, const pm_machine *machine, uint32_t level,
                         const double terms[PM_TERMS], double penalties[PM_PENALTIES]) {
  const pm_traffic *traffic = &work->traffic;
  ledger book = {.machine = machine,
                 .time = pm_overlap_apply(&machine->overlap, terms),
                 .penalties = penalties};
  memcpy(book.terms, terms, sizeof book.terms);
  add_core_penalties(&book, work);
  double in_core = pm_max(book.terms[PM_TERM_OL], book.terms[PM_TERM_NOL]);

  bool from_memory = level == pm_cache_count(machine);
  double transfers = transfer_time(machine, traffic, level);
  raise_to(&book, PM_PENALTY_CONCURRENCY, transfers);
  transfers += unprefetched_time(machine, traffic->scattered, level);
  raise_to(&book, PM_PENALTY_PREFETCH,
           pm_max(transfers, from_memory ? exposed_latency(work, machine) : 0));
  transfers += unprefetched_time(machine, traffic->conflicts, level);
  double strided = (traffic->scattered[0] + traffic->conflicts[0]) / machine->line_bytes;
  double queued = level ? strided * work->same_set_cycles + transfer_time(machine, traffic, 1) : 0;
  raise_to(&book, PM_PENALTY_CONFLICTS, pm_max(transfers, work->same_set_cycles > 0 ? queued : 0));
  /* The first TLB holds about what L1 does, and the second more than L2. */
  double walks = level + 1 >= pm_cache_count(machine) ? work->pages.second : 0;
  transfers += walks * pm_cycles(machine, machine->tlb.walk_time);
  raise_to(&book, PM_PENALTY_TLB,
           pm_max(transfers, work->pages.first * pm_cycles(machine, machine->tlb.second_time)));
  double streaming = from_memory ? pm_single_core_time(machine, traffic) : 0;
  raise_to(
      &book, PM_PENALTY_CONTENTION,
      pm_contend(in_core, work->core.slots / machine->issue_width, streaming, machine->contention));
  raise_to(&book, PM_PENALTY_CHASING, chasing_time(work, machine, level));
  return book.time;
}
