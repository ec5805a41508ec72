/* The thorough counterpart of judge.c: the same verdict, with the plans that lost and the reasons
   for the one that won.  The figures are those of gpu/cost and gpu/search. */
#include "gpu/offload/answer.h"

#include "base/number.h"

#include <string.h>

enum { LISTED_PLANS = 20 };

static void list_plan(pm_gpu_answer *answer, const pm_gpu_plan *plan, int index) {
  const pm_offload *offload = answer->offload;
  pm_arena scratch = pm_arena_scratch(answer->arena);
  pm_gpu_cost cost = pm_gpu_time(&scratch, offload->parts[0].model, plan, PM_GPU_QUICK);
  pm_listed_plan listed = {
      .plan = *plan,
      .index = index,
      .seconds = cost.seconds + (offload->part_count > 1 ? offload->parts[1].cost.seconds : 0),
      .bound = cost.bound,
      .occupancy = cost.occupancy,
      .traffic = cost.traffic,
      .problem = pm_copy_string(answer->arena, cost.problem)};
  PM_EACH(kernel, cost.kernels) {
    listed.registers = (uint32_t)pm_max(listed.registers, kernel->registers);
    listed.shared_bytes = pm_max(listed.shared_bytes, kernel->work.shared_bytes);
  }
  *PM_PUSH(answer->arena, answer->plans) = listed;
  pm_arena_release(&scratch);
}

/* Lists the user's CANDIDATES: those of RANKING, and then those that cannot run. */
static void list_candidates(pm_gpu_answer *answer, const pm_gpu_plans *candidates,
                            const pm_gpu_ranking *ranking) {
  bool *listed = PM_NEW(answer->arena, bool, candidates->count);
  PM_EACH(ranked, *ranking) {
    listed[ranked->index] = true;
    list_plan(answer, &ranked->plan, (int)ranked->index);
  }
  for (uint32_t i = 0; i < candidates->count; i++)
    if (!listed[i])
      list_plan(answer, &candidates->at[i], (int)i);
}

static void fix_all(pm_arena *arena, const pm_gpu_program *program, const pm_gpu_plan *plan,
                    pm_gpu_constraints *constraints) {
  bool *all = PM_NEW(arena, bool, program->arrays.count);
  memset(all, true, program->arrays.count);
  constraints->given = *plan;
  constraints->fixes_block = constraints->fixes_cells = constraints->fixes_depth =
      constraints->fixes_ghost = true;
  constraints->fixes_storage = all;
}

pm_gpu_answer pm_answer_offload(pm_arena *arena, pm_offload *offload,
                                pm_gpu_constraints constraints, const pm_gpu_plans *candidates,
                                bool quick) {
  pm_gpu_answer answer = {.arena = arena, .scheme = offload->scheme, .offload = offload};
  const pm_offload_part *part = offload->parts;
  pm_gpu_ranking ranking = {0};
  constraints.thorough = true;
  if (candidates->count) {
    ranking = pm_gpu_rank(arena, part->model, candidates, constraints.correction);
    fix_all(arena, &part->program, ranking.count ? &ranking.at[0].plan : candidates->at,
            &constraints);
  }
  answer.verdict =
      pm_plan_offload(arena, offload, &constraints, quick ? PM_GPU_DETAILED : PM_GPU_SIMULATED);
  if (answer.verdict.reason)
    return answer;
  list_candidates(&answer, candidates, &ranking);
  for (uint32_t i = 0; !candidates->count && i < part->choice.ranking.count && i < LISTED_PLANS;
       i++)
    list_plan(&answer, &part->choice.ranking.at[i].plan, -1);
  const pm_gpu_plan *best = &answer.plans.at[0].plan;
  answer.storage_reasons = pm_gpu_storage_reasons(arena, part->model, best, &constraints);
  answer.depth_reason = pm_gpu_depth_reason(arena, part->model, best);
  if (!quick)
    answer.break_even = pm_find_break_even(arena, offload);
  return answer;
}

double pm_operations_per_cell(const pm_gpu_kernel *kernel, int type, int kind) {
  double count = 0;
  for (uint32_t loop = 0; loop < kernel->loops.count; loop++)
    count += pm_gpu_loop_runs(kernel, loop) * kernel->loops.at[loop].operations[type][kind];
  return count;
}
