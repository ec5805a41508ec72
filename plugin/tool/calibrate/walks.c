/* Runs the probes of misses: chains of pointers in random order, and walks with a stride. */
#include "tool/calibrate/calibration.h"

#include <unistd.h>

enum {
  CHASED = 256,              /* pointers in one call */
  FAR_PAGES = 4,             /* between the loads that time a page walk: a row of a large matrix */
  SAME_SET_FACTOR = 6,       /* lines for each way of the set */
  CHASED_REGION = 512 << 10, /* visited before the next, so that the TLB holds it */
  WARMING_SWEEPS = 4,
  COLD_LOADS = 1 << 17,
  COLD_RUNS = 1 << 14,
  LOADS_OF_LINE = 2,
};

typedef struct chase {
  void *at;
  const char *start;
  size_t bytes, line_bytes;
} chase;

typedef enum walk_kind { WARM, UPDATING, COLD, RUNS } walk_kind;

typedef struct walk {
  pm_calibration *calibration;
  uint64_t stride, count;
  walk_kind kind;
  uint64_t calls; /* so far */
} walk;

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

/* Links the lines of so many BYTES into a single random cycle.  It has memory of its own, since the
   sweeps write to the block. */
static void ask_chase(pm_calibration *calibration, double *cycles, pm_batch batch, size_t bytes) {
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
  pm_ask(calibration, cycles, batch,
         (pm_trial){
             .run = run_chase, .prepare = batch == PM_IN_CACHE ? load_chase : NULL, .context = c},
         CHASED);
}

/* Each round through the block takes other lines, or the caches would keep some. */
static const char *cold_start(walk *w) {
  uint64_t line = (uint64_t)w->calibration->machine->line_bytes, bytes = w->stride * w->count;
  uint64_t round = w->calls++ / (w->calibration->block_bytes / bytes);
  return pm_cold_bytes(w->calibration, bytes) +
         round * (w->kind == RUNS ? PM_SHORT_RUN_LINES : 2) * line % w->stride;
}

static void run_walk(void *context, uint64_t calls) {
  walk *w = context;
  uint64_t line = (uint64_t)w->calibration->machine->line_bytes;
  for (; calls; calls--) {
    const char *start = w->kind >= COLD ? cold_start(w) : w->calibration->block;
    if (w->kind == UPDATING)
      pm_probe_updating_walk(w->calibration->block, w->stride, w->count);
    else if (w->kind != RUNS)
      pm_probe_walk(start, w->stride, w->count);
    for (uint64_t run = 0; w->kind == RUNS && run + 1 < w->count; run++)
      pm_probe_walk(start + run * w->stride, line / LOADS_OF_LINE,
                    (uint64_t)LOADS_OF_LINE * PM_SHORT_RUN_LINES);
  }
}

static void ask_walk(pm_calibration *calibration, double *cycles, double stride, double count,
                     walk_kind kind) {
  walk *w = PM_NEW(calibration->arena, walk, 1);
  count = pm_min(count, (double)calibration->block_bytes / stride);
  *w = (walk){calibration, (uint64_t)stride, (uint64_t)count, kind, 0};
  pm_ask(calibration, cycles, kind >= COLD ? PM_IN_MEMORY : PM_IN_CACHE,
         (pm_trial){.run = run_walk, .context = w},
         (double)w->count * (kind == RUNS ? PM_SHORT_RUN_LINES : 1));
}

void pm_ask_misses(pm_calibration *calibration) {
  pm_miss_timings *t = &calibration->timings.misses;
  t->page_bytes = (double)sysconf(_SC_PAGESIZE);
  double line = calibration->machine->line_bytes;
  uint32_t caches = pm_cache_count(calibration->machine);
  for (uint32_t level = 0; level < caches; level++) {
    size_t bytes = pm_bytes_for_level(calibration, level);
    ask_chase(calibration, &t->latency[level], PM_IN_CACHE, bytes);
    if (!level)
      continue;
    /* Few enough pages for the TLB, and yet too many lines for the cache before. */
    double walked = pm_min((double)bytes, 2 * calibration->machine->caches[level - 1].size_bytes);
    ask_walk(calibration, &t->scattered[level], PM_WALK_LINES * line, walked / line, WARM);
  }
  ask_chase(calibration, &t->latency[caches], PM_IN_MEMORY, calibration->block_bytes / 2);
  ask_walk(calibration, &t->scattered[caches], PM_WALK_LINES * line, COLD_LOADS, COLD);
  ask_walk(calibration, &t->short_run, (2 * PM_SHORT_RUN_LINES + 1) * line, COLD_RUNS, RUNS);
  double stride = t->page_bytes + line;
  for (; t->tlb_steps < PM_TLB_STEPS &&
         pm_walked_pages(t->tlb_steps) * stride <= (double)calibration->block_bytes;
       t->tlb_steps++) {
    ask_walk(calibration, &t->paged[t->tlb_steps], stride, pm_walked_pages(t->tlb_steps), WARM);
    ask_walk(calibration, &t->packed[t->tlb_steps], line, pm_walked_pages(t->tlb_steps), WARM);
  }
  ask_walk(calibration, &t->far_pages, FAR_PAGES * t->page_bytes + line,
           pm_walked_pages(PM_TLB_STEPS - 2), WARM);
  const pm_cache *l1 = &calibration->machine->caches[0];
  double way = l1->size_bytes / l1->ways;
  ask_walk(calibration, &t->same_set_load, way, SAME_SET_FACTOR * l1->ways, WARM);
  ask_walk(calibration, &t->full_set, way, l1->ways, UPDATING);
  ask_walk(calibration, &t->overfull_set, way, l1->ways + 1, UPDATING);
  ask_walk(calibration, &t->same_set_store, way, SAME_SET_FACTOR * l1->ways, UPDATING);
}
