/* What a miss costs when nothing prefetches it: the latency of each level, from a chain of pointers
   in random order; the time of independent loads several lines apart; and the TLB, from loads a
   page and a line apart. */
#include "tool/calibrate/calibration.h"

#include "base/number.h"

#include <math.h>
#include <unistd.h>

enum {
  CHASED = 256,              /* pointers in one call */
  WALK_LINES = 5,            /* between loads; odd, so that all sets are used */
  FAR_PAGES = 4,             /* between the loads that time a page walk: a row of a large matrix */
  SAME_SET_FACTOR = 6,       /* lines for each way of the set */
  CHASED_REGION = 512 << 10, /* visited before the next, so that the TLB holds it */
  WARMING_SWEEPS = 4,
  COLD_LOADS = 1 << 17,
  TLB_STEPS = 21, /* page counts, from 16 by half doublings */
};

typedef struct chase {
  void *at;
  const char *start;
  size_t bytes, line_bytes;
} chase;

typedef enum walk_kind { WARM, UPDATING, COLD } walk_kind;

typedef struct walk {
  pm_calibration *calibration;
  uint64_t stride, count;
  walk_kind kind;
} walk;

struct pm_miss_timings {
  const double *latency[PM_MAX_CACHES + 1], *scattered[PM_MAX_CACHES + 1];
  const double *paged[TLB_STEPS], *packed[TLB_STEPS];
  const double *far_pages, *same_set_load, *same_set_store, *full_set, *overfull_set;
  int tlb_steps;
};

static void run_chase(void *context, uint64_t calls) {
  chase *c = context;
  c->at = pm_probe_chase(c->at, calls * CHASED);
}

static void load_chase(void *context, uint32_t pass) {
  const chase *c = context;
  (void)pass;
  for (int sweep = 0; sweep < WARMING_SWEEPS; sweep++)
    pm_probe_walk(c->start, c->line_bytes, c->bytes / c->line_bytes);
}

/* Links the lines of so many BYTES into a single random cycle.  The cycle
   has memory of its own, since the sweeps write to the block. */
static const double *ask_chase(pm_calibration *calibration, pm_batch batch, size_t bytes) {
  /* From memory, every other line: a neighbour may come with each. */
  size_t line = (size_t)calibration->machine->line_bytes * (batch == PM_IN_CACHE ? 1 : 2);
  char *room = pm_alloc(calibration->arena, bytes + line, 1);
  char *start = room + -(uintptr_t)room % line;
  size_t count = bytes / line;
  uint64_t seed = 1;
  uint32_t *order = PM_NEW(calibration->arena, uint32_t, count);
  size_t region = batch == PM_IN_CACHE ? count : CHASED_REGION / line;
  for (size_t i = 0; i < count; i++) {
    size_t other = i - pm_random(&seed) % (i % region + 1);
    order[i] = order[other];
    order[other] = (uint32_t)i;
  }
  for (size_t i = 0; i < count; i++)
    *(void **)(start + order[i] * line) = start + order[(i + 1) % count] * line;
  chase *c = PM_NEW(calibration->arena, chase, 1);
  *c = (chase){start, start, bytes, line};
  return pm_ask(calibration, batch,
                (pm_trial){.run = run_chase,
                           .prepare = batch == PM_IN_CACHE ? load_chase : NULL,
                           .context = c},
                CHASED);
}

static void run_walk(void *context, uint64_t calls) {
  const walk *w = context;
  for (; calls; calls--)
    if (w->kind == UPDATING)
      pm_probe_updating_walk(w->calibration->block, w->stride, w->count);
    else
      pm_probe_walk(w->kind == COLD ? pm_cold_bytes(w->calibration, w->stride * w->count)
                                    : w->calibration->block,
                    w->stride, w->count);
}

static const double *ask_walk(pm_calibration *calibration, double stride, double count,
                              walk_kind kind) {
  walk *w = PM_NEW(calibration->arena, walk, 1);
  count = pm_min(count, (double)calibration->block_bytes / stride);
  *w = (walk){calibration, (uint64_t)stride, (uint64_t)count, kind};
  return pm_ask(calibration, kind == COLD ? PM_IN_MEMORY : PM_IN_CACHE,
                (pm_trial){.run = run_walk, .context = w}, (double)w->count);
}

static double pages_at(int step) {
  return round(16 * exp2(step / 2.0));
}

static double page_bytes(void) {
  return (double)sysconf(_SC_PAGESIZE);
}

struct pm_miss_timings *pm_ask_misses(pm_calibration *calibration) {
  struct pm_miss_timings *t = PM_NEW(calibration->arena, struct pm_miss_timings, 1);
  double line = calibration->machine->line_bytes;
  uint32_t caches = pm_cache_count(calibration->machine);
  for (uint32_t level = 0; level < caches; level++) {
    size_t bytes = pm_bytes_for_level(calibration, level);
    t->latency[level] = ask_chase(calibration, PM_IN_CACHE, bytes);
    /* Few enough pages for the TLB, and yet too many lines for the cache before. */
    double lines =
        pm_min((double)bytes,
               level ? 2 * calibration->machine->caches[level - 1].size_bytes : INFINITY) /
        line;
    t->scattered[level] = level ? ask_walk(calibration, WALK_LINES * line, lines, WARM) : NULL;
  }
  t->latency[caches] = ask_chase(calibration, PM_IN_MEMORY, calibration->block_bytes / 2);
  t->scattered[caches] = ask_walk(calibration, WALK_LINES * line, COLD_LOADS, COLD);
  double stride = page_bytes() + line;
  for (; t->tlb_steps < TLB_STEPS &&
         pages_at(t->tlb_steps) * stride <= (double)calibration->block_bytes;
       t->tlb_steps++) {
    t->paged[t->tlb_steps] = ask_walk(calibration, stride, pages_at(t->tlb_steps), WARM);
    t->packed[t->tlb_steps] = ask_walk(calibration, line, pages_at(t->tlb_steps), WARM);
  }
  t->far_pages =
      ask_walk(calibration, FAR_PAGES * page_bytes() + line, pages_at(TLB_STEPS - 2), WARM);
  const pm_cache *l1 = &calibration->machine->caches[0];
  t->same_set_load =
      ask_walk(calibration, l1->size_bytes / l1->ways, SAME_SET_FACTOR * l1->ways, WARM);
  t->full_set = ask_walk(calibration, l1->size_bytes / l1->ways, l1->ways, UPDATING);
  t->overfull_set = ask_walk(calibration, l1->size_bytes / l1->ways, l1->ways + 1, UPDATING);
  t->same_set_store =
      ask_walk(calibration, l1->size_bytes / l1->ways, SAME_SET_FACTOR * l1->ways, UPDATING);
  return t;
}

/* Returns the cycles that a load takes longer on a page of its own, at STEP. */
static double excess(const struct pm_miss_timings *t, int step) {
  return *t->paged[step] - *t->packed[step];
}

/* Returns the pages beyond which the excess stays over LIMIT. */
static double reach(const struct pm_miss_timings *t, int end, double limit) {
  int step = end;
  while (step > 1 && excess(t, step - 1) > limit)
    step--;
  return round(sqrt(pages_at(step - 1) * pages_at(step)));
}

static void read_tlb(pm_machine *machine, const struct pm_miss_timings *t) {
  const double noticeable = 0.2; /* cycles */
  int end = t->tlb_steps;
  pm_numbers tail = {(double[]){*t->paged[end - 1], *t->paged[end - 2], *t->paged[end - 3]}, 3, 3};
  double walk_time = pm_quantile(&tail, 0.5);
  pm_tlb *tlb = &machine->tlb;
  if (walk_time < 1.5 * *t->packed[end - 2]) { /* huge pages hide the TLB */
    const double huge_page = page_bytes() * page_bytes() / sizeof(void *);
    tlb->page_bytes = tlb->page_bytes > 0 ? huge_page : 0;
    return;
  }
  tlb->page_bytes = page_bytes();
  tlb->walk_time = pm_measured_time(pm_max(1, *t->far_pages - *t->packed[end - 2]));
  tlb->second_entries = reach(t, end, (walk_time - *t->packed[end - 2]) / 2);
  /* The first level shows only while the data is in L1. */
  int step = 0;
  while (pages_at(step + 1) * machine->line_bytes < machine->caches[0].size_bytes * 0.8 &&
         pages_at(step + 1) < tlb->second_entries / 2)
    step++;
  tlb->second_time = pm_measured_time(pm_max(noticeable, *t->paged[step]));
  if (excess(t, step) > noticeable)
    tlb->entries = reach(t, step + 1, excess(t, step) / 2);
  else
    tlb->second_time = pm_measured_time(noticeable);
  if (tlb->entries == 0 || tlb->entries > tlb->second_entries)
    tlb->entries = pm_min(pages_at(step), tlb->second_entries);
}

void pm_read_misses(pm_calibration *calibration, const struct pm_miss_timings *t) {
  pm_machine *machine = calibration->machine;
  uint32_t caches = pm_cache_count(machine);
  for (uint32_t level = 0; level < caches; level++) {
    machine->caches[level].latency = pm_measured_time(pm_max(1, round(*t->latency[level])));
    machine->caches[level].scattered = pm_measured_time(level ? *t->scattered[level] : 0);
  }
  machine->memory_latency = pm_measured_time(*t->latency[caches]);
  read_tlb(machine, t);
  double walks =
      machine->tlb.page_bytes > 0 ? WALK_LINES * machine->line_bytes / machine->tlb.page_bytes : 0;
  machine->memory_scattered =
      pm_measured_time(*t->scattered[caches] - walks * pm_cycles(machine, machine->tlb.walk_time));
  machine->caches[0].approximate_lru = *t->overfull_set < (*t->full_set + *t->same_set_store) / 2;
  machine->same_set_load = pm_measured_time(*t->same_set_load - *t->scattered[1]);
  machine->same_set_store = pm_measured_time(*t->same_set_store - *t->scattered[1]);
}
