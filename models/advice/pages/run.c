/* Each change is priced by following the pages of the run again (program/time/pages.c): without the
   blocks that are kept, or with huge pages for all that malloc gives.

   The gains of kept blocks may be added.  If the arrays of two functions make the heap shrink only
   together, keeping either ends all their faults.  So each is also priced after those that gain
   more, and gets the lesser figure. */
#include "advice/pages/run.h"

#include "advice/pages/huge.h"
#include "advice/pages/keeping.h"
#include "base/number.h"

#include <math.h>

enum { MAX_OWNERS = 8 }; /* that are priced, as each takes two walks through the trace */
/* A change must take this share off the run. */
static const double least_share = 0.01;
/* The cost of a fault moves by this share with the state of the system. */
static const double system_error = 0.5;

typedef struct pricer {
  pm_arena *arena, *scratch;
  pm_timer *timer;
  double least_seconds;
  pm_trace changed; /* by the blocks kept so far */
  double faults;    /* its seconds */
  pm_run_changes changes;
} pricer;

static double fault_seconds(const pricer *p, const pm_trace *trace, double huge_page_bytes) {
  pm_arena scratch = pm_arena_scratch(p->scratch);
  double seconds =
      pm_page_program_with(&scratch, trace, p->timer->machine, p->timer->threads, huge_page_bytes)
          .seconds;
  pm_arena_release(&scratch);
  return seconds;
}

/* CHANGE removes FAULTS seconds of those, and saves OTHER seconds, which may be a loss. */
static void add_change(pricer *p, pm_run_change change, double faults, double other) {
  double doubt = system_error * (fabs(faults) + fabs(other));
  change.seconds = faults + other;
  change.least_seconds = change.seconds - doubt;
  change.most_seconds = change.seconds + doubt;
  *PM_PUSH(p->arena, p->changes) = change;
}

typedef struct candidate {
  pm_keeping keeping;
  double gain; /* at first the most that it can be */
} candidate;

static int by_gain(const void *a, const void *b) {
  const candidate *x = a, *y = b;
  return x->gain != y->gain ? PM_ORDER(y->gain, x->gain)
                            : PM_ORDER(x->keeping.owner, y->keeping.owner);
}

static void keep_allocations(pricer *p) {
  const pm_timer *timer = p->timer;
  pm_scratch_owners owners = pm_find_scratch(p->scratch, timer->trace);
  PM_ARRAY(candidate) all = {0};
  PM_EACH(owner, owners) {
    pm_keeping keeping = pm_keeping_of(p->scratch, p->timer, owner);
    double most = keeping.saved + pm_min(keeping.most_faults, timer->paging.seconds);
    if (most >= p->least_seconds)
      *PM_PUSH(p->scratch, all) = (candidate){keeping, most};
  }
  PM_SORT(all, by_gain);
  all.count = all.count < MAX_OWNERS ? all.count : MAX_OWNERS;
  PM_EACH(each, all) {
    pm_trace kept = pm_without_scratch(p->scratch, timer->trace, each->keeping.owner);
    each->gain = timer->paging.seconds - fault_seconds(p, &kept, 0) - each->keeping.first_use +
                 each->keeping.saved;
  }
  PM_SORT(all, by_gain);
  for (const candidate *each = all.at; each && each < all.at + all.count; each++) {
    const pm_keeping *keeping = &each->keeping;
    if (!(each->gain >= p->least_seconds))
      break;
    double before = p->faults;
    p->changed = pm_without_scratch(p->scratch, &p->changed, keeping->owner);
    p->faults = fault_seconds(p, &p->changed, 0);
    double faults = pm_min(each->gain - keeping->saved, before - p->faults - keeping->first_use);
    if (faults + keeping->saved >= p->least_seconds)
      add_change(p, pm_keeping_change(p->arena, timer, keeping->owner), faults, keeping->saved);
  }
}

static void use_huge_pages(pricer *p, const pm_program_time *time) {
  const pm_timer *timer = p->timer;
  double bytes = pm_huge_page_bytes(timer->machine);
  /* The kernel may have to make room for them, which can take more than a small gain. */
  double least = (1 - 1 / PM_LEAST_SPEEDUP) * time->assumed_seconds;
  if (bytes == 0 || !(timer->paging.seconds >= least) || !time->functions.count)
    return;
  double gain = timer->paging.seconds - fault_seconds(p, timer->trace, bytes);
  if (!(gain >= least))
    return;
  const pm_function_time *entry = &time->functions.at[time->tree.index];
  pm_run_change change = {
      PM_ADVICE_HUGE, .place = {entry->file, entry->line, 0, entry->name, .module = entry->module}};
  change.action = pm_huge_page_action(p->arena, timer->machine, "the heap", &change.conditions);
  add_change(p, change, gain, 0);
}

pm_run_changes pm_changes_to_run(pm_arena *arena, pm_timer *timer, const pm_program_time *time) {
  pm_arena scratch = pm_arena_scratch(arena);
  pricer p = {arena,         &scratch,
              timer,         least_share * time->assumed_seconds,
              *timer->trace, .faults = timer->paging.seconds};
  if (!(time->inputs->no_advice >> PM_ADVICE_KEEP & 1))
    keep_allocations(&p);
  if (!(time->inputs->no_advice >> PM_ADVICE_HUGE & 1))
    use_huge_pages(&p, time);
  pm_arena_release(&scratch);
  return p.changes;
}
