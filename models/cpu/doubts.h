/* What the times of a nest leave uncertain, and what follows from that. */
#ifndef PM_CPU_DOUBTS_H
#define PM_CPU_DOUBTS_H

#include "cpu/nest.h"

/* Of one loop, with those inside it. */
typedef struct pm_loop_doubts {
  uint32_t assumptions; /* pm_assumption */
  double scattered;     /* accesses per iteration at irregular addresses */
  double less, more;    /* cycles of one core by which the rest may lower and raise an iteration */
  double tiny;          /* its cycles in tiny inner loops */
  const char *reason;   /* why it is partial */
  bool large;           /* no machine loop runs inside it, and its data is assumed to be large */
} pm_loop_doubts;

typedef struct pm_nest_doubts {
  const pm_loop_doubts *loops;
  const pm_sizes *small; /* with those of all large loops made small; NULL if that moves no other */
} pm_nest_doubts;

pm_nest_doubts pm_doubts_about(pm_arena *arena, const pm_timed_nest *timed);
/* Returns those of LOOP's own body. */
pm_loop_doubts pm_own_doubts(pm_arena *arena, const pm_timed_nest *timed, uint32_t loop);
/* Returns why the time of LOOP's own body is only a lower bound, or NULL. */
const char *pm_partial_reason(pm_arena *arena, const pm_timed_nest *timed, uint32_t loop);

/* Sets the range and confidence of OUT, the prediction for LOOP (certainty.c). */
void pm_add_certainty(const pm_timed_nest *timed, uint32_t loop, const pm_loop_doubts *doubts,
                      pm_prediction *out);
/* Sets the fields of OUT, the prediction for LOOP, that concern its warning (warning.c). */
void pm_decide_warning(pm_arena *arena, const pm_timed_nest *timed, uint32_t loop,
                       const pm_sizes *small, pm_shape_memo *memo, pm_prediction *out);

#endif
