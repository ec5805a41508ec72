/* perfmodel gpu: whether a loop is worth offloading, and with which plan. */
#include "tool/gpu/gpu.h"

#include "base/number.h"
#include "gpu/search/correction.h"

#include <math.h>
#include <string.h>

enum { LISTED_PLANS = 20 };

const pm_gpu *pm_gpu_of(const pm_binaries *binaries, const pm_entry *entry, const char *name,
                        pm_error *error) {
  const pm_unit *unit = entry->unit;
  if (name)
    return pm_gpu_load(binaries->arena, &pm_shipped, name, error);
  PM_EACH(stored, binaries->machines)
    if (unit->gpu && stored->hash == unit->gpu_hash)
      return pm_gpu_parse(binaries->arena, &pm_shipped, stored->yaml, strlen(stored->yaml),
                          entry->path, error);
  if (unit->gpu && pm_catalogue_find_gpu(&pm_shipped, unit->gpu))
    return pm_gpu_load(binaries->arena, &pm_shipped, unit->gpu, error);
  pm_error_set(error,
               "%s names no GPU; give one with --gpu, such as those of 'perfmodel machine list'",
               entry->path);
  return NULL;
}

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
                    pm_gpu_request *request) {
  bool *all = PM_NEW(arena, bool, program->arrays.count);
  memset(all, true, program->arrays.count);
  request->given = *plan;
  request->fixes_block = request->fixes_cells = request->fixes_depth = request->fixes_ghost = true;
  request->fixes_storage = all;
}

/* Fills in ANSWER from its verdict on.  Returns false after reporting bad input. */
static bool plan(const pm_command *command, pm_offload *offload, pm_gpu_answer *answer) {
  pm_arena *arena = command->arena;
  pm_offload_part *part = offload->parts;
  const char *path = offload->reason ? NULL : pm_option_value(command, "candidates");
  bool quick = pm_option_value(command, "quick");
  pm_gpu_request request = pm_start_request(arena, offload);
  pm_gpu_plans candidates = {0};
  pm_gpu_ranking ranking = {0};
  pm_error error;
  request.thorough = true;
  if (!pm_gpu_load_correction(arena, pm_option_value(command, "ranking"), &request.correction,
                              &error)) {
    pm_report("--ranking: %s", error.message);
    return false;
  }
  if (!pm_read_plan_options(command, &part->program, &request) ||
      (path && !pm_read_candidates(arena, path, &part->program, &request.given, &candidates)))
    return false;
  if (path) {
    ranking = pm_gpu_rank(arena, part->model, &candidates, request.correction);
    fix_all(arena, &part->program, ranking.count ? &ranking.at[0].plan : candidates.at, &request);
  }
  answer->verdict =
      pm_plan_offload(arena, offload, &request, quick ? PM_GPU_DETAILED : PM_GPU_SIMULATED);
  if (offload->reason)
    return true;
  if (answer->verdict.reason) {
    pm_report("%s cannot run on %s: %s",
              path ? "the first candidate, like all others," : "the plan", answer->verdict.gpu,
              answer->verdict.reason);
    return false;
  }
  list_candidates(answer, &candidates, &ranking);
  for (uint32_t i = 0; !path && i < part->choice.ranking.count && i < LISTED_PLANS; i++)
    list_plan(answer, &part->choice.ranking.at[i].plan, -1);
  const pm_gpu_plan *best = &answer->plans.at[0].plan;
  answer->storage_reasons = pm_gpu_storage_reasons(arena, part->model, best, &request);
  answer->depth_reason = pm_gpu_depth_reason(arena, part->model, best);
  if (!quick)
    answer->break_even = pm_find_break_even(arena, offload);
  return true;
}

static int run(const pm_command *command) {
  pm_arena *arena = command->arena;
  if (command->format != PM_FORMAT_TEXT && command->format != PM_FORMAT_JSON) {
    pm_report("--format: gpu prints text or json");
    return PM_EXIT_BAD_INPUT;
  }
  pm_selection selection;
  int status = pm_select(command, command->operands.at[0], command->operands.at[1], &selection);
  if (status != PM_EXIT_DONE)
    return status;
  const pm_row *row = &selection.loops.at[0].row;
  pm_error error;
  pm_offload_question question = {
      .cpu = row->cpu,
      .gpu = pm_gpu_of(&selection.binaries, row->entry, pm_option_value(command, "gpu"), &error),
      .inputs = row->inputs,
      .style = pm_option_value(command, "plain") ? PM_MAP_PLAIN : PM_MAP_BEST};
  if (!question.gpu) {
    pm_report("%s", error.message);
    return PM_EXIT_BAD_INPUT;
  }
  pm_gpu_targets(&selection, &question);
  const pm_offload_study *study = pm_study_offload(arena, &question);
  pm_offload *offload = pm_size_offload(arena, study, &study->inputs);
  pm_gpu_answer answer = {
      .arena = arena, .subject = command->operands.at[1], .study = study, .offload = offload};
  if (!plan(command, offload, &answer))
    return PM_EXIT_BAD_INPUT;
  (command->format == PM_FORMAT_JSON ? pm_print_gpu_json : pm_print_gpu_text)(&answer);
  return pm_option_value(command, "emit") ? pm_emit_answer(command, &answer) : PM_EXIT_DONE;
}

const pm_subcommand pm_gpu_command = {
    .name = "gpu",
    .usage = "BINARY LOOP --gpu NAME|FILE",
    .purpose = "whether offloading pays, and the best plan; what is not fixed is searched",
    .run = run,
    .least_operands = 2,
    .most_operands = 2,
    .options = (const pm_option[]){
        {"gpu", "NAME|FILE", "the GPU"},
        {"plain", NULL, "a thread an iteration, global storage, depth 1"},
        {"block", "XxYxZ", "threads a block"},
        {"cells", "XxYxZ", "cells a thread"},
        {"depth", "N", "time steps a launch"},
        {"ghost", "shrinking|fixed", "the region that those steps compute"},
        {"storage", "ARRAY=STRATEGY", "global, readonly, registers, shared or shared-registers"},
        {"registers", "N", "registers a thread, as ptxas reports them"},
        {"candidates", "FILE", "choose among these plans, and list them all"},
        {"ranking", "analytic|learned|FILE", "how blocks are ranked"},
        {"quick", NULL, "no cache simulation, and no search for the size that breaks even"},
        {"emit", "FILE.cu", "write CUDA for the plan"},
        {0}}};
