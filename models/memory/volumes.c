/* Tells the predictors of traffic how a loop runs. */
#include "memory/accesses.h"

pm_layout pm_layout_for(pm_arena *arena, const pm_workload *workload, uint32_t loop,
                        const pm_version *code) {
  pm_layout_options options = {.textbook = workload->inputs.traffic == PM_TRAFFIC_LC,
                               .top = workload->inputs.top,
                               .cores = workload->cores,
                               .lanes = code ? code->lanes : 0};
  return pm_lay_out(arena, &workload->shapes, loop, options);
}

pm_traffic pm_own_traffic(const pm_machine *machine, const pm_workload *workload, uint32_t loop,
                          const pm_misses *misses) {
  pm_traffic traffic = pm_traffic_from(misses, machine);
  if (workload->inputs.sizes.count || pm_observed_of(&workload->shapes.binding, loop)) {
    pm_traffic random = pm_random_traffic(machine, workload, loop);
    pm_traffic_add(&traffic, 1, &random);
  }
  return traffic;
}

const pm_traffic *pm_simulated_traffic(pm_arena *arena, const pm_machine *machine,
                                       const pm_workload *workload, const pm_layout *layouts) {
  uint32_t count = workload->nest->loops.count;
  pm_sim_loop *loops = PM_NEW(arena, pm_sim_loop, count);
  for (uint32_t loop = 0; loop < count; loop++)
    loops[loop] = (pm_sim_loop){
        layouts[loop].lanes, layouts[loop].divided,
        pm_misses_of(arena, &layouts[loop], machine, &workload->inputs, pm_sharers(workload))};
  if (!pm_simulate(arena, &workload->shapes, machine, &workload->inputs, workload->cores, loops))
    return NULL;
  pm_traffic *traffic = PM_NEW(arena, pm_traffic, count);
  for (uint32_t loop = 0; loop < count; loop++)
    traffic[loop] = pm_traffic_from(&loops[loop].misses, machine);
  return traffic;
}
