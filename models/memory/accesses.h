/* What the accesses of one loop ask of the memory system in a workload.  Figures are per
   iteration. */
#ifndef PM_MEMORY_ACCESSES_H
#define PM_MEMORY_ACCESSES_H

#include "core/versions.h"
#include "memory/traffic.h"
#include "workload/workload.h"

/* volumes.c */

/* Lays out LOOP as its machine code CODE runs it; CODE is NULL if it has none of its own. */
pm_layout pm_layout_for(pm_arena *arena, const pm_workload *workload, uint32_t loop,
                        const pm_version *code);
/* Returns the traffic of the own references of LOOP, whose layout gives these MISSES. */
pm_traffic pm_own_traffic(const pm_machine *machine, const pm_workload *workload, uint32_t loop,
                          const pm_misses *misses);
/* Returns the same for each loop from a simulation, given the LAYOUTS of all; or NULL. */
const pm_traffic *pm_simulated_traffic(pm_arena *arena, const pm_machine *machine,
                                       const pm_workload *workload, const pm_layout *layouts);

/* splits.c */

/* Cycles of L1, for accesses that cross a line. */
typedef struct pm_splits {
  double loads, stores;
  double split_stores; /* the share of the stores that are not aligned */
  double lines_stored; /* the least that the stores take, since they go to different lines */
} pm_splits;

pm_splits pm_splits_of(const pm_machine *machine, const pm_workload *workload, uint32_t loop,
                       const pm_code *code);

/* strides.c */

/* Misses in each TLB. */
typedef struct pm_page_misses {
  double first, second;
} pm_page_misses;

pm_page_misses pm_page_misses_of(pm_arena *arena, const pm_machine *machine,
                                 const pm_workload *workload, uint32_t loop);
/* Returns the cycles that each miss of L1 after a long stride waits for its set. */
double pm_same_set_cycles(const pm_machine *machine, const pm_workload *workload, uint32_t loop);
/* Returns the iterations for which all the strides of LOOP hold; 0 if some address has none,
   or if it has inner loops.  Rows at a constant pitch count as one run. */
double pm_regular_run(const pm_workload *workload, uint32_t loop);

/* indices.c */

/* Returns the bytes within which ACCESS, of LOOP, leads at random.  That is 0 if its address does
   not depend on data or the user calls it local, and NaN if nothing is known. */
double pm_random_bytes(const pm_machine *machine, const pm_workload *workload, uint32_t loop,
                       const pm_access_shape *access);
/* Returns the share of the runs of such an access that miss cache LEVEL. */
double pm_random_misses(const pm_machine *machine, const pm_workload *workload, uint32_t loop,
                        const pm_access_shape *access, uint32_t level);
/* Return those of one run of an access that has LOCALITY; and of all such in an iteration.
 */
pm_page_misses pm_random_page_misses(const pm_machine *machine, const pm_locality *locality);
pm_page_misses pm_indexed_page_misses(const pm_machine *machine, const pm_workload *workload,
                                      uint32_t loop);
/* Returns the traffic that the random accesses of LOOP add. */
pm_traffic pm_random_traffic(const pm_machine *machine, const pm_workload *workload, uint32_t loop);

/* What the reads of a loop at addresses from data meet, which may each wait for the one before. */
typedef struct pm_chase {
  double lines[PM_MAX_CACHES]; /* the most that each cache misses in an iteration */
} pm_chase;

pm_chase pm_chase_of(const pm_machine *machine, const pm_workload *workload, uint32_t loop);

/* simulate.c */

typedef struct pm_sim_loop {
  double lanes;     /* iterations that one instruction covers; 0 for 1 */
  uint32_t divided; /* the level that the cores share out */
  pm_misses misses; /* of its own references, per iteration */
} pm_sim_loop;

/* LOOPS holds the analytic figures for each loop of SHAPES, whose arrays must have been placed.
   Replaces them as far as the simulation can tell better, and returns whether it could run. */
bool pm_simulate(const pm_arena *arena, const pm_shapes *shapes, const pm_machine *machine,
                 const pm_inputs *inputs, double cores, pm_sim_loop *loops);

#endif
