/* Finds the traffic of a nest by running its addresses through simulated caches. */
#ifndef PM_MEMORY_SIMULATE_H
#define PM_MEMORY_SIMULATE_H

#include "memory/traffic.h"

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
