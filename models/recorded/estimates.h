/* What recorded sites say of a problem.  Each figure is local, such as the trips of one entry, so
   that what the code determines around it stays derived. */
#ifndef PM_RECORDED_ESTIMATES_H
#define PM_RECORDED_ESTIMATES_H

#include "recorded/fit.h"
#include "recorded/sites.h"

/* A derived count that has been off by no more is preferred to any fit. */
#define PM_SMALL_ERROR 0.05

/* What the iterations of a loop are fitted in proportion to. */
typedef enum pm_basis {
  PM_PER_ENTRY,
  PM_PER_CALL,  /* of its function: the particles of all cells are smoother than those of one */
  PM_AS_AROUND, /* its trips, to those of a loop around it */
} pm_basis;

typedef struct pm_trips_fit {
  pm_fit per_entry;
  pm_fit best; /* the one with the least doubt */
  pm_basis basis;
  const pm_recorded_site *around;
  bool varies; /* from one entry to the next */
} pm_trips_fit;

/* CYCLE has a site in BOUND.  PARENTS has the loop around each, or -1; without it, and for a loop
   that threads share, there is only `per_entry`. */
pm_trips_fit pm_fit_trips(const pm_problem *problem, const pm_bound_sites *bound, uint32_t cycle,
                          const int *parents);

/* Returns the number NAME of SITE. */
pm_fit pm_fit_series(const pm_problem *problem, const pm_recorded_site *site, const char *name);
/* Returns it for each of those called PER. */
pm_fit pm_fit_ratio(const pm_problem *problem, const pm_recorded_site *site, const char *name,
                    const char *per);
/* Returns the `value` of a size; NaN if it has varied within a run. */
pm_fit pm_fit_size(const pm_problem *problem, const pm_recorded_site *site);
/* Returns it for one rank, where it is a count. */
pm_fit pm_fit_total(const pm_problem *problem, const pm_recorded_site *site, const char *name);

/* Returns the run nearest to PROBLEM in which the number NAME of SITE is positive, or -1. */
int pm_nearest_run(const pm_problem *problem, const pm_recorded_site *site, const char *name);
/* Returns how often BLOCK, whose SITE that is, has taken the way at POSITION in RUN. */
double pm_way_count(pm_arena *arena, const pm_recorded_site *site, const pm_basic_block *block,
                    uint32_t position, uint32_t run);
/* Sets SHARES, by way, and returns the fit of the rarer one; or NaN if BLOCK has never run.  A
   switch has those of the nearest run, and so has any block AS_RECORDED. */
pm_fit pm_fit_shares(pm_arena *arena, const pm_problem *problem, const pm_recorded_site *site,
                     const pm_basic_block *block, bool as_recorded, double *shares);
/* Returns how often it takes the way at POSITION in a call of HOME, its function. */
pm_fit pm_fit_way(pm_arena *arena, const pm_problem *problem, const pm_recorded_site *site,
                  const pm_bound_scope *home, const pm_basic_block *block, uint32_t position);

/* Whether FIT is to be preferred to the OTHER, which is the plainer one. */
bool pm_clearly_surer_p(const pm_fit *fit, const pm_fit *other);

#endif
