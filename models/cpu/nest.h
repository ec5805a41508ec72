/* The time of each loop of a nest: a pure function of facts, machine and workload. */
#ifndef PM_CPU_NEST_H
#define PM_CPU_NEST_H

#include "core/runs.h"
#include "cpu/ecm.h"

typedef struct pm_timed_loop {
  pm_code code;
  pm_splits splits;
  int carrier;         /* the loop whose machine code holds this one's; -1 if there is none */
  bool has_inner;      /* machine loops run inside it */
  double iterations;   /* in one run of the nest */
  pm_timing timing;    /* of one iteration, inner loops included */
  pm_timing saturated; /* the same, with every core of the socket as busy, if that was asked for */
} pm_timed_loop;

/* The times, and what they are for. */
typedef struct pm_timed_nest {
  const pm_function *function;
  const pm_machine *machine;
  pm_workload workload;
  const pm_timed_loop *loops;
} pm_timed_nest;

/* Times a nest of FUNCTION; with SATURATED, on a full socket too.  The result lives in ARENA. */
pm_timed_nest pm_time_nest(pm_arena *arena, const pm_function *function, const pm_machine *machine,
                           const pm_workload *workload, bool saturated);

/* Likewise for one entry to the loop TOP; all outside it takes no time. */
pm_timed_nest pm_time_within(pm_arena *arena, const pm_function *function,
                             const pm_machine *machine, const pm_workload *workload, uint32_t top);

/* Times the nest for the workload of each case that INPUTS give.  Returns the case that takes the
   most time, with the timings averaged over the iterations of all. */
pm_timed_nest pm_time_cases(pm_arena *arena, const pm_function *function,
                            const pm_analysis *analysis, const pm_machine *machine,
                            const pm_inputs *inputs, bool saturated);

/* Returns the timing of an iteration of the machine loop of LOOP alone, if it has this CODE and
   these SPLITS.  Nothing stays in ARENA. */
pm_timing pm_time_loop(const pm_arena *arena, const pm_machine *machine,
                       const pm_workload *workload, uint32_t loop, const pm_code *code,
                       pm_splits splits);

/* Returns whether CORE, the time of LOOP's own body, rests on a guess at how often a branch is
   taken.  The source need not have that branch: GCC makes some, as for floor without SSE4.1. */
bool pm_guesses_branches_p(const pm_workload *workload, uint32_t loop, const pm_core_time *core);

#endif
