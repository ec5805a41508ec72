/* Compares the predictions of two builds of a program. */
#ifndef PM_COMPARE_COMPARE_H
#define PM_COMPARE_COMPARE_H

#include "base/arrays.h"
#include "listing/rows.h"

typedef enum pm_change_kind {
  PM_SLOWER,
  PM_FASTER,
  PM_UNCERTAIN,
  PM_ADDED,
  PM_REMOVED,
  PM_CHANGE_KINDS
} pm_change_kind;

typedef struct pm_change {
  pm_change_kind kind;
  const pm_row *old, *new; /* one may be NULL */
  double percent;          /* by which the time grew; 0 unless it is slower or faster */
  double old_cycles, new_cycles;
  bool in_l1; /* those figures are with the data in L1 */
  bool fails; /* it is slower by more than the limit */
  pm_strings causes;
  uint32_t number; /* orders equal ones */
} pm_change;

typedef PM_ARRAY(pm_change) pm_changes;

/* Takes from the functions of two BUILDS what would make them differ by accident. */
void pm_make_comparable(pm_arena *arena, const pm_stored_functions builds[2]);

/* Returns the changes from the first of the BUILDS to the second, the worst first. */
pm_changes pm_compare_builds(pm_arena *arena, const pm_rows builds[2], double limit_percent,
                             pm_demangler *demangle);

/* The change in the time of a whole run. */
typedef struct pm_total_change {
  double percent; /* by which it grew; NaN unless both are known */
  bool notable;   /* it is to be listed; or, without a percentage, the assumed times differ so */
  bool fails;     /* there is a limit, and it is above that or unknown */
  pm_strings causes;
} pm_total_change;

/* Compares the RUNS of two builds, either of which may be NULL.  An infinite limit is none. */
pm_total_change pm_compare_totals(pm_arena *arena, const pm_program_time *const runs[2],
                                  double limit_percent, pm_demangler *demangle);

/* ---- The steps of that ---- */

/* A smaller change is not listed, unless it is above a limit. */
#define PM_LEAST_LISTED_PERCENT 2.0

/* Returns, for each row of NEW, 1 + the position in OLD of the same loop, or 0.  Both are in the
   order of pm_add_rows. */
uint32_t *pm_match_rows(pm_arena *arena, const pm_rows *old, const pm_rows *new,
                        pm_demangler *demangle);

/* Lists what differs between two timed builds of a loop, the likeliest cause first. */
pm_strings pm_causes_of_change(pm_arena *arena, const pm_row *old, const pm_row *new);

/* Returns the loops of OLD that were fused into the one at POSITION.  PARTNERS has 1 + the position
   in NEW for each of OLD, or 0. */
pm_rows pm_absorbed_rows(pm_arena *arena, const pm_rows *old, const uint32_t *partners,
                         uint32_t position, const pm_rows *new);

#endif
