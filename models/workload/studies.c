#include "workload/studies.h"

#include "dependence/study.h"
#include "workload/branches/branches.h"
#include "workload/workload.h"

pm_studies *pm_start_studies(pm_arena *arena, const pm_function *function,
                             const pm_inputs *inputs) {
  pm_studies *studies = PM_NEW(arena, pm_studies, 1);
  *studies =
      (pm_studies){arena, function, inputs, PM_NEW(arena, pm_study *, function->nests.count)};
  return studies;
}

pm_study *pm_study_of(pm_studies *studies, const pm_nest *nest) {
  pm_study **study = &studies->by_nest[nest - studies->function->nests.at];
  if (!*study)
    *study = pm_study_given(studies->arena, nest, studies->inputs);
  return *study;
}

pm_study *pm_study_given(pm_arena *arena, const pm_nest *nest, const pm_inputs *inputs) {
  pm_inputs own = pm_case_of(arena, pm_inputs_for_nest(arena, inputs, nest), 0);
  pm_study *study = PM_NEW(arena, pm_study, 1);
  *study = (pm_study){arena, .nest = pm_join_same_arrays(arena, nest, &own.sizes)};
  return study;
}
