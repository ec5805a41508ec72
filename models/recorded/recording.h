/* What runs of a counting program have done: the `runs` and `recorded` of a sizes file.  They are
   counts and values, and never times.  doc/record.md describes the file.

   A function has sites, a site has series, and a series has a number for each run.  What was read
   has the line of the sizes file that it is `written_at`, so that comments stay with it. */
#ifndef PM_RECORDED_RECORDING_H
#define PM_RECORDED_RECORDING_H

#include "base/arrays.h"

#include <math.h>

enum { PM_MAX_RUNS = 32, PM_MAX_PARAMETERS = 8 };

typedef enum pm_site_kind {
  PM_SITE_CALLS, /* of the function itself */
  PM_SITE_LOOP,
  PM_SITE_BRANCH,
  PM_SITE_CALL,
  PM_SITE_SIZE,
  PM_SITE_ARRAY,
  PM_SITE_ACCESS,
  PM_SITE_KINDS
} pm_site_kind;

extern const char *const pm_site_words[PM_SITE_KINDS];

/* The names of series that go on with a case of a switch, the symbol of a function, or the position
 * of an argument from 1. */
#define PM_CASE "case "
#define PM_TARGET "to "
#define PM_ARGUMENT "argument "
/* In place of its counts, a branch that has gone one way may have this series: 1 if its test held.
 */
#define PM_ONLY_WAY "always"
/* The `value` of a size that has had several in one run. */
#define PM_VARIES INFINITY

/* Where something is in its function.  Lines count from the function's first. */
typedef struct pm_site_key {
  pm_site_kind kind;
  int32_t line;
  uint32_t ordinal; /* the earlier ones that have all the rest of this key */
  const char *name; /* of a size or an array */
} pm_site_key;

/* A call: the function that makes it, or NULL for all calls; and its line in that. */
typedef struct pm_caller {
  const char *function;
  int32_t line;
} pm_caller;

typedef struct pm_series {
  const char *name;
  pm_numbers values; /* by run; NaN, or absent at the end, where there is none */
} pm_series;

typedef struct pm_recorded_site {
  pm_site_key key;
  pm_caller caller;
  const struct pm_recorded_site *all; /* with a caller: the site for all calls */
  /* By how much the count that was derived from the code has been off in a run: from 0 to 1. */
  double overrides;
  bool forgotten;
  bool idle;   /* while a run is vetted: the size was asked for, and has decided no count */
  bool tied;   /* likewise: it enters a nest */
  bool leaves; /* while a run is added: the branch has left a loop */
  bool needed; /* while a run is vetted: the count has had to ask for it */
  PM_ARRAY(pm_series) series;
  uint32_t written_at;
} pm_recorded_site;

/* A function of the source, or a region that GCC has outlined from one. */
typedef struct pm_recorded_function {
  const char *name, *file; /* the file is without its folders */
  uint32_t line, stamp;    /* as pm_scope.start and .stamp */
  PM_KEYED(pm_recorded_site *) sites;
  bool has_callers; /* some site has */
  /* While a run is added: the statements that it has run, and those with all that it calls. */
  double work, reach;
  uint32_t written_at;
  struct pm_recorded_function *namesake; /* an earlier one with this name and file */
} pm_recorded_function;

typedef struct pm_recorded_run {
  double at[PM_MAX_PARAMETERS]; /* NaN where none was given */
  double work;                  /* statements */
  double ranks, threads;        /* the latter are the most in one process */
  bool unused;                  /* the user has said so */
  uint32_t written_at;
} pm_recorded_run;

typedef struct pm_recording {
  const char *path;
  pm_strings parameters;
  PM_ARRAY(pm_recorded_run) runs;
  PM_KEYED(pm_recorded_function *) functions; /* the key finds the latest of its namesakes */
} pm_recording;

/* Returns the latest function with this NAME in the file PATH, or NULL. */
pm_recorded_function *pm_recorded_namesakes(const pm_recording *recording, const char *name,
                                            const char *path);
/* Returns the one that has the name, file and stamp of LIKE; it is added if there is none. */
pm_recorded_function *pm_recorded_function_for(pm_arena *arena, pm_recording *recording,
                                               const pm_recorded_function *like);

pm_recorded_site *pm_find_site(const pm_recorded_function *function, const pm_site_key *key,
                               pm_caller caller);
/* Adds it if it is not there, and with it the one for all callers. */
pm_recorded_site *pm_site_for(pm_arena *arena, pm_recorded_function *function,
                              const pm_site_key *key, pm_caller caller);

/* Returns the site for all callers that SITE, which may be NULL, is or is a part of. */
static inline const pm_recorded_site *pm_for_all_callers(const pm_recorded_site *site) {
  return site && site->all ? site->all : site;
}

/* Empties SITE, which is then found no more. */
void pm_forget_site(pm_recorded_site *site);

static inline double pm_in_run(const pm_series *series, uint32_t run) {
  return run < series->values.count ? series->values.at[run] : NAN;
}

/* Whether SITE itself has a number for RUN. */
bool pm_site_ran_p(const pm_recorded_site *site, uint32_t run);
/* Returns the number NAME of SITE in RUN, or NaN.  Where a run has none for a caller, that for all
   callers stands in.  SITE may be NULL. */
double pm_recorded(const pm_recorded_site *site, const char *name, uint32_t run);
/* Returns its place, which starts as NaN. */
double *pm_number_for(pm_arena *arena, pm_recorded_site *site, const char *name, uint32_t run);

/* ---- read.c and write.c ---- */

struct pm_document;

/* Sets *RECORDING to that of the open DOCUMENT, a sizes file; to NULL if it has no runs. */
bool pm_read_recording(struct pm_document *document, pm_recording **recording);
/* Returns the sizes file TEXT, of which DOCUMENT is open, with RECORDING in place of its own.  All
   its other entries and all its comments stay.  NULL if it cannot be, with the document's error. */
const char *pm_write_recording(struct pm_document *document, const char *text,
                               const pm_recording *recording);

#endif
