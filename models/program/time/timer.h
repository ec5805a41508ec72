/* Internal to this folder: the state of pm_time_program, and its steps. */
#ifndef PM_PROGRAM_TIME_TIMER_H
#define PM_PROGRAM_TIME_TIMER_H

#include "base/arrays.h"
#include "program/time/code.h"
#include "program/time/actions.h"
#include "program/time/libraries.h"
#include "program/time/recency.h"
#include "program/time/times.h"
#include "result/prediction.h"

#define PM_GAP_BIT(kind) (1U << (kind))
/* A count that rests on one of these may be anything. */
enum {
  PM_OPEN_GAPS = PM_GAP_BIT(PM_GAP_PARAMETER) | PM_GAP_BIT(PM_GAP_TRIPS) | PM_GAP_BIT(PM_GAP_EARLY)
};

/* Cycles with their range.  Prices add up. */
typedef struct pm_price {
  double cycles, least, most;
  double medium, low; /* the cycles that have such a confidence */
} pm_price;

static inline pm_price pm_price_of(double cycles, double least, double most, uint32_t confidence) {
  return (pm_price){cycles, least, most, confidence == PM_MEDIUM ? cycles : 0,
                    confidence == PM_LOW ? cycles : 0};
}

static inline void pm_price_add(pm_price *sum, double scale, const pm_price *part) {
  sum->cycles += scale * part->cycles;
  sum->least += scale * part->least;
  sum->most += scale * part->most;
  sum->medium += scale * part->medium;
  sum->low += scale * part->low;
}

/* Who runs an action. */
typedef enum pm_runner {
  PM_ONE_THREAD,
  PM_WHOLE_TEAM,  /* each thread of a team does all of it */
  PM_EACH_THREAD, /* one thread, while the others of its team do other parts */
} pm_runner;

/* How often the blocks and loops of a function run, and the PM_GAP_BITs that this rests on. */
typedef struct pm_counts {
  double *runs, *entries, *iterations;
  uint32_t *block_gaps, *loop_gaps;
} pm_counts;

/* What a leaf takes when it is entered in one way. */
typedef struct pm_leaf_time {
  pm_price *prices; /* by loop, from the leaf's own: of an iteration, for the thread that runs it */
  uint32_t *bounds; /* likewise: pm_bottleneck */
  double *iterations;     /* likewise: of all such entries, as far as they take wall time */
  const pm_around *entry; /* the first that it is for */
  pm_reuses reuses;
  uint32_t start;        /* the level that holds most of its data */
  double cycles;         /* of all such entries */
  double threads, cores; /* that share it, and that are active */
} pm_leaf_time;

/* The sums for one loop of a function. */
typedef struct pm_loop_sums {
  pm_loop_copy copy;
  pm_price price;  /* of its own time */
  uint32_t listed; /* 1 + its position among the loops of the source, or 0 */
  double by_bound[PM_BOTTLENECKS];
  PM_ARRAY(pm_leaf_time *) times; /* of a leaf */
  const pm_action *entry;         /* the one with the most iterations, which are these */
  double most_iterations;
} pm_loop_sums;

/* A function that runs. */
typedef struct pm_timed_function {
  pm_costed code;
  pm_counts entry;  /* of the entry to a leaf that is being timed */
  pm_counts totals; /* of the run */
  pm_loop_sums *loops;
  const struct pm_analysis **analyses; /* by nest; NULL until needed */
  const pm_observed *observed;         /* NULL without recorded runs */
  bool foreign;                        /* it is for another instruction set */
} pm_timed_function;

/* What some calls have in common: a list of actions, and who runs it. */
typedef struct pm_call_body {
  const pm_action *actions;
  pm_timed_function *function;
  pm_runner runner;
  /* For follow.c. */
  uint32_t number, walks;
  bool inert;             /* it touches no memory that the trace knows of */
  double runs;            /* that those walks stand for */
  double straight, bytes; /* the cycles of its statements, and what it touches */
  /* For accounts.c: where it is called from. */
  PM_ARRAY(struct pm_context) contexts;
} pm_call_body;

/* What was found for an action at some of its runs. */
typedef struct pm_sample {
  double runs;
  pm_leaf_time *leaf; /* NULL unless it is one */
  pm_price price;     /* or else the sum over those runs: of a library call, or of a loop's data */
  uint32_t next;      /* 1 + the position of another of the same action, or 0 */
} pm_sample;

/* The runs of an action, and the wall time of all of them without what is within it. */
typedef struct pm_spent {
  double runs, cycles;
} pm_spent;

struct pm_timer {
  pm_arena *arena; /* of the result */
  pm_arena *scratch;
  const pm_trace *trace;
  const pm_machine *machine;
  pm_inputs inputs; /* for the loop model: of the sizes, only the hints */
  uint32_t threads; /* of a team */
  pm_paging paging;
  pm_libraries libraries;
  const uint32_t *gap_kinds; /* by set of doubts: PM_GAP_BITs */
  PM_KEYED(pm_timed_function *) functions;
  PM_KEYED(pm_call_body *) bodies;
  PM_ARRAY(pm_call_body *) order; /* each body after those that it calls */
  double actions;                 /* in all bodies */
  PM_KEYED(pm_sample) samples;
  PM_KEYED(pm_leaf_time *) leaves;
  PM_KEYED(pm_size_inputs) hints; /* by unit */
  bool by_action;                 /* it keeps the next */
  PM_KEYED(pm_spent) spent;
};

/* ---- times.c ---- */

/* Returns a timer for TRACE that has done nothing yet; and then times the run with it. */
pm_timer pm_start_timer(pm_arena *arena, pm_arena *scratch, const pm_trace *trace,
                        const pm_machine *machine, const pm_inputs *inputs);
pm_program_time pm_run_timer(pm_timer *timer, const pm_inputs *inputs);

/* ---- timer.c ---- */

pm_timed_function *pm_timed_function_of(pm_timer *timer, const pm_linked *linked);
pm_counts pm_new_counts(pm_arena *arena, const pm_skeleton *skeleton);
/* Returns the body of CALL, which RUNNER runs. */
pm_call_body *pm_body_of_call(pm_timer *timer, const pm_action *call, pm_runner runner);

/* Returns the share of ACTION, of CODE, that its slowest thread runs, and changes *RUNNER to who
   runs what is within it. */
double pm_enter(const pm_timer *timer, const pm_costed *code, const pm_action *action,
                pm_runner *runner);

/* Returns the ranks and threads that use the caches when RUNNER does. */
double pm_active_cores(const pm_timer *timer, pm_runner runner);

/* Returns the sample of ACTION for LEAF, which may be NULL; it lasts until the next is asked for.
 */
pm_sample *pm_sample_for(pm_timer *timer, const pm_action *action, pm_runner runner,
                         pm_leaf_time *leaf);
/* Returns the first sample of ACTION, or NULL. */
const pm_sample *pm_samples_of(const pm_timer *timer, const pm_action *action, pm_runner runner);

/* Returns the price of a library call that has this COST. */
pm_price pm_price_of_call(const pm_timer *timer, pm_library_cost cost);

/* Adds to HINTS those of ALL that are about branches and indices. */
void pm_add_hints(pm_arena *arena, const pm_size_inputs *all, pm_size_inputs *hints);

/* ---- transfers.c ---- */

/* Returns the nearest level that holds most of the data of TOUCHES, which have these REUSES. */
uint32_t pm_level_of(const pm_machine *machine, double cores, const pm_touches *touches,
                     const pm_reuse *reuses);
/* Returns the cycles that one of CORES takes to move that data. */
double pm_transfer_cycles(const pm_machine *machine, double cores, const pm_touches *touches,
                          const pm_reuse *reuses);

/* ---- stalls.c ---- */

/* Sets `observed` of FUNCTION, and adds to the costs of its blocks. */
void pm_add_stalls(pm_timer *timer, pm_timed_function *function);

/* ---- leaves.c ---- */

/* What the inside of a leaf is like. */
typedef struct pm_leaf_survey {
  double threads;  /* that share it */
  uint32_t steps;  /* its actions */
  bool moves_data; /* it has library calls that touch or free memory */
} pm_leaf_survey;

/* Sets the `entry` counts of FUNCTION for the LOOP, a leaf. */
pm_leaf_survey pm_survey_leaf(const pm_timer *timer, pm_timed_function *function,
                              const pm_action *loop, pm_runner runner);
/* Returns the time of that ENTRY, whose TOUCHES have these REUSES.  THREADS share it, of CORES that
   are active. */
pm_leaf_time *pm_time_leaf(pm_timer *timer, pm_timed_function *function, const pm_around *entry,
                           double threads, double cores, const pm_touches *touches,
                           const pm_reuse *reuses);

/* Returns the inputs of the loop model for the code of UNIT. */
pm_inputs pm_inputs_in_unit(pm_timer *timer, const pm_unit *unit);

/* Returns the time of a leaf that has the most cycles in all, or NULL. */
const pm_leaf_time *pm_longest_time(const pm_loop_sums *sums);

/* ---- derive.c ---- */

/* Returns what the `entry` counts of FUNCTION and TIME tell of the nest of that leaf, alone. */
pm_derived pm_derive_leaf(pm_arena *arena, const pm_timer *timer, const pm_timed_function *function,
                          const pm_leaf_time *time);
/* Likewise for an ENTRY to any loop, with the loops around it as they are.  REUSES may be NULL. */
pm_derived pm_derive_loop(pm_arena *arena, const pm_timer *timer, pm_timed_function *function,
                          const pm_around *entry, const pm_reuses *reuses);
/* Returns what the whole run tells of the nests of FUNCTION. */
pm_derived_nests pm_derive_nests(const pm_timer *timer, pm_timed_function *function);
/* Likewise, with the values that were assumed, and with TIME for its leaf unless that is NULL. */
pm_derived_nests pm_derive_nests_at(const pm_timer *timer, pm_timed_function *function,
                                    const pm_leaf_time *time);

/* ---- follow.c ---- */

/* Goes through the run in its order, and makes the bodies and samples. */
void pm_follow_run(pm_timer *timer);

#endif
