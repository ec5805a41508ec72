/* From recorded runs to the problem that is asked about. */
#ifndef PM_RECORDED_FIT_H
#define PM_RECORDED_FIT_H

#include "recorded/recording.h"

/* A value of each parameter of a recording.  The ranks come after those that it names. */
typedef struct pm_problem {
  const pm_recording *recording;
  double at[PM_MAX_PARAMETERS + 1];
  uint32_t count;
  bool usable[PM_MAX_RUNS];
  uint32_t nearest;                          /* of the runs; the latest among equals */
  uint32_t order[PM_MAX_RUNS], usable_count; /* the usable runs, likewise from the nearest */
  bool recorded;                             /* that run is of this very problem */
  /* What the user gives, and no run has varied: "steps", or NULL; and a value of it to record. */
  const char *unvaried;
  double wanted;
  bool lone; /* the runs are all of one problem */
  PM_ARRAY(struct pm_fit_term) terms;
} pm_problem;

/* GIVEN has a value or NaN for each parameter of RECORDING, and RANKS may be 0.  What is not given
   is as in the run with the most work among those nearest to the rest.  OTHER names something else
   that the user has changed, to VALUE; or is NULL.  Returns NULL if no run is in use. */
const pm_problem *pm_problem_of(pm_arena *arena, const pm_recording *recording, const double *given,
                                uint32_t ranks, const char *other, double value);

/* Whether NAME is that of a parameter of PROBLEM, which may be NULL. */
static inline bool pm_parameter_p(const pm_problem *problem, const char *name) {
  return problem && pm_find_name(problem->recording->parameters.at,
                                 problem->recording->parameters.count, name) >= 0;
}

static inline uint32_t pm_ranks_of(const pm_problem *problem) {
  return problem->count > problem->recording->parameters.count
             ? (uint32_t)fmin(problem->at[problem->count - 1], UINT16_MAX)
             : 1;
}

typedef struct pm_fit {
  double value;     /* NaN if no run has one */
  double low, high; /* it is within these, nine times in ten */
  bool open;        /* the runs say nothing of how it changes on the way to the problem */
  const struct pm_fit_term *term; /* that it was fitted with; NULL if it is taken from one run */
  double constant, factor;
  const char *unit; /* words to follow its formula, or NULL */
} pm_fit;

typedef enum pm_quantity { PM_MEAN, PM_WHOLE_NUMBER, PM_SHARE } pm_quantity;

/* Returns what a quantity is for PROBLEM.  VALUES has it by run, or NaN. */
pm_fit pm_fit_of(const pm_problem *problem, const double *values, pm_quantity kind);

/* Returns how far off FIT may be: 0.1 for a tenth. */
double pm_doubt_of(const pm_fit *fit);
/* Whether that is enough to ask for a further run. */
bool pm_doubtful_p(const pm_fit *fit);
/* Says where FIT comes from and, if it is in doubt, which run would help. */
const char *pm_fit_text(pm_arena *arena, const pm_problem *problem, const pm_fit *fit);
/* Returns "n=32, steps=10" for RUN. */
const char *pm_recorded_at(pm_arena *arena, const pm_recording *recording, uint32_t run);

#endif
