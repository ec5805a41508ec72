/* Internal to loops.c, paces.c, carried.c and jumps.c: a loop that is being run. */
#ifndef PM_PROGRAM_COUNT_RUNNER_H
#define PM_PROGRAM_COUNT_RUNNER_H

#include "program/count/counter.h"

enum {
  PM_MAX_GEARS = 4,
  PM_LONGEST_CYCLE = 4,
  PM_POINTS = 5,      /* of a smooth run */
  PM_SHORT_LOOP = 12, /* such as one over levels */
};

/* A variable that one iteration leaves for the next. */
typedef struct pm_carried {
  uint64_t key; /* of its slot; for a PHI, which is in no object, its statement */
  pm_type type;
  pm_value before; /* the present trial */
  double step;     /* that is expected of it */
  double unit;     /* what one iteration adds to a real, if that is known; else 0 */
  uint32_t step_varies;
  uint32_t misses; /* in a row */
  bool rough, trusted, moved;
  uint64_t history[PM_LONGEST_CYCLE]; /* hashes of its last values, the latest first */
} pm_carried;

/* A way to go through a loop: in trials of `period` iterations, which use the gear below. */
typedef struct pm_gear {
  double period;
  PM_ARRAY(pm_carried) carried;
  uint32_t trials, failures, patch_misses;
  double jumped_to; /* where its last jump has ended, or 0 */
} pm_gear;

typedef struct pm_runner {
  pm_counter *c;
  pm_course course;
  pm_gear gears[PM_MAX_GEARS];
  uint32_t gear_count;
  bool left;
  double stepping_until, ends_at; /* in passes */
  uint64_t fuel;                  /* at its entry */
  double allowance;               /* for stepping through it */
  bool jumped;                    /* some trial has stood for more than itself */
  bool counts_last;               /* the pass that has left it is an iteration */
  pm_indices stale;               /* objects whose patches the present trial has read and changed */
} pm_runner;

/* What a trial has shown of the variables. */
typedef struct pm_findings {
  bool broken;   /* some variable has not gone as expected */
  bool learnt;   /* one that was taken as rough may not be */
  bool loses;    /* a jump would lose the value of a rough one */
  bool pointers; /* such a one is a pointer */
  bool stale;    /* arrays that steer the loop keep changing */
  double cycle;  /* after so many trials, the rough ones are as before; or 0 */
} pm_findings;

/* A trial that has been interpreted. */
typedef struct pm_tried {
  pm_gear *gear;
  uint32_t depth, first_spread, first_object;
  const pm_trie *memory; /* at its start */
} pm_tried;

/* How one stretch of iterations is being gone through. */
typedef struct pm_pace {
  double start, limit; /* in passes */
  uint64_t fuel;
  uint32_t trials;
  uint32_t strata; /* that are still to be sampled */
  /* A smooth run: its length in trials, and those that have been taken of it. */
  pm_horizon run;
  uint32_t points;
  pm_action *samples[PM_POINTS];
} pm_pace;

/* What is to be done after a trial. */
typedef struct pm_move {
  pm_horizon count;
  uint32_t flags;
} pm_move;

static inline const pm_cycle *pm_running_cycle(const pm_runner *r) {
  return &pm_present_skeleton(r->c)->cycles.at[r->course.loop];
}

uint32_t pm_gap_of_loop(pm_runner *r, pm_gap_kind kind, double value, const char *reason);

/* REPEAT is the trial, which has taken COST fuel; there is ROOM for so many more. */
pm_move pm_next_move(pm_runner *r, pm_pace *p, const pm_tried *tried, pm_action *repeat,
                     double room, double cost);
/* Sets the weights of the points of a smooth run, once all have been taken. */
void pm_weigh_samples(const pm_pace *p);

/* Gives GEAR the PHIs of the loop, and what the gear BELOW it, if any, has found. */
void pm_start_gear(pm_runner *r, pm_gear *gear, double period, const pm_gear *below);
pm_value pm_carried_value(pm_counter *c, const pm_carried *variable);
void pm_set_carried(pm_counter *c, const pm_carried *variable, pm_value value);
/* Gives the variables their expected slopes. */
void pm_seed_trial(pm_runner *r, const pm_tried *tried);
pm_findings pm_check_trial(pm_runner *r, const pm_tried *tried);

enum pm_jump_flag {
  PM_JUMP_LOSES = 1,   /* rough variables become unknown, even after one trial */
  PM_JUMP_ROUGHLY = 2, /* the trials that it stands for are not all alike */
  PM_JUMP_TO_END = 4,  /* it ends where the loop does */
};

/* Sets the variables and memory to what they are after COUNT such trials. */
void pm_jump(pm_runner *r, const pm_tried *tried, pm_horizon count, uint32_t flags);

#endif
