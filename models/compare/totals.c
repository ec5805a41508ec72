/* Compares the time of a whole run in two builds, and names the functions that account for it.

       percent = 100 * (new seconds / old seconds - 1)

   A function is named if its own time moves the same way, by a tenth of the change or more.  For
   example, a run goes from 2 s to 2.5 s, which is 25%.  Of the 0.5 s, `flux` has 0.46 and `norm`
   0.04, so `flux` is named.

   Limits: functions go by their names, so one that was renamed is named as if it were new.  Time
   that is only assumed gives no percentage. */
#include "compare/compare.h"

#include "base/number.h"

#include <math.h>

enum { MAX_CAUSES = 3 };
static const double least_share = 0.1;

typedef struct shift {
  const char *name;
  double seconds[2], calls[2];
  double share; /* of the whole change */
  uint32_t number;
} shift;

static int largest_first(const void *left, const void *right) {
  const shift *a = left;
  const shift *b = right;
  return a->share != b->share ? PM_ORDER(b->share, a->share) : PM_ORDER(a->number, b->number);
}

static const char *cause_of(pm_arena *arena, const shift *own) {
  pm_text text = {.arena = arena};
  pm_text_format(&text, "%s %s -> %s", own->name, pm_seconds_text(arena, own->seconds[0]),
                 pm_seconds_text(arena, own->seconds[1]));
  if (pm_stored_value(own->calls[0]) != pm_stored_value(own->calls[1]))
    pm_text_format(&text, ", calls %s -> %s", pm_figure(arena, own->calls[0]),
                   pm_figure(arena, own->calls[1]));
  return text.bytes;
}

static pm_strings causes_of(pm_arena *arena, const pm_program_time *const runs[2],
                            pm_demangler *demangle) {
  PM_KEYED(shift) shifts = {0};
  *PM_PUSH(arena, shifts) = (shift){.name = "page faults and threads",
                                    .seconds = {runs[0]->system_seconds, runs[1]->system_seconds}};
  for (int side = 0; side < 2; side++)
    PM_EACH(function, runs[side]->functions) {
      const char *name = demangle(arena, function->name, false);
      uint64_t key = pm_hash_string(name);
      if (!PM_FIND(shifts, key))
        PM_INSERT(arena, shifts, key)->name = name;
      shift *own = PM_FIND(shifts, key);
      own->seconds[side] += function->own_seconds;
      own->calls[side] += function->calls;
    }
  PM_EACH(own, shifts) {
    own->share = (own->seconds[1] - own->seconds[0]) / (runs[1]->seconds - runs[0]->seconds);
    own->number = (uint32_t)(own - shifts.at);
  }
  PM_SORT(shifts, largest_first);
  pm_strings causes = {0};
  PM_EACH(own, shifts)
    if (own->share >= least_share && causes.count < MAX_CAUSES)
      *PM_PUSH(arena, causes) = cause_of(arena, own);
  return causes;
}

pm_total_change pm_compare_totals(pm_arena *arena, const pm_program_time *const runs[2],
                                  double limit_percent, pm_demangler *demangle) {
  pm_total_change change = {.percent = NAN};
  if (runs[0] && runs[1]) {
    double percent =
        pm_stored_value(100 * (runs[1]->assumed_seconds / runs[0]->assumed_seconds - 1));
    bool known[2] = {!isnan(runs[0]->seconds), !isnan(runs[1]->seconds)};
    change.percent = known[0] && known[1] ? percent : NAN;
    change.notable =
        known[0] != known[1] || fabs(percent) > pm_min(PM_LEAST_LISTED_PERCENT, limit_percent);
  }
  change.fails = isfinite(limit_percent) && !(change.percent <= limit_percent);
  if (change.notable && !isnan(change.percent))
    change.causes = causes_of(arena, runs, demangle);
  return change;
}
