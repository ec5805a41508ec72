/* A workload is one way in which a nest runs: its sizes with their origins, the odds of its
   branches, the places of its arrays and the cores that share it.  It is a value.  To ask "what
   if", make another, which may share all that it does not change. */
#ifndef PM_WORKLOAD_WORKLOAD_H
#define PM_WORKLOAD_WORKLOAD_H

#include "analysis/weights.h"
#include "machine/machine.h"
#include "workload/data/memo.h"
#include "workload/sizes/sizes.h"

/* Unknown data is taken to be this many times the size of the caches. */
enum { PM_LARGE_DATA_FACTOR = 8 };

typedef struct pm_workload {
  const pm_analysis *analysis;
  const pm_nest *nest; /* the analysed one, with the odds of this workload */
  pm_inputs inputs;    /* with a number for each size */
  double cores;        /* that share the iterations */
  pm_sizes sizes;
  pm_shapes shapes;
} pm_workload;

/* Returns INPUTS with a number for each size, that of the case WHICH. */
pm_inputs pm_case_of(pm_arena *arena, const pm_inputs *inputs, uint32_t which);

/* Returns the workload that the INPUTS of one case make of an analysed nest.  What they leave open
   is assumed, to suit MACHINE. */
pm_workload pm_workload_of(pm_arena *arena, const pm_analysis *analysis, const pm_machine *machine,
                           const pm_inputs *inputs);

/* Returns BASE at other SIZES, with the arrays where they were.  Only LOOP and the loops inside
   it may be timed in that.  The outermost loop needs no MEMO. */
pm_workload pm_resized(pm_arena *arena, const pm_workload *base, pm_sizes sizes, uint32_t loop,
                       pm_shape_memo *memo);
/* Returns BASE for NEST, a copy of its own with other weights, order or machine code. */
pm_workload pm_renested(const pm_workload *base, const pm_nest *nest);
/* Returns BASE with the arrays of its shapes where PLACEMENT puts them. */
pm_workload pm_placed(pm_arena *arena, const pm_machine *machine, const pm_workload *base,
                      pm_placement placement);

/* Returns the cores that share a parallel loop. */
double pm_team_cores(const pm_machine *machine, const pm_inputs *inputs);

/* Returns the bytes that a thread on one of CORES active cores can keep in cache LEVEL. */
double pm_capacity(const pm_machine *machine, uint32_t level, double cores);

/* Returns the cores that share the caches and memory: those of all ranks. */
static inline double pm_sharers(const pm_workload *workload) {
  return workload->inputs.ranks ? workload->cores * workload->inputs.ranks : workload->cores;
}

/* Returns the loop whose iterations run in the position of LOOP, after any interchange. */
static inline uint32_t pm_running_loop(const pm_nest *nest, uint32_t loop) {
  return nest->loops.at[loop].runs_as ? nest->loops.at[loop].runs_as - 1 : loop;
}

/* Returns the level that the machine loop of LOOP runs along. */
uint32_t pm_running_level(const pm_workload *workload, uint32_t loop);
/* Returns the iterations of LOOP for each of the loop around it. */
double pm_repeats(const pm_workload *workload, uint32_t loop);

#endif
