/* The loops of a program as one list: each with its prediction, its advice and its importance. */
#ifndef PM_LISTING_ROWS_H
#define PM_LISTING_ROWS_H

#include "advice/advice.h"
#include "explain/explain.h"
#include "machine/gpu.h"
#include "program/time/times.h"
#include "result/figures.h"

/* What a profile says of a loop.  Its own samples are those outside its inner loops. */
typedef struct pm_measured {
  bool known;
  double samples, share, seconds;
  double own_samples, own_share;
} pm_measured;

/* In the order of the ranking. */
typedef enum pm_presence { PM_UNREACHED = -1, PM_UNFOLLOWED, PM_REACHED } pm_presence;

/* A loop's part in a run of the whole program.  The figures are 0 unless it is reached. */
typedef struct pm_part {
  const pm_program_time *run; /* NULL if none was predicted */
  pm_presence reach;          /* it is PM_UNFOLLOWED if the loop's function has no skeleton */
  const pm_loop_time *source; /* these two are NULL unless it is reached */
  const pm_loop_copy *copy;
  double entries, iterations, seconds, own_seconds; /* NaN if they rest on an assumption */
  double share, own_share;
} pm_part;

typedef struct pm_row {
  pm_stored_function *stored;
  const pm_prediction *loop;
  const char *machine;
  const pm_prediction *outer;   /* the loop around it, or NULL */
  const pm_advice_list *advice; /* NULL if none was looked for */
  const pm_standing *standing;  /* likewise */
  pm_measured measured;
  pm_part part;
  const pm_prediction *alone; /* `loop` before it got the time of its callees; or NULL */
  /* The rest is set if the binary has facts; else the pointers are NULL. */
  const pm_nest *nest;
  uint32_t index;          /* of the loop in its nest */
  const pm_machine *cpu;   /* with the times of the functions that the loop calls */
  const pm_inputs *inputs; /* those of its unit, with the command line's over them */
  const pm_gpu *gpu;       /* NULL if neither its unit nor the command line names one */
} pm_row;

typedef PM_ARRAY(pm_row) pm_rows;

/* Returns the prediction of ROW as the models of its nest make it. */
static inline const pm_prediction *pm_loop_alone(const pm_row *row) {
  return row->alone ? row->alone : row->loop;
}

/* ---- rows.c ---- */

/* Adds a copy of ROW for each loop of its function, in their order: a loop before its inner ones.
 */
void pm_add_rows(pm_arena *arena, pm_row row, pm_rows *rows);

/* Returns the one of the COUNT ROWS of a nest that stands for its LOOP, or NULL. */
const pm_row *pm_row_of_loop(const pm_row *rows, uint32_t count, uint32_t loop);

/* Returns the studies of the function of ROW: those that were kept, or new ones in ARENA. */
pm_studies *pm_studies_of_row(pm_arena *arena, const pm_row *row);

/* Returns INPUTS with DERIVED, which may be NULL, in place of their own. */
const pm_inputs *pm_with_derived(pm_arena *arena, const pm_inputs *inputs,
                                 const pm_derived_nests *derived);

/* Call it before the thresholds of ROWS are read. */
void pm_complete_rows(pm_arena *arena, const pm_rows *rows);

/* Gives advice and a standing to each of the COUNT ROWS that has facts. */
void pm_advise_rows(pm_arena *arena, pm_row *rows, uint32_t count);

/* ---- shares.c ---- */

/* Sets the `part` of each of ROWS in the run that takes TIME. */
void pm_add_parts(const pm_arena *arena, pm_rows *rows, const pm_program_time *time);

/* Gives their full time to those of ROWS that are partial only for calls that the run has timed.
   ROWS have their parts, and are in the order of pm_add_rows. */
void pm_add_callees(pm_arena *arena, pm_rows *rows);

/* Does so for a POINT of a curve through such a ROW, at which the run takes TIME. */
void pm_add_callees_at(const pm_arena *arena, const pm_row *row, const pm_program_time *time,
                       pm_curve_point *point);

/* Returns what TIME tells about the nests of STORED, for pm_inputs.derived; or NULL. */
const pm_derived_nests *pm_derived_of(const pm_program_time *time,
                                      const pm_stored_function *stored);

typedef struct pm_way_in {
  uint32_t paths;       /* from the entry to the source loop */
  pm_strings functions; /* on the one that takes the most time; the entry first */
} pm_way_in;

/* Returns how the run gets to the loop that has PART, which is reached. */
pm_way_in pm_way_to(pm_arena *arena, const pm_part *part);

/* ---- priority.c ---- */

/* Completes `measured` from the own samples and shares.  The profile took SECONDS, or NaN. */
void pm_add_up_shares(pm_rows *rows, double seconds);

/* Returns the first advice of ROW that gains something without more cores, or NULL. */
const pm_advice *pm_best_gain(const pm_row *row);
/* Returns the share of the profiled time that changing ROW could save. */
double pm_possible_saving(const pm_row *row);
/* Whether LOOP is more likely to keep small tables than to have the data that is assumed. */
bool pm_small_tables_p(const pm_prediction *loop);

/* Returns the TOP of ROWS, or all for 0; the most important first, unless IN_ORDER. */
pm_rows pm_rank_rows(pm_arena *arena, const pm_rows *rows, uint32_t top, bool in_order);

/* ---- influence.c ---- */

/* A size, branch or locality that had to be assumed. */
typedef struct pm_unknown {
  const char *name;           /* with its prefix */
  const char *assumed;        /* in the loop that matters most */
  double influence, greatest; /* on all its loops, and on that one */
  pm_strings loops;           /* as "FILE:LINE (FUNCTION)"; that one is first */
} pm_unknown;

typedef PM_ARRAY(pm_unknown) pm_unknowns;

/* Returns the unknowns of ROWS, the most influential first. */
pm_unknowns pm_find_unknowns(pm_arena *arena, const pm_rows *rows, pm_demangler *demangle);

/* Returns those that the run of ROWS cannot tell of itself: where the indices lead, in the loops
   that take a notable share of it. */
pm_unknowns pm_find_localities(pm_arena *arena, const pm_rows *rows, pm_demangler *demangle);

/* A share of a run below which a guess is not worth the user's correction. */
#define PM_NOTABLE_SHARE 0.01

#endif
