/* Chooses the predictor of a loop's traffic, and tells it how the loop runs. */
#include "cpu/nest.h"
#include "workload/sizes/placement.h"
#include "memory/simulate.h"

pm_layout pm_model_layout(const pm_model *model, pm_shapes *shapes, uint32_t loop) {
  const pm_version *version = model->loops[loop].code.main;
  pm_layout_options options = {.textbook = model->inputs->traffic == PM_TRAFFIC_LC,
                               .top = model->top,
                               .cores = model->cores,
                               .lanes = version ? version->lanes : 0};
  return pm_lay_out(shapes, loop, options);
}

static void simulate(pm_model *model) {
  uint32_t count = model->nest->loops.count;
  pm_sim_loop *loops = PM_NEW(model->arena, pm_sim_loop, count);
  for (uint32_t loop = 0; loop < count; loop++) {
    pm_layout layout = pm_model_layout(model, &model->shapes, loop);
    loops[loop] = (pm_sim_loop){
        layout.lanes, layout.divided,
        pm_misses_of(model->arena, &layout, model->machine, model->inputs, model->sharers)};
  }
  if (!pm_simulate(model->analysis, &model->shapes, model->machine, model->inputs, model->cores,
                   loops))
    return;
  pm_traffic *traffic = PM_NEW(model->arena, pm_traffic, count);
  model->simulated = PM_NEW(model->arena, const pm_traffic *, count);
  for (uint32_t loop = 0; loop < count; loop++) {
    traffic[loop] = pm_traffic_from(&loops[loop].misses, model->machine);
    model->simulated[loop] = &traffic[loop];
  }
}

void pm_prepare_volumes(pm_model *model) {
  if (model->inputs->traffic != PM_TRAFFIC_LC)
    model->sizes.binding.blocks =
        pm_place_blocks(&model->shapes, &model->sizes, model->inputs->placement);
  if (model->inputs->traffic == PM_TRAFFIC_SIM && !model->top) /* it runs whole nests */
    simulate(model);
}

pm_traffic pm_own_traffic(const pm_model *model, pm_shapes *shapes, uint32_t loop) {
  if (!model->analysis->loops[loop].accesses.count)
    return (pm_traffic){0};
  if (shapes == &model->shapes && model->simulated && model->simulated[loop])
    return *model->simulated[loop];
  pm_layout layout = pm_model_layout(model, shapes, loop);
  pm_traffic traffic =
      pm_traffic_of(shapes->arena, &layout, model->machine, model->inputs, model->sharers);
  pm_traffic random = pm_random_traffic(model, shapes, loop);
  pm_traffic_add(&traffic, 1, &random);
  return traffic;
}
