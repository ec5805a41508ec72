/* The penalties are applied one after another, from the core outwards, and each is charged what it
   adds to the time so far.  One that hides behind a longer term costs nothing, and ECM's time and
   the penalties sum to the prediction.

   Take 2 cycles in the core beside transfers of 5, on a machine where they overlap.  A remainder of
   1 cycle makes the core's 3, and is charged 0.  If one core alone needs 8 cycles for the lines,
   memory-concurrency is charged 3, and the prediction is 8.

   Limit: the order decides which of two overlapping effects gets the blame. */
#include "cpu/penalties.h"

#include "base/number.h"

#include <math.h>
#include <string.h>

/* Returns the time after a change to the in-core times of BOOK, and with EXTRA cycles more work. */
static inline double rework(pm_ledger *book, double extra) {
  const pm_core_time *core = &book->core;
  double busy = pm_max(pm_max(core->ports, core->front_end), core->stores);
  book->extra += extra;
  double overlapping =
      pm_max(core->calls + pm_max(busy, core->chain), core->calls + pm_max(busy, 0) + book->extra);
  double serial = book->core.loads + book->extra;
  if (overlapping == book->terms[PM_TERM_OL] && serial == book->terms[PM_TERM_NOL])
    return book->time;
  book->terms[PM_TERM_OL] = overlapping;
  book->terms[PM_TERM_NOL] = serial;
  return pm_overlap_apply(&book->machine->overlap, book->terms);
}

double pm_charge_short_chains(pm_ledger *book) {
  book->core.chain -= book->work->entry.hidden_chain;
  return rework(book, 0);
}

double pm_charge_fetch(pm_ledger *book) {
  book->core.front_end = pm_max(book->core.front_end, book->core.fetch);
  return rework(book, 0);
}

/* Waits for a port come on top of those for operands. */
double pm_charge_scheduler(pm_ledger *book) {
  if (book->core.crowding > 0)
    book->core.ports =
        hypot(pm_busy_time(&book->work->core) - book->core.calls, book->core.crowding);
  return rework(book, 0);
}

double pm_charge_splits(pm_ledger *book) {
  pm_splits splits = book->work->splits;
  book->core.loads += splits.loads;
  if (splits.stores > 0)
    book->core.stores = pm_max(book->core.stores, book->core.store_ports) + splits.stores;
  return rework(book, 0);
}

double pm_charge_remainder(pm_ledger *book) {
  return rework(book, book->work->entry.remainder);
}

double pm_charge_setup(pm_ledger *book) {
  return rework(book, book->work->entry.setup);
}

double pm_charge_exit(pm_ledger *book) {
  return rework(book, book->work->entry.exit);
}

/* A store that is not aligned may lie in two lines, and then cannot be forwarded. */
double pm_charge_forwarding(pm_ledger *book) {
  const pm_entry_costs *entry = &book->work->entry;
  book->core.chain = pm_max(book->core.chain,
                            entry->forwarding + book->work->splits.split_stores *
                                                    (entry->failed_forwarding - entry->forwarding));
  return rework(book, 0);
}

/* Nothing overlaps with a restart.  After it the core has to reach the next branch that it misses,
   however little other work it has (Eyerman, Eeckhout, Karkhanis and Smith's interval analysis).
   The machine's figure has a load and a test on that way. */
double pm_charge_branches(pm_ledger *book) {
  const pm_machine *machine = book->machine;
  double misses = book->work->mispredictions;
  double depth = book->core.branch_depth - pm_cycles(machine, machine->caches[0].latency);
  double lost = misses * pm_cycles(machine, machine->misprediction) +
                pm_max(0, misses * depth - pm_max(book->terms[PM_TERM_OL], book->terms[PM_TERM_NOL]));
  book->terms[PM_TERM_OL] += lost;
  book->terms[PM_TERM_NOL] += lost;
  return lost > 0 ? pm_overlap_apply(&book->machine->overlap, book->terms) : book->time;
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

/* One core has too few misses in flight to use all of the memory's bandwidth. */
double pm_charge_concurrency(pm_ledger *book) {
  book->transfers = transfer_time(book->machine, &book->work->traffic, book->level);
  return pm_max(book->time, book->transfers);
}

/* A line after a long stride takes its level's `scattered` time in place of a streamed line's.
   From memory, each takes a whole latency if the window does not reach the next; but along a
   constant stride, only the first of a run does.  On a Zen 3, columns of 1000 rows with 20
   instructions to an element took 6 to 12 cycles, where a latency for each window gives 42. */
double pm_charge_prefetch(pm_ledger *book) {
  const pm_work *work = book->work;
  const pm_machine *machine = book->machine;
  book->transfers += unprefetched_time(machine, work->traffic.scattered, book->level);
  double time = pm_max(book->time, book->transfers);
  if (book->level < pm_cache_count(machine) || machine->window == 0)
    return time;
  double misses = work->traffic.scattered[book->level - 1] / machine->line_bytes;
  double run = misses > 0 && work->workload ? pm_regular_run(work->workload, work->loop) : 0;
  misses = pm_min(run > 0 ? pm_min(misses, 1 / run) : misses, work->core.slots / machine->window);
  return pm_max(time, misses * pm_cycles(machine, machine->memory_latency));
}

/* A line that was lost in a conflict is not prefetched either, and misses in one set of L1 queue.
 */
double pm_charge_conflicts(pm_ledger *book) {
  const pm_traffic *traffic = &book->work->traffic;
  double wait = book->work->same_set_cycles;
  double strided = (traffic->scattered[0] + traffic->conflicts[0]) / book->machine->line_bytes;
  double queued =
      book->level && wait > 0 ? strided * wait + transfer_time(book->machine, traffic, 1) : 0;
  book->transfers += unprefetched_time(book->machine, traffic->conflicts, book->level);
  return pm_max(book->time, pm_max(book->transfers, queued));
}

/* The first TLB holds about what L1 does, and the second more than L2. */
double pm_charge_tlb(pm_ledger *book) {
  const pm_machine *machine = book->machine;
  pm_page_misses pages = book->work->pages;
  if (book->level + 1 >= pm_cache_count(machine))
    book->transfers += pages.second * pm_cycles(machine, machine->tlb.walk_time);
  return pm_max(book->time, pm_max(book->transfers,
                                   pages.first * pm_cycles(machine, machine->tlb.second_time)));
}

/* Work and a stream from memory overlap, but not perfectly: a window that is full of work holds few
   misses, and has to fill again after each stall. */
double pm_charge_contention(pm_ledger *book) {
  const pm_machine *machine = book->machine;
  double in_core = pm_max(book->terms[PM_TERM_OL], book->terms[PM_TERM_NOL]);
  double streaming = book->level == pm_cache_count(machine)
                         ? pm_single_core_time(machine, &book->work->traffic)
                         : 0;
  return pm_max(book->time, pm_contend(in_core, book->core.slots / machine->issue_width, streaming,
                                       machine->contention));
}

/* Loads that wait for each other take a latency each, not a transfer time. */
double pm_charge_chasing(pm_ledger *book) {
  const pm_work *work = book->work;
  const pm_machine *machine = book->machine;
  uint32_t caches = pm_cache_count(machine);
  double time = book->core.chain;
  double before = pm_cycles(machine, machine->caches[0].latency);
  for (uint32_t link = 0; link < book->level; link++) {
    double latency = pm_cycles(machine, link + 1 < caches ? machine->caches[link + 1].latency
                                                          : machine->memory_latency);
    double bytes = work->traffic.load[link];
    if (link + 1 < caches && machine->caches[link + 1].victim)
      bytes += work->traffic.load[link + 1];
    double lines = pm_min(work->core.chained_loads, bytes / machine->line_bytes);
    time += pm_min(lines, work->chase.lines[link]) * (latency - before);
    before = latency;
  }
  return pm_max(book->time, time);
}

double pm_penalised_time(const pm_work *work, const pm_machine *machine, uint32_t level,
                         const double terms[PM_TERMS], double penalties[PM_PENALTIES]) {
  pm_ledger book = {work, machine, level, pm_overlap_apply(&machine->overlap, terms),
                    .core = work->core};
  memcpy(book.terms, terms, sizeof book.terms);
  double time;
#define CHARGE(id, number, name, rough, charge)                                                    \
  time = charge(&book);                                                                            \
  penalties[number] = time - book.time;                                                            \
  book.time = time;
  PM_ALL_PENALTIES(CHARGE)
  return book.time;
}
